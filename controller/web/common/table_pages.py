"""What the reference terminal and the pit view share: a page kept up to date with the tables."""

import asyncio
import logging
import sys
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from aiohttp import WSCloseCode, web

from controller.game.roads import roads_view
from controller.mqtt.messages import State
from controller.terminal.client import Terminal
from controller.terminal.updates import Changed, Linked, Update
from controller.web.common.server import application, file, listen, serving, stop_signal

BEAT_SECONDS = 1
MOST_REQUEST_BYTES = 4096

Json = dict[str, Any]


class Pages:
    """A page gets only the latest view of each table, so a slow one skips ahead."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self._closes: dict[str, tuple[str | None, float | None]] = {}  # then, by the steady clock
        self._sockets: dict[web.WebSocketResponse, tuple[asyncio.Event, set[str]]] = {}

    def take(self, update: Update) -> None:
        if isinstance(update, Linked):
            if not update.up:
                logging.getLogger(__name__).warning("%s", update.trouble)
            self.changed()
            return
        if isinstance(update, Changed):
            closes_at = update.state.closes_at
            if closes_at != self._closes.get(update.table, (None, None))[0]:
                self._closes[update.table] = (closes_at, _closing(update))
        self.changed(update.table)

    def changed(self, *tables: str) -> None:
        for woken, stale in self._sockets.values():
            stale.update(tables)
            woken.set()

    def overall(self) -> Json:
        return {"linked": self.terminal.linked.up, "trouble": self.terminal.linked.trouble}

    def table(self, name: str) -> Json:
        state, closes = self.terminal.states.get(name), self._closes.get(name, (None, None))[1]
        return {
            "online": self.terminal.online.get(name, False),
            "state": state and state.model_dump(mode="json"),
            "roads": roads_view([vars(outcome) for outcome in state.outcomes] if state else []),
            "seconds_left": closes and max(0, closes - time.monotonic()),
            "seconds": state and _window_seconds(state),
        }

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
        self._sockets[socket] = (asyncio.Event(), {*self.terminal.states, *self.terminal.online})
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


def _seconds(timestamp: str | None) -> float | None:
    try:
        return datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError):
        return None


def _window_seconds(state: State) -> float | None:
    closes, opened = _seconds(state.closes_at), _seconds(state.event_time)
    return closes and opened and closes - opened


def _closing(changed: Changed) -> float | None:
    """The table's clock may be wrong, so ours is compared with it only for an old state."""
    closes, left = _seconds(changed.state.closes_at), _window_seconds(changed.state)
    if closes is None or left is None:
        return None
    return time.monotonic() + (min(left, closes - time.time()) if changed.retained else left)


def serve(app: web.Application, port: int) -> None:
    """On loopback, until SIGTERM or Ctrl-C."""

    async def run() -> None:
        stop, listener = stop_signal(), listen(port, advice="choose another with --page-port")
        async with serving(app, listener, shutdown_seconds=1) as address:
            print(f"open {address}", file=sys.stderr, flush=True)
            await stop.wait()

    asyncio.run(run())
