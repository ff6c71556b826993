"""The web server, on a thread of its own."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from controller.config import Settings
from controller.table.facts import Declined
from controller.table.inputs import Action, Correct


class Display:
    def __init__(
        self,
        settings: Settings,
        ask: Callable[[Action | Correct], Future[Declined | None]],
        metrics: Callable[[], bytes],
        on_health: Callable[[str, str], None],
    ) -> None:
        self._stopping = threading.Event()

    def run(self) -> None:
        self._stopping.wait()

    def stop(self) -> None:
        self._stopping.set()

    def show(self, public: Mapping[str, Any], console: Mapping[str, Any]) -> None:
        """Called on the table's thread, so it must not block."""

    def beat(self) -> None:
        """The table's thread calls this each second, as a sign of life."""
