"""Serves the set-up's page, to this machine alone."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import TypeAdapter, ValidationError

from calibration.setup.session import Json, Refused, Session
from calibration.setup.sheet import marker_sheet
from controller.devices.camera.layout import Quad, first_fault
from controller.devices.camera.sources import Recording, open_source
from controller.errors import CannotRun
from controller.game.tableau import Slot
from controller.web.common.serving import serving, stop_signal

STATIC = Path(__file__).parent / "static"
LOCAL_NAMES = {"127.0.0.1", "localhost", "[::1]"}
MOST_REQUEST_BYTES = 16_384
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_BOXES = TypeAdapter(dict[Slot, Quad])
_NAMES = TypeAdapter(dict[Slot, str])


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site's page must neither see the table nor change the profile.

    Any port is allowed in Host, for an SSH tunnel from the installer's laptop.
    """
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    if re.sub(r":\d+$", "", host) not in LOCAL_NAMES:
        raise web.HTTPForbidden(text="Open this page as localhost.")
    if origin != f"http://{host}" and (origin is not None or request.method == "POST"):
        raise web.HTTPForbidden(text="Only the set-up's own page may ask this.")
    try:
        response = await handler(request)
    except (Refused, CannotRun) as error:
        response = web.json_response({"error": str(error)}, status=409)
    except ValidationError as error:
        response = web.json_response({"error": first_fault(error)}, status=400)
    except OSError as error:
        response = web.json_response({"error": f"Cannot save the profile: {error}"}, status=500)
    response.headers.update(HEADERS)
    return response


def make_app(session: Session, done: asyncio.Event) -> web.Application:
    one_at_a_time = asyncio.Lock()
    actions: dict[str, Callable[[bytes], Json]] = {
        "state": lambda _: session.state(),
        "aim": lambda _: session.aim(),
        "empty": lambda _: session.take_empty(),
        "find": lambda _: session.find_boxes(),
        "boxes": lambda body: session.move_boxes(_BOXES.validate_json(body)),
        "check": lambda _: session.check(),
        "cards": lambda _: session.show_cards(),
        "learn": lambda body: session.learn(_NAMES.validate_json(body)),
        "forget": lambda _: session.forget_deck(),
        "finish": lambda _: session.finish(),
    }

    async def act(request: web.Request) -> web.Response:
        action, body = actions[request.match_info["action"]], await request.read()
        async with one_at_a_time:
            return web.json_response(await asyncio.to_thread(action, body))

    async def page(_: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def picture(_: web.Request) -> web.Response:
        jpeg = await asyncio.to_thread(session.picture)
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def markers(_: web.Request) -> web.Response:
        return web.Response(text=marker_sheet(), content_type="image/svg+xml")

    async def close(_: web.Request) -> web.Response:
        done.set()
        return web.json_response({})

    app = web.Application(middlewares=[_guard], client_max_size=MOST_REQUEST_BYTES)
    app.add_routes(
        [
            web.get("/", page),
            web.get("/picture.jpg", picture),
            web.get("/markers.svg", markers),
            web.post("/do/close", close),
            web.post(f"/do/{{action:{'|'.join(actions)}}}", act),
            web.static("/static", STATIC),
        ]
    )
    return app


def serve(source_name: str, size: tuple[int, int], profile: Path, port: int) -> bool:
    """Until the page is closed with its button, or a signal. True if the last report passed."""
    source = open_source(source_name, size)
    if isinstance(source, Recording) and source.fault:
        raise CannotRun(f"--source: {source.fault}")
    try:
        profile.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot make the profile folder {profile}: {error.strerror}") from error
    session = Session(source, profile)
    try:
        asyncio.run(_listen(session, port))
    finally:
        session.close()
    for check in session.report:
        print(check)
    print(f"Passed. Saved in {profile}." if session.passed else "Not passed.")
    return session.passed


async def _listen(session: Session, port: int) -> None:
    done = stop_signal()
    app = make_app(session, done)
    async with serving(app, port, advice="try --port", shutdown_seconds=2) as address:
        print(f"Open {address} in a browser.", flush=True)
        await done.wait()
