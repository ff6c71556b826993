"""What the reference terminal and the pit view share: a page kept up to date with the tables."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from pathlib import Path

from aiohttp import WSCloseCode, web

from controller.terminal.client import Terminal
from controller.terminal.updates import Linked, Update
from controller.web.common.server import application, file, listen, serving, stop_signal
from controller.web.common.views import Json, TableViews

BEAT_SECONDS = 1
MOST_REQUEST_BYTES = 4096


class Pages:
    """A page gets only the latest view of each table, so a slow one skips ahead."""

    def __init__(self, terminal: Terminal, expected: Sequence[str] = ()) -> None:
        self.terminal = terminal
        self.views = TableViews(terminal, expected)
        self._sockets: dict[web.WebSocketResponse, tuple[asyncio.Event, set[str]]] = {}

    def take(self, update: Update) -> None:
        self.views.take(update)
        self.changed(*([] if isinstance(update, Linked) else [update.table]))

    def changed(self, *tables: str) -> None:
        for woken, stale in self._sockets.values():
            stale.update(tables)
            woken.set()

    def overall(self) -> Json:
        return self.views.link()

    def table(self, name: str) -> Json:
        return self.views.table(name)

    def app(self, page: Path) -> web.Application:
        app = application(page.parent, most_request_bytes=MOST_REQUEST_BYTES)
        app.router.add_get("/", file(page, embeddable=True))
        app.router.add_get("/live", self._live)
        app.on_shutdown.append(self._close_sockets)
        app.cleanup_ctx.append(self._following)
        return app

    async def _following(self, _: web.Application) -> AsyncIterator[None]:
        async def follow() -> None:
            async for update in self.terminal:
                self.take(update)

        async with self.terminal:
            task = asyncio.create_task(follow())
            yield
            task.cancel()

    async def _close_sockets(self, _: web.Application) -> None:
        await asyncio.gather(*(page.close(code=WSCloseCode.GOING_AWAY) for page in self._sockets))

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=10, timeout=1, max_msg_size=MOST_REQUEST_BYTES)
        await socket.prepare(request)
        self._sockets[socket] = (asyncio.Event(), self.views.names())
        pushing = asyncio.create_task(self._push(socket))
        try:
            async for _ in socket:
                pass
        finally:
            pushing.cancel()
            del self._sockets[socket]
        return socket

    async def _push(self, socket: web.WebSocketResponse) -> None:
        woken, stale = self._sockets[socket]
        with suppress(ConnectionError):
            while True:
                tables = {name: self.table(name) for name in stale}
                woken.clear()
                stale.clear()
                await socket.send_json(self.overall() | {"tables": tables})
                with suppress(TimeoutError):
                    async with asyncio.timeout(BEAT_SECONDS):
                        await woken.wait()


def serve(app: web.Application, port: int) -> None:
    """On loopback, until SIGTERM or Ctrl-C."""

    async def run() -> None:
        stop, listener = stop_signal(), listen(port, advice="choose another with --page-port")
        async with serving(app, listener, shutdown_seconds=1) as address:
            print(f"open {address}", file=sys.stderr, flush=True)
            await stop.wait()

    asyncio.run(run())
