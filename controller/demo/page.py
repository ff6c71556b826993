"""The demo's own page: the dealer's hands, beside the table's real screens."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web
from pydantic import BaseModel

from controller.demo.dealer import Dealer
from controller.demo.mishaps import MISHAPS
from controller.web.common.guard import Refused
from controller.web.common.server import application, file

if TYPE_CHECKING:
    from controller.rehearsal.simulator.camera.live import SimulatedCamera

STATIC = Path(__file__).parent / "static"
SHOWN = (
    "by_hand",
    "may_draw",
    "paused",
    "unheard",
    "mishap",
    "striking",
    "plugged",
    "note",
    "felt",
)


class Wish(BaseModel):
    draw: bool = False
    by_hand: bool | None = None
    plugged: bool | None = None
    mishap: str | None = None


def demo_app(
    dealer: Dealer, camera: "SimulatedCamera | None", pages: Mapping[str, str]
) -> web.Application:
    async def show(_: web.Request) -> web.Response:
        return web.json_response(
            {name: getattr(dealer, name) for name in SHOWN}
            | {"mishaps": {name: MISHAPS[name]._asdict() for name in dealer.mishaps}}
            | {"pages": pages, "camera": camera is not None}
        )

    async def wish(request: web.Request) -> web.Response:
        wanted = Wish.model_validate_json(await request.read())
        if wanted.mishap is not None:
            if wanted.mishap not in dealer.mishaps:
                raise Refused("invalid", f"the mishaps are {', '.join(dealer.mishaps)}")
            dealer.mishap = None if dealer.mishap == wanted.mishap else wanted.mishap
        if wanted.by_hand is not None:
            dealer.by_hand = wanted.by_hand
        if wanted.plugged is not None:
            dealer.plug(wanted.plugged)
        if wanted.draw:
            dealer.draw()
        return await show(request)

    async def picture(_: web.Request) -> web.Response:
        if camera is None:
            raise Refused("unknown", "this demo has no camera")
        return web.Response(body=await _frame(camera.source), content_type="image/jpeg")

    app = application(STATIC, most_request_bytes=1024)
    app.add_routes(
        [
            web.get("/", file(STATIC / "demo.html")),
            web.get("/dealer", show),
            web.post("/dealer", wish),
            web.get("/camera.jpg", picture),
        ]
    )
    return app


async def _frame(source: str) -> bytes:
    """One part of the simulated camera's Motion JPEG."""
    host, port = source.removeprefix("tcp://").split(":")
    reader, writer = await asyncio.open_connection(host, int(port))
    try:
        head = await reader.readuntil(b"\r\n\r\n")
        return await reader.readexactly(int(head.split()[-1]))
    finally:
        writer.close()
