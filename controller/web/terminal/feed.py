"""What each open page is sent: the tables that its player may use, and that player's own money."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic_core import to_json

from controller.terminal.money import statement
from controller.terminal.money.cashier import Cashier
from controller.terminal.updates import Changed, Linked, Status, Update
from controller.web.common.views import Json, TableViews
from controller.web.terminal.players import LONGEST_TOKEN, Player, Shut

BEAT_SECONDS = 4  # the longest that a page goes with no news
GREETING_SECONDS = 5
VOUCH_SECONDS = 30  # which also brings in what the player has paid in or spent elsewhere
RETRY_SECONDS = 4
MOST_PAGES = 10_000
MOST_PAGES_EACH = 10

# The rest is the dealer's and the pit's, such as the devices' health.
STATE_SHOWN = (
    *("shoe", "coup", "round", "phase", "player", "banker", "player_total", "banker_total"),
    *("prompt", "last", "limits", "pays", "last_coups", "currency", "decimals"),
)


@dataclass(eq=False)
class _Page:
    socket: web.WebSocketResponse
    player: Player | None = None
    shut: str | None = None  # why there is no player
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    slips: set[int] | None = None  # changed since it was last sent; `None` before the first time
    views: dict[str, Json] = field(default_factory=dict)  # as last sent


class Feed:
    """A page gets only what is latest, so a slow one skips ahead and holds up nobody."""

    def __init__(
        self,
        cashier: Cashier,
        admit: Callable[[str, str], Awaitable[Player]],
        suits: Callable[[str, Player], bool],
        setup: Json,
    ) -> None:
        self._cashier, self._admit, self._suits, self._setup = cashier, admit, suits, setup
        self._source = TableViews(cashier.terminal)
        self._views: dict[str, Json] = {}
        self._closes: dict[str, float | None] = {}
        self._pages: set[_Page] = set()
        self._seats: dict[int, set[_Page]] = {}

    def take(self, update: Update) -> None:
        self._source.take(update)
        if isinstance(update, Linked) or (
            isinstance(update, Changed | Status) and self._refresh(update.table)
        ):
            for page in self._pages:
                page.woken.set()

    def changed(self, seat: int, slip: int | None) -> None:
        for page in self._seats.get(seat, ()):
            if slip and page.slips is not None:
                page.slips.add(slip)
            page.woken.set()

    async def close(self) -> None:
        await asyncio.gather(*(it.socket.close(code=WSCloseCode.GOING_AWAY) for it in self._pages))

    def _refresh(self, table: str) -> bool:
        view, old = self._source.table(table), self._views.get(table)
        if not view["state"]:
            return False
        left = view.pop("seconds_left")
        self._closes[table] = None if left is None else time.monotonic() + left
        view["state"] = {key: view["state"].get(key) for key in (*STATE_SHOWN, "closes_at")}
        if old and view["roads"] == old["roads"]:
            view["roads"] = old["roads"]  # so that each page can tell at a glance
        if view != old:
            self._views[table] = view
        return view != old

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        """The page's one message is its token, which is thus in no address."""
        if len(self._pages) >= MOST_PAGES:
            raise web.HTTPServiceUnavailable(text="too many pages are open")
        socket = web.WebSocketResponse(
            heartbeat=30, timeout=1, max_msg_size=2 * LONGEST_TOKEN, compress=False
        )
        await socket.prepare(request)
        page, tasks = _Page(socket), []
        self._pages.add(page)
        try:
            greeting = await socket.receive(GREETING_SECONDS)
            if greeting.type == WSMsgType.TEXT:
                tasks.append(asyncio.create_task(self._push(page)))
                address = request.remote or ""
                tasks.append(asyncio.create_task(self._vouch(page, greeting.data, address)))
                await socket.receive()
        except TimeoutError:
            pass
        finally:
            for task in tasks:
                task.cancel()
            self._seat(page, None)
            self._pages.remove(page)
        await socket.close()
        return socket

    def _seat(self, page: _Page, player: Player | None) -> None:
        if page.player:
            self._seats[page.player.seat].remove(page)
            if not self._seats[page.player.seat]:
                del self._seats[page.player.seat]
        page.player, page.slips, page.views = player, None, {}
        if player:
            self._seats.setdefault(player.seat, set()).add(page)

    async def _vouch(self, page: _Page, token: str, address: str) -> None:
        while page.shut != "token":
            try:
                player = await self._admit(token, address)
            except Shut as shut:
                page.shut = "busy" if shut.reason == "rate" else shut.reason
                if shut.reason == "token":
                    self._seat(page, None)
            else:
                if not page.player or page.player.seat != player.seat:
                    room = len(self._seats.get(player.seat, ())) < MOST_PAGES_EACH
                    self._seat(page, player if room else None)
                page.shut = None if page.player else "busy"
            page.woken.set()
            pause = VOUCH_SECONDS if page.player else RETRY_SECONDS
            await asyncio.sleep(_about(pause))

    async def _push(self, page: _Page) -> None:
        loop = asyncio.get_running_loop()
        with suppress(ConnectionError):
            while await page.woken.wait():
                page.woken.clear()
                news = self._news(page, page.player) if page.player else {"shut": page.shut}
                await self._cashier.books.storage.saved()
                await page.socket.send_frame(to_json(news), WSMsgType.TEXT)
                if page.shut == "token":
                    await page.socket.close()
                beat = loop.call_later(_about(BEAT_SECONDS), page.woken.set)
                await page.woken.wait()
                beat.cancel()

    def _news(self, page: _Page, player: Player) -> Json:
        cashier, seat = self._cashier, player.seat
        offered = [table for table in self._views if self._suits(table, player)]
        news: Json = {
            "shut": None if offered or not self._views else "currency",
            "linked": cashier.terminal.linked.up,
            "balance": cashier.balances.get(seat),
            "offered": offered,
            "tables": {
                table: self._table(page, table)
                for table in offered
                if page.views.get(table) is not self._views[table]
            },
        }
        if page.slips is None:
            news |= {"setup": self._setup, "slips": statement.recent(cashier.books, seat)}
        else:
            news["slips"] = [
                it for key in page.slips for it in statement.one(cashier.books, seat, key)
            ]
        page.slips = set()
        return news

    def _table(self, page: _Page, table: str) -> Json:
        view, sent, closes = self._views[table], page.views.get(table), self._closes[table]
        page.views[table] = view
        news = view | {"seconds_left": closes and max(0, closes - time.monotonic())}
        if sent and sent["roads"] is view["roads"]:
            del news["roads"]
        return news


def _about(most_seconds: float) -> float:
    """Pages that all fell due together would hold up the bets."""
    return most_seconds * random.uniform(0.5, 1)
