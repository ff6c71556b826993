"""The one way in which pages are served."""

import asyncio
import logging
import signal
import socket
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from controller import words
from controller.config.display import LANGUAGES, is_loopback
from controller.errors import CannotRun
from controller.web.common.guard import OPEN_POLICY, add_headers, guard

HOST = "127.0.0.1"
STATIC = Path(__file__).parent / "static"


def application(
    *folders: Path, most_request_bytes: int, names: Collection[str] = ()
) -> web.Application:
    """Guarded, with the words, and each `NAME/static` folder at `/static/NAME/`.

    `names` are the host names that it answers to, besides the machine's own addresses.
    """
    app = web.Application(middlewares=[guard(names)], client_max_size=most_request_bytes)
    app.on_response_prepare.append(add_headers)
    app.router.add_get(f"/words/{{language:{'|'.join(LANGUAGES)}}}.json", _words)
    for folder in (STATIC, *folders):
        app.router.add_static(f"/static/{folder.parent.name}", folder)
    return app


def file(path: Path, *, embeddable: bool = False) -> Handler:
    """Only if it is `embeddable` may another site show it in a frame."""
    headers = {"Content-Security-Policy": OPEN_POLICY} if embeddable else {}

    async def send(_: web.Request) -> web.FileResponse:
        return web.FileResponse(path, headers=headers)

    return send


async def _words(request: web.Request) -> web.Response:
    return web.json_response(words.catalogue(request.match_info["language"]))


def stop_signal(*others: signal.Signals) -> asyncio.Event:
    """Set by Ctrl-C, SIGTERM or any of the `others`."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, *others):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def listen(port: int, *, advice: str, host: str = HOST) -> socket.socket:
    """`advice` is what to do if the port cannot be had."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise CannotRun(f"cannot serve on port {port}: {error.strerror}; {advice}") from error


@asynccontextmanager
async def serving(
    app: web.Application,
    listener: socket.socket,
    *,
    shutdown_seconds: float,
    most_connections: int | None = None,
) -> AsyncIterator[str]:
    """Gives the pages' address, and closes the listener at the end."""
    runner = web.AppRunner(
        app, access_log=None, logger=_log, shutdown_timeout=shutdown_seconds, keepalive_timeout=75
    )
    with listener:
        await runner.setup()
        try:
            server = runner.server
            assert server

            def connection() -> asyncio.Protocol:
                if most_connections:
                    _make_room(server, most_connections)
                return server()

            listening = await asyncio.get_running_loop().create_server(
                connection, sock=listener, backlog=socket.SOMAXCONN
            )
            host, port = listener.getsockname()[:2]
            try:
                yield f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
            finally:
                listening.close()
        finally:
            await runner.cleanup()


def _make_room(server: web.Server, most: int) -> None:
    """Idle connections must not use up the files that the rest of the program needs.

    The oldest go, and the network's before this machine's.
    """
    transports = (handler.transport for handler in server.connections)
    still_open = [transport for transport in transports if transport and not transport.is_closing()]
    if len(still_open) >= most:
        still_open.sort(key=lambda it: is_loopback((it.get_extra_info("peername") or [""])[0]))
        for transport in still_open[: len(still_open) - most + 1]:
            transport.abort()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A garbled request gets its 400. A traceback for each would let any sender fill the log."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)


_log = logging.getLogger(__name__)
_log.addFilter(_is_our_fault)
