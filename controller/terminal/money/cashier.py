"""A bet's way from the player to the table and back, with the wallet called at each step.

    written down -> debited -> written down -> put to the table -> its answer written down

After a stop at any point the books say what is left to do. A request that the table cannot have
had is rolled back. One that it may have had is sent again, and gets the table's first answer.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Collection, Coroutine
from contextlib import suppress
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from controller.mqtt.messages import Accepted, State
from controller.terminal.client import Terminal
from controller.terminal.money.books import UNSETTLED, Bets, Books, Place, Request, Slip, total
from controller.terminal.money.terms import takes
from controller.terminal.money.transfers import Transfers
from controller.terminal.money.wallet import Wallet
from controller.terminal.updates import Bookmark, Changed, Settled, StartedOver, Update

ANSWER_SECONDS = 10
STATE_SECONDS = 0.5  # a player may hear that betting is open before this terminal does
GIVE_BACK_SECONDS = 0.5
PRUNE_SECONDS = 600

log = logging.getLogger(__name__)

_T = TypeVar("_T")


class Wish(NamedTuple):
    seat: int
    id: str | int
    place: Place
    bets: Bets
    currency: str | None = None  # play money has none, and is taken at any table
    may_debit: bool = True


class Cashier:
    """`changed` gets a seat whose money has changed, and the slip concerned if there is one."""

    def __init__(
        self,
        books: Books,
        wallet: Wallet,
        terminal: Terminal,
        changed: Callable[[int, int | None], None],
    ) -> None:
        self.books, self.terminal, self._changed = books, terminal, changed
        self.transfers = Transfers(books, wallet, self._spawn, changed)
        self.states: dict[str, State] = {}  # each only once its table's bookmark is in the books
        self.balances = self.transfers.balances
        self.answers: Counter[str] = Counter()
        self.strays = 0
        self._marks = books.bookmarks()
        self._turns: WeakValueDictionary[tuple[int, str], asyncio.Lock] = WeakValueDictionary()
        self._news = asyncio.Event()
        self._tasks = asyncio.TaskGroup()

    async def run(self, tell: Callable[[Update], None], keep_seconds: float) -> None:
        """Until cancelled. If any step fails it all stops, and raises: the books have the rest."""
        async with self._tasks:
            for request in self.books.unanswered():
                slip = self.books.slip(request.slip)
                if request.sent:
                    self._spawn(self._ask_again(slip, request))
                else:
                    self.books.conclude(request, "wallet")
            for slip in self.books.slips(UNSETTLED):
                self.terminal.expect(*slip.place, slip.seat)
            for slip in self.books.owing():
                self.transfers.pay(slip)
            self._spawn(self._prune(keep_seconds))
            while True:
                updates, bookmarks = await self.terminal.receive()
                self._take(updates, bookmarks)
                for update in updates:
                    tell(update)
                await self.books.storage.saved()

    def _spawn(self, work: Coroutine[None, None, _T]) -> asyncio.Task[_T]:
        try:
            return self._tasks.create_task(work)
        except RuntimeError:  # `run` is ending, and so does whoever asked
            work.close()
            raise asyncio.CancelledError from None

    def known_tables(self) -> Collection[str]:
        return self._marks.keys()

    def note_balance(self, seat: int, balance: int) -> None:
        if self.balances.get(seat) != balance:
            self.balances[seat] = balance
            self._changed(seat, None)

    # From the player

    async def bet(self, wish: Wish) -> str:
        """Gives "accepted", a reason for refusing, or "unanswered" if the table has yet to say."""
        answer = await self._answer(wish)
        await self.books.storage.saved()
        return answer

    async def _answer(self, wish: Wish) -> str:
        placing = None
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                if answer := await self._without_asking(wish):
                    return answer
                turn = self._turn(wish.seat, wish.place.table)
                await turn.acquire()
                placing = self._spawn(self._place(wish))
                placing.add_done_callback(lambda _: turn.release())
                return await asyncio.shield(placing)
        # If its turn never came, it was not read, which is what "rate" means at the table too.
        return "unanswered" if placing or self._find(wish)[1] else "rate"

    def _turn(self, seat: int, table: str) -> asyncio.Lock:
        """Each request is reckoned from the slip that the one before it left."""
        return self._turns.setdefault((seat, table), asyncio.Lock())

    def _find(self, wish: Wish) -> tuple[Slip | None, Request | None]:
        slip, state = self.books.slip_at(wish.seat, wish.place), self._state_at(wish.place)
        if slip is None or (state and _round(state) != slip.round):
            return None, None
        return slip, self.books.earlier(slip, wish.id)

    def _state_at(self, place: Place) -> State | None:
        state = self.states.get(place.table)
        return state if state and (state.shoe, state.coup) == place[1:] else None

    def _is_open(self, place: Place) -> bool:
        state, terminal = self._state_at(place), self.terminal
        reached = terminal.linked.up and terminal.online.get(place.table, False)
        return bool(reached and state and state.phase == "betting")

    async def _without_asking(self, wish: Wish) -> str | None:
        """The answer to a repeat, or to a bet for which no stake should even be taken."""
        if earlier := self._find(wish)[1]:
            return earlier.answer if earlier.bets == wish.bets else "malformed"
        with suppress(TimeoutError):
            async with asyncio.timeout(STATE_SECONDS):
                while not self._is_open(wish.place) and self._may_open(wish.place):
                    await self._news.wait()
        state = self.states.get(wish.place.table)
        if state and not takes(state, wish.currency):
            return "currency"
        return None if self._is_open(wish.place) else "closed"

    def _may_open(self, place: Place) -> bool:
        state = self.states.get(place.table)
        over = state is not None and state.phase in ("dealing", "result")
        return state is None or (state.shoe, state.coup + over) <= place[1:]

    async def _place(self, wish: Wish) -> str:
        books, (slip, earlier) = self.books, self._find(wish)
        if earlier:
            return (earlier.answer or "unanswered") if earlier.bets == wish.bets else "malformed"
        if not self._is_open(wish.place) or (slip and slip.returned is not None):
            return "closed"
        slip = slip or books.open_slip(wish.seat, wish.place, _round(self.states[wish.place.table]))
        if not wish.may_debit and total(wish.bets) > total(slip.bets):
            return "wallet"
        request, debit = books.intend(slip, wish.id, wish.bets)
        if debit:
            await books.storage.saved()
            outcome = await self.transfers.debit(slip, debit)
            if outcome == "declined":
                books.declined(request)
                return await self._conclude(slip, request, "funds")
            if outcome != "taken":
                return await self._conclude(slip, request, outcome)
            if not (self._is_open(wish.place) and books.debited(request)):
                return await self._conclude(slip, request, "closed")
        return await self._ask(slip, request)

    async def _ask_again(self, slip: Slip, request: Request) -> None:
        async with self._turn(slip.seat, slip.place.table):
            await self._ask(slip, request)

    async def _ask(self, slip: Slip, request: Request) -> str:
        await self.books.storage.saved()
        name = request.reference
        reply = await self.terminal.bet(
            *slip.place, request.bets, seat=slip.seat, request_id=name, reference=name
        )
        answer = "accepted" if isinstance(reply, Accepted) else reply.reason
        return await self._conclude(slip, request, answer)

    async def _conclude(self, slip: Slip, request: Request, answer: str) -> str:
        answer = self.books.conclude(request, answer)
        self._changed(slip.seat, slip.id)
        # The player's next bet may need the money that this one frees.
        if paying := self.transfers.pay(slip):
            await asyncio.wait([paying], timeout=GIVE_BACK_SECONDS)
        await self.books.storage.saved()
        return answer

    # From the tables

    def _take(self, updates: list[Update], bookmarks: dict[str, Bookmark]) -> None:
        """With no pause inside, so that the bookmarks share a commit with what they cover."""
        for update in updates:
            match update:
                case Changed(table, state):
                    place = Place(table, state.shoe, state.coup)
                    if not self._state_at(place):
                        self.books.moved_on(place)
                    self.states[table] = state
                case Settled():
                    self._settle(update)
                case StartedOver(table):
                    slips = self.books.start_over(table)
                    log.warning("%s has a new journal; %d slips are refunded", table, len(slips))
                    for slip in slips:
                        self._pay(slip)
        for table, bookmark in bookmarks.items():
            if self._marks.get(table) != bookmark:
                self._marks[table] = bookmark
                self.books.mark(table, bookmark)
        self._news.set()
        self._news.clear()

    def _settle(self, settled: Settled) -> None:
        if slip := self.books.settle(settled.table, settled.settlement):
            self._pay(slip)
        else:
            self.strays += 1
            text = settled.settlement.model_dump_json()
            log.error(
                "%s settled a slip that is not in the books; see that no other terminal has this "
                "one's name: %.500s", settled.table, text,
            )  # fmt: skip

    def _pay(self, slip: Slip) -> None:
        self.transfers.pay(slip)
        self._changed(slip.seat, slip.id)

    async def _prune(self, keep_seconds: float) -> None:
        while True:
            more = self.books.prune(self.books.clock() - keep_seconds)
            await self.books.storage.saved()
            await asyncio.sleep(0.1 if more else PRUNE_SECONDS)


def _round(state: State) -> str:
    """A table of the first release names no round, which only play money can do without."""
    return state.round or f"{state.shoe}-{state.coup}"
