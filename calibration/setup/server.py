"""Serves the set-up's page, to this machine alone."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, Field, TypeAdapter

from calibration.setup.feed import Refused
from calibration.setup.session import Json, Session
from calibration.setup.sheet import marker_sheet
from controller.devices.camera.controls import Controls
from controller.devices.camera.layout import Quad
from controller.errors import CannotRun
from controller.game.tableau import Slot
from controller.web.common import guard
from controller.web.common.server import application, file, listen, serving, stop_signal

STATIC = Path(__file__).parent / "static"
MOST_REQUEST_BYTES = 16_384
T = TypeVar("T")
_BOXES = TypeAdapter(dict[Slot, Quad])
_NAMES = TypeAdapter(dict[Slot, str])


class Playback(BaseModel):
    playing: bool | None = None
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)


async def _attempt(step: Callable[[], T]) -> T:
    """On a thread, since each step works on whole pictures."""
    try:
        return await asyncio.to_thread(step)
    except (Refused, CannotRun) as error:
        raise guard.Refused("not-offered", str(error)) from error
    except OSError as error:
        raise guard.Refused("unavailable", f"Cannot save the profile: {error}") from error


def make_app(session: Session, done: asyncio.Event) -> web.Application:
    one_at_a_time = asyncio.Lock()
    actions: dict[str, Callable[[bytes], Json]] = {
        "state": lambda _: session.state(),
        "aim": lambda _: session.aim(),
        "empty": lambda _: session.take_empty(),
        "empty-anyway": lambda _: session.take_empty(anyway=True),
        "controls": lambda body: session.adjust(Controls.model_validate_json(body)),
        "lock": lambda _: session.lock(),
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
            return web.json_response(await _attempt(lambda: action(body)))

    async def picture(_: web.Request) -> web.Response:
        jpeg = await _attempt(session.picture)
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def video(request: web.Request) -> web.Response:
        asked = Playback.model_validate_json(await request.read())
        return web.json_response(
            await _attempt(lambda: session.video(asked.playing, asked.seconds))
        )

    async def markers(_: web.Request) -> web.Response:
        return web.Response(text=marker_sheet(), content_type="image/svg+xml")

    async def close(_: web.Request) -> web.Response:
        done.set()
        return web.json_response({})

    app = application(STATIC, most_request_bytes=MOST_REQUEST_BYTES)
    app.add_routes(
        [
            web.get("/", file(STATIC / "index.html")),
            web.get("/picture.jpg", picture),
            web.get("/markers.svg", markers),
            web.post("/do/video", video),
            web.post("/do/close", close),
            web.post(f"/do/{{action:{'|'.join(actions)}}}", act),
        ]
    )
    return app


def serve(source: str, size: tuple[int, int], profile: Path, port: int) -> bool:
    """Until the page is closed with its button, or a signal. True if the last report passed."""
    try:
        profile.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot make the profile folder {profile}: {error.strerror}") from error
    session = Session(source, size, profile)
    try:
        asyncio.run(_listen(session, port))
    finally:
        session.close()
    for check in session.report:
        print(check)
    if session.passed:
        print(f"Passed. Saved in {profile}.")
    elif session.saved:
        print(f"Not passed. {profile} holds the layout of the last check that passed.")
    else:
        print("Not passed.")
    return session.passed


async def _listen(session: Session, port: int) -> None:
    done = stop_signal()
    app = make_app(session, done)
    async with serving(app, listen(port, advice="try --port"), shutdown_seconds=2) as address:
        print(f"Open {address} in a browser.", flush=True)
        await done.wait()
