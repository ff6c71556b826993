"""The terminal: the page, the API for bets, and the cashier behind them."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field

from controller.config.sections import MqttSettings
from controller.mqtt.requests import MOST_BYTES, Bets, Count, RequestId
from controller.terminal.client import Terminal
from controller.terminal.money import statement, terms
from controller.terminal.money.books import Books, Place
from controller.terminal.money.cashier import Cashier, Wish
from controller.terminal.money.metrics import Metrics
from controller.terminal.money.outstanding import outstanding
from controller.terminal.money.storage import writing
from controller.terminal.money.wallet import HttpWallet, PlayWallet, Wallet
from controller.terminal.updates import Changed, Update
from controller.web.common.guard import OPEN_POLICY, Refused
from controller.web.common.server import application
from controller.web.terminal.feed import Feed
from controller.web.terminal.players import Player, Players, Shut

STATIC = Path(__file__).parent / "static"
PLAY_DAYS = 7
DAY_SECONDS = 86_400
PAGE_HEADERS = {
    "Content-Security-Policy": OPEN_POLICY,  # an operator's site shows it in a frame
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
}
STATUSES = {"token": 401, "currency": 403, "rate": 429, "unanswered": 504}
UNREAD = {
    "token": "the token has expired, or is not this wallet's; this was not read",
    "wallet": "the wallet did not say whose token this is; this was not read",
    "rate": "too many requests; this was not read",
}
DETAILS = {
    "currency": "this table cannot take your currency",
    "rate": "an earlier slip still waits for the table; this was not read",
    "unanswered": "the table has yet to answer; send the same request again to learn its fate",
    "malformed": "that id has been used for another slip on this coup",
}

# Set if the cashier stops by itself. The process must then end, and start again from the books.
FAILURE = web.AppKey("failure", asyncio.Future[BaseException])

log = logging.getLogger(__name__)


class RealMoney(NamedTuple):
    wallet: HttpWallet
    books: Path
    players: int = 1000  # that one table should have room for
    keep_days: int = 90


class _Bet(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    id: RequestId = Field(default_factory=lambda: secrets.token_hex(8))
    table: str
    shoe: Count
    coup: Count
    bets: Bets


def terminal_app(
    broker: MqttSettings,
    name: str | None,
    tables: Sequence[str] = (),
    *,
    real: RealMoney | None = None,
    video_delay_seconds: float = 0,
    names: Collection[str] = (),
) -> web.Application:
    """It connects when the application starts, and disconnects when it is cleaned up."""
    service = _Service(broker, name, tables, real, video_delay_seconds)
    app = application(STATIC, most_request_bytes=MOST_BYTES, names=names)
    app.cleanup_ctx.append(service.running)
    app.on_shutdown.append(lambda _: service.feed.close())
    app.router.add_get("/", service.page)
    app.router.add_get("/live", service.live)
    app.router.add_get("/healthz", service.health)
    app.router.add_get("/metrics", service.metrics)
    app.router.add_post("/api/bet", service.bet)
    if not real:
        app.router.add_post("/api/top-up", service.top_up)
    return app


class _Service:
    def __init__(
        self,
        broker: MqttSettings,
        name: str | None,
        tables: Sequence[str],
        real: RealMoney | None,
        video_delay_seconds: float,
    ) -> None:
        self._broker, self._name, self._tables, self._real = broker, name, tables, real
        self._setup = {"play": not real, "delay_seconds": video_delay_seconds}
        self._play = PlayWallet()
        self._page = (STATIC / "terminal.html").read_bytes()
        self._said: dict[str, list[str]] = {}

    async def running(self, app: web.Application) -> AsyncIterator[None]:
        real = self._real
        async with AsyncExitStack() as stack:
            books = Books(stack.enter_context(writing(real.books if real else None)))
            name = books.belong_to(self._name)
            books.storage.commit()
            wallet: Wallet = await stack.enter_async_context(real.wallet) if real else self._play
            terminal = await stack.enter_async_context(self._terminal(name, books))
            self._cashier = Cashier(books, wallet, terminal, lambda *it: self.feed.changed(*it))
            self._players = Players(wallet, self._cashier)
            self.feed = Feed(self._cashier, self._admit, self._suits, self._setup)
            app[FAILURE] = asyncio.get_running_loop().create_future()
            work = asyncio.create_task(self._work(app[FAILURE]))
            yield
            work.cancel()
            await asyncio.wait([work])

    def _terminal(self, name: str, books: Books) -> Terminal:
        """A table that is no longer on offer is followed for as long as it has stakes."""
        followed, marks = list(self._tables), books.bookmarks()
        if followed:
            followed += {each.table for each in outstanding(books)} - {*followed}
            marks = {table: mark for table, mark in marks.items() if table in followed}
        return Terminal(self._broker, name, followed, marks, own_books=True)

    async def _work(self, failure: asyncio.Future[BaseException]) -> None:
        keep_seconds = DAY_SECONDS * (self._real.keep_days if self._real else PLAY_DAYS)
        try:
            await self._cashier.run(self._take, keep_seconds)
        except ExceptionGroup as errors:
            log.critical("the terminal cannot go on", exc_info=errors.exceptions[0])
            failure.set_result(errors.exceptions[0])

    def _take(self, update: Update) -> None:
        self.feed.take(update)
        if self._real and isinstance(update, Changed):
            found = list(terms.shortcomings(update.state, self._real.players))
            for shortcoming in found:
                if shortcoming not in self._said.get(update.table, ()):
                    log.warning("table %s: %s", update.table, shortcoming)
            self._said[update.table] = found

    def _suits(self, table: str, player: Player) -> bool:
        offered = not self._tables or table in self._tables
        return offered and terms.takes(self._cashier.terminal.states[table], player.currency)

    async def _admit(self, token: str, address: str) -> Player:
        if self._real:
            return await self._players.admit(token, address)
        return (await self._players.admit("play", address))._replace(currency=None)

    async def page(self, request: web.Request) -> web.Response:
        """It is the same page whatever the status, and says the refusal in the player's language.

        On a reload the address has no token, and the page uses the one that it has kept.
        """
        status = 200
        try:
            await self._admit(request.query.get("token", ""), request.remote or "")
        except Shut as shut:
            status = STATUSES.get(shut.reason, 503)
        return web.Response(
            status=status, body=self._page, content_type="text/html", headers=PAGE_HEADERS
        )

    async def live(self, request: web.Request) -> web.WebSocketResponse:
        return await self.feed.serve(request)

    async def bet(self, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        bet = _Bet.model_validate_json(await request.read())
        try:
            player = await self._admit(token, request.remote or "")
        except Shut as shut:
            return self._reply(bet, shut.reason, UNREAD[shut.reason])
        if bet.table not in (self._tables or self._cashier.known_tables()):
            raise Refused("unknown", "this terminal has not heard from that table", type="refused")
        place = Place(bet.table, bet.shoe, bet.coup)
        wish = Wish(player.seat, bet.id, place, bet.bets, player.currency, player.vouched)
        answer = await self._cashier.bet(wish)
        return self._reply(bet, answer, DETAILS.get(answer))

    def _reply(self, bet: _Bet, answer: str, detail: str | None) -> web.Response:
        self._cashier.answers[answer] += 1
        body: dict[str, object] = {"id": bet.id, "type": answer}
        if answer not in ("accepted", "unanswered"):
            body |= {"type": "refused", "reason": answer}
        return web.json_response(
            body | {"detail": detail} if detail else body,
            status=STATUSES.get(answer, 200),
            headers={"WWW-Authenticate": "Bearer"} if answer == "token" else None,
        )

    async def top_up(self, _: web.Request) -> web.Response:
        seat = (await self._admit("", "")).seat
        self._play.top_up(statement.in_play(self._cashier.books, seat))
        self._cashier.note_balance(seat, self._play.balance)
        return web.json_response({"type": "accepted"})

    async def health(self, _: web.Request) -> web.Response:
        linked = self._cashier.terminal.linked.up
        return web.json_response({"ok": linked}, status=200 if linked else 503)

    async def metrics(self, _: web.Request) -> web.Response:
        text = generate_latest(Metrics(self._cashier))
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})
