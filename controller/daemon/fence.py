"""What a table in a studio may say: only what the database has, and only while it has a lease.

It has no socket, thread or clock of its own, so the simulation runs it just as the daemon does.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from controller.daemon.health import Condition, Device
from controller.journal.records import to_json
from controller.mqtt.outbox import Outbox
from controller.studio.holder import Holder
from controller.studio.messages import Answer, Request
from controller.table.inputs import StudioChanged

DISK_PATIENCE_MS = 4000


class Fence:
    def __init__(
        self, holder: Holder, ask: Callable[[Request], None], steady_ms: Callable[[], int]
    ) -> None:
        """`ask` must not block. Each request's answer comes back to the engine, as an arrival."""
        self.holder, self._ask, self._steady_ms = holder, ask, steady_ms
        self.due_ms = 0  # when the engine must run again, though nothing arrives
        self._told_ok, self._had_spare = True, False
        self._writable_ms = steady_ms()

    def may_speak(self) -> bool:
        """Safe from any thread."""
        return self.holder.holds(self._steady_ms())

    def answered(self, answer: Answer) -> None:
        self.holder.answered(answer, self._steady_ms())
        self._had_spare |= bool(self.holder.spare)

    def changes(self) -> Sequence[StudioChanged]:
        """What the table has yet to be told. It starts by taking the database to be there."""
        ok = self.holder.status(self._steady_ms())[0] == "ok"
        changed, self._told_ok = ok != self._told_ok, ok
        return [StudioChanged(ok)] if changed else []

    def release(self, outbox: Outbox) -> None:
        """After each commit or answer: send what has been copied, and copy what has not."""
        outbox.upto = self.holder.copied
        outbox.send_records()
        if request := self.holder.request(self._steady_ms(), outbox.mark):
            self._ask(request)
        self.due_ms = self.holder.due_ms(self._steady_ms())

    def check_disk(self, writable: bool) -> None:
        """With no spare it is better to wait, and keep the cards that are in memory."""
        if writable:
            self._writable_ms = self._steady_ms()
        elif self.holder.spare and self._steady_ms() - self._writable_ms > DISK_PATIENCE_MS:
            self.holder.step_down("the journal cannot be written")

    def warn(self, outbox: Outbox, view: Mapping[str, Any]) -> None:
        """`view` must wait for the database, but terminals should know now that it is away."""

        def without_bets(state: str) -> str:
            last = json.loads(state) | {"health": view["health"], "closes_at": None}
            return to_json(last | {"phase": "idle"} if last["phase"] == "betting" else last)

        if not self._told_ok:
            outbox.amend_state(without_bets)

    def conditions(self) -> dict[Device, Condition]:
        spare = Condition("ok", self.holder.spare) if self.holder.spare else Condition("none")
        if self._had_spare and not self.holder.spare:
            spare = Condition("missing", "the spare has stopped following the database")
        return {"studio": Condition(*self.holder.status(self._steady_ms())), "spare": spare}
