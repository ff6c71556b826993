"""The web server, on a thread of its own."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from controller.config import Settings
from controller.table.facts import Declined
from controller.table.inputs import Action, Correct
from controller.web.console.feed import Feed

Ask = Callable[[Action | Correct], Future[Declined | None]]

RETRY_SECONDS = 2


class Display:
    def __init__(
        self,
        settings: Settings,
        ask: Ask,
        metrics: Callable[[], bytes],
        on_health: Callable[[str, str], None],
        on_damage: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._settings, self._ask = settings, ask
        self._metrics, self._on_health = metrics, on_health
        self._stopped = threading.Event()
        self._task: asyncio.Task[None] | None = None
        self._feed = Feed(settings, self._soon)
        self._feed.on_damage = on_damage

    def run(self) -> None:
        """Until `stop`. After a crash it can be called again."""
        with suppress(asyncio.CancelledError):
            asyncio.run(self._serve())

    def stop(self) -> None:
        self._stopped.set()
        if task := self._task:
            self._soon(task.cancel)

    def reconfigure(self, settings: Settings) -> None:
        """From any thread. All of `[display]` applies at once, except the host and port."""
        address = {"host": self._settings.display.host, "port": self._settings.display.port}
        self._feed.reconfigure(settings.display.model_copy(update=address))

    def show(self, public: Mapping[str, Any], console: Mapping[str, Any]) -> None:
        """Called on the table's thread, so it must not block."""
        self._feed.show(public, console)

    def beat(self) -> None:
        """The table's thread calls this each second, as a sign of life."""
        self._feed.beat()

    def _soon(self, call: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            if task := self._task:
                task.get_loop().call_soon_threadsafe(call)

    async def _serve(self) -> None:
        self._task, loop = asyncio.current_task(), asyncio.get_running_loop()
        if self._stopped.is_set():
            return
        with await self._listen() as listener:
            self._on_health("ok", "")
            # aiohttp is the daemon's slowest import, so the table starts without it.
            visited = asyncio.Event()
            loop.add_reader(listener, visited.set)
            await visited.wait()
            loop.remove_reader(listener)
            from controller.web.console.routes import serve

            await serve(listener, self._settings, self._feed, self._ask, self._metrics)

    async def _listen(self) -> socket.socket:
        host, port = self._settings.display.host, self._settings.display.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        reported = None
        while True:
            try:
                return socket.create_server((host, port), family=family)
            except OSError as error:
                cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
                if reported != error.errno:
                    self._on_health("down", f"cannot listen on {host} port {port}: {cause}")
                reported = error.errno
            await asyncio.sleep(RETRY_SECONDS)
