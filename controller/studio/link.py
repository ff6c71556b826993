"""The thread that talks to the studio's database, so that the table never waits for it."""

import hashlib
import queue
import socket
from collections.abc import Callable
from pathlib import Path

from controller.config import Settings
from controller.machine import boot_id
from controller.studio.messages import Answer, Away, Request


def identity(journal: Path) -> str:
    """Two daemons with the same identity cannot run at once, as they share the journal's lock.

    It changes when the machine restarts, since a cloned disk would keep anything more lasting.
    """
    place = hashlib.sha256(f"{boot_id()} {journal.resolve()}".encode(errors="replace"))
    return f"{socket.gethostname()} {place.hexdigest()[:16]}"


class Link:
    def __init__(self, settings: Settings, tell: Callable[[Answer], None]) -> None:
        from controller.studio.database import Database  # a lone table may lack its driver

        url, me = settings.studio.database or "", identity(settings.journal.path)
        self._database, self._tell = Database(url, settings.table.id, me), tell
        self._requests: queue.SimpleQueue[Request | None] = queue.SimpleQueue()

    def send(self, request: Request) -> None:
        """Exactly one answer is told for each."""
        self._requests.put(request)

    def check(self) -> None:
        self._database.hang_up_if_late()

    def run(self) -> None:
        while request := self._requests.get():
            answer: Answer = Away("its thread failed")
            try:
                answer = self._database.ask(request)
            finally:
                self._tell(answer)
        self._database.close()

    def stop(self) -> None:
        self._requests.put(None)
