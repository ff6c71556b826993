"""The pages, and the routes that only read."""

import asyncio
import json
import socket
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from controller import words
from controller.config import Settings
from controller.config.display import is_loopback
from controller.errors import CannotRun, Unreadable
from controller.journal.reader import open_reader
from controller.web import scoreboard
from controller.web.common.guard import Refused
from controller.web.common.server import application, file, serving
from controller.web.console.actions import Actions
from controller.web.console.feed import Feed, state_of
from controller.web.console.server import Ask
from controller.web.console.speech import spoken

STATIC = Path(__file__).parent / "static"

MOST_REQUEST_BYTES = 16_384
MOST_CONNECTIONS = 256
MOST_PAGES = 64  # on this machine, and as many again from the network
STUCK_SECONDS = 5  # a page whose buffers stay full for this long is dropped


async def serve(
    listener: socket.socket, settings: Settings, feed: Feed, ask: Ask, metrics: Callable[[], bytes]
) -> None:
    """Until cancelled."""
    names: set[str] = set()
    actions = Actions(feed, ask)

    def reconfigure() -> None:
        names.clear()
        names.update((feed.display.host, *feed.display.names))
        actions.appoint(feed.display.staff)

    feed.on_reconfigure = reconfigure
    reconfigure()
    app = application(STATIC, scoreboard.STATIC, most_request_bytes=MOST_REQUEST_BYTES, names=names)
    app.add_routes([*actions.routes(), *Views(settings, feed, actions, metrics).routes()])
    async with serving(app, listener, shutdown_seconds=0.1, most_connections=MOST_CONNECTIONS):
        await asyncio.Future()


class Views:
    def __init__(
        self, settings: Settings, feed: Feed, actions: Actions, metrics: Callable[[], bytes]
    ) -> None:
        self._settings, self._feed = settings, feed
        self._actions, self._metrics_text = actions, metrics
        self._pages: Counter[bool] = Counter()
        self._one_voice = asyncio.Lock()
        self._release = _release()

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", file(STATIC / "console.html")),
            *(web.get(at, file(page, embeddable=True)) for at, page in scoreboard.PAGES.items()),
            web.get("/speech/{language}/{key}", self._speech),
            web.get("/picture", self._picture),
            web.get("/picture/layout", file(self._settings.camera.profile / "layout.json")),
            web.get("/ws", self._socket),
            web.get("/api/state", self._state),
            web.get("/api/coups/{shoe:[0-9]{1,15}}/{coup:[0-9]{1,15}}", self._coup),
            web.get("/healthz", self._health),
            web.get("/metrics", self._metrics),
        ]

    async def _state(self, _: web.Request) -> web.Response:
        if not self._feed.alive:
            raise Refused("unavailable", "the table is not answering")
        return web.json_response(state_of(self._feed.shown))

    async def _health(self, _: web.Request) -> web.Response:
        public = self._feed.shown.public
        health = public["health"]
        table = "standing-by" if "standby" in public else "ok"
        table = table if self._feed.alive else "stuck"
        ok = table == "ok" and health["disk"]["status"] != "failing"
        body = {"ok": ok, "id": self._settings.table.id, "table": table, "health": health}
        return web.json_response(body, status=200 if ok else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=self._metrics_text(), headers=headers)

    async def _coup(self, request: web.Request) -> web.Response:
        shoe, coup = int(request.match_info["shoe"]), int(request.match_info["coup"])
        path = self._settings.journal.path
        try:
            return web.json_response(await asyncio.to_thread(_as_it_stands, path, shoe, coup))
        except CannotRun as error:
            if isinstance(error, Unreadable):
                self._feed.on_damage(f"shoe {shoe}, coup {coup} cannot be read")
            raise Refused("unavailable", "the journal cannot be read") from error

    async def _picture(self, request: web.Request) -> web.FileResponse:
        self._actions.member(request)
        name = self._feed.shown.console["picture"]
        if name is None:
            raise Refused("unknown", "the camera has no picture of this coup")
        return web.FileResponse(self._settings.camera.pictures / name)

    async def _speech(self, request: web.Request) -> web.Response:
        if self._feed.display.speech == "off":
            raise Refused("unknown", "display.speech is off")
        language, key = request.match_info["language"], request.match_info["key"]
        async with self._one_voice:
            sound = await asyncio.to_thread(spoken, language, key, request.query)
        headers = {"Cache-Control": "max-age=86400"}
        return web.Response(body=sound, content_type="audio/wav", headers=headers)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        local = is_loopback(request.remote)
        if self._pages[local] >= MOST_PAGES:
            raise Refused("unavailable", f"{MOST_PAGES} pages are open already")
        page = web.WebSocketResponse(compress=False, max_msg_size=256, timeout=1)
        self._pages[local] += 1
        try:
            await page.prepare(request)
            async with asyncio.TaskGroup() as tasks:
                sending = tasks.create_task(self._send(request, page))
                async for _ in page:
                    pass
                sending.cancel()
        finally:
            self._pages[local] -= 1
        return page

    async def _send(self, request: web.Request, page: web.WebSocketResponse) -> None:
        with suppress(ConnectionError, TimeoutError):
            async with aclosing(self._feed.messages(self._release)) as messages:
                async for message in messages:
                    async with asyncio.timeout(STUCK_SECONDS):
                        await page.send_str(message)
        if request.transport:
            request.transport.abort()


def _release() -> int:
    """Changes when the pages or their words do."""
    pages = STATIC.parents[1].glob("*/static/*")
    files = sorted([*pages, *Path(words.__file__).parent.glob("*.json")])
    return zlib.crc32(b"".join(path.read_bytes() for path in files))


def _as_it_stands(journal: Path, shoe: int, coup: int) -> dict[str, Any]:
    """A finished coup, after any corrections."""
    with open_reader(journal) as reader:
        records = reader.landmarks(shoe, coup)
    if not records:
        raise Refused("unknown", "the journal has no such finished coup")
    latest = json.loads(records[-1].body)
    return {
        "shoe": shoe,
        "coup": coup,
        "revision": sum(record.type == "correction" for record in records),
        "void": not latest.get("winner"),
        "player": latest.get("player", []),
        "banker": latest.get("banker", []),
    }
