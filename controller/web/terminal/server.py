"""The reference terminal: one seat, play money, and a page."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, ConfigDict

from controller.config.sections import MqttSettings
from controller.mqtt.messages import Accepted
from controller.mqtt.requests import Bets, Count
from controller.terminal.client import Terminal
from controller.terminal.purse import Purse
from controller.terminal.updates import Settled, StartedOver, Update
from controller.web.common.guard import Refused
from controller.web.common.table_pages import Pages
from controller.web.common.views import Json

PAGE = Path(__file__).parent / "static" / "terminal.html"
SEAT = 1
ANSWER_SECONDS = 5
SLIPS_SHOWN = 8


class Wish(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    table: str
    shoe: Count
    coup: Count
    bets: Bets


def terminal_app(broker: MqttSettings, name: str, tables: Sequence[str] = ()) -> web.Application:
    """It connects when the application starts, and disconnects when it is cleaned up."""
    seat = _Seat(Terminal(broker, name, tables))
    app = seat.app(PAGE)
    app.router.add_post("/api/bet", seat.bet)
    app.router.add_post("/api/top-up", seat.top_up)
    return app


class _Seat(Pages):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__(terminal)
        self._purse = Purse()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def take(self, update: Update) -> None:
        if isinstance(update, Settled) and update.settlement.seat == SEAT:
            self._purse.credit(update)
        elif isinstance(update, StartedOver):
            self._purse.forget(update.table)
        super().take(update)

    def overall(self) -> Json:
        purse = self._purse
        own = {"name": self.terminal.name, "balance": purse.balance, "in_play": purse.in_play}
        return super().overall() | own

    def table(self, name: str) -> Json:
        slips = (
            {"shoe": shoe, "coup": coup, **vars(slip)}
            for (table, shoe, coup), slip in reversed(self._purse.slips.items())
            if table == name and slip.bets
        )
        return super().table(name) | {"slips": list(islice(slips, SLIPS_SHOWN))}

    async def top_up(self, _: web.Request) -> web.Response:
        self._purse.top_up()
        self.changed()
        return web.json_response({"answer": "accepted"})

    async def bet(self, request: web.Request) -> web.Response:
        wish = Wish.model_validate_json(await request.read())
        if wish.table not in self.terminal.states:
            raise Refused("unknown", "this terminal has not heard from that table")
        try:
            # The table may take the slip after the page has stopped waiting.
            answer = await asyncio.wait_for(asyncio.shield(self._place(wish)), ANSWER_SECONDS)
        except TimeoutError:
            answer = "unanswered"
        news = self.overall() | {"tables": {wish.table: self.table(wish.table)}}
        return web.json_response({"answer": answer, "news": news})

    async def _place(self, wish: Wish) -> str:
        async with self._turns[wish.table]:
            slip = self._purse.hold((wish.table, wish.shoe, wish.coup), wish.bets)
            if slip is None:
                return "funds"
            self.changed(wish.table)
            reply = await self.terminal.bet(wish.table, wish.shoe, wish.coup, wish.bets, seat=SEAT)
            self._purse.release(slip, wish.bets if isinstance(reply, Accepted) else None)
            self.changed(wish.table)
            return "accepted" if isinstance(reply, Accepted) else reply.reason
