"""The holder's thread to the studio's database, from taking the table to giving it up."""

from controller.config import Settings
from controller.daemon.fence import Fence
from controller.daemon.inbox import Inbox, steady_ms
from controller.daemon.workers import Workers
from controller.studio.holder import Holder
from controller.studio.link import Link


class Holding:
    def __init__(self, settings: Settings, holder: Holder, inbox: Inbox) -> None:
        self._link = Link(settings, inbox.put)
        self._thread = Workers({"studio": self._link}, lambda *_: None)  # it answers `Away` itself
        self.fence = Fence(holder, self._link.send, steady_ms)
        self.start, self.check = self._thread.start, self._link.check

    def give_up(self, sent: int) -> None:
        """So that the spare need not wait for the lease. The broker's connection is closed."""
        if self.fence.may_speak():
            self._link.send(self.fence.holder.farewell(sent))
        self._thread.stop()
