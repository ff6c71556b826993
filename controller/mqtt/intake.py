"""What becomes of requests: bets go to the table as it has room, and `sync` is answered here.

This runs on the requests' thread, and reads the journal through a connection of its own.
"""

from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from controller.journal.reader import open_reader
from controller.mqtt import replies
from controller.mqtt.admission import Gate, Pacer, Sync, Turns
from controller.mqtt.arrivals import News, Reply, Reported, Unreadable
from controller.mqtt.requests import Refusal
from controller.table.inputs import Bet

MOST_WAITING = 10_000  # of each: bets, catch-ups and refusals
MOST_NAMES = 4096
RECENT_RECORDS = 20_000
NAMES_SHOWN = 3


class Table(NamedTuple):
    """What the broker's threads know of the table. Each function is safe from any thread."""

    name: str
    journal: Path
    tell: Callable[[News | Bet], None]
    busy: Callable[[], bool]  # with enough waiting that a further bet would hold up a card
    head: Callable[[], int | None]  # the last record that may be given out, if any may
    run: Callable[[], str]
    may_connect: Callable[[], bool] = lambda: True


class Intake:
    def __init__(self, per_second: int, table: Table) -> None:
        self.table, self.gate = table, Gate(per_second)
        self._bets, self._syncs = Pacer(per_second), Turns()
        self._refusals: deque[Reply] = deque(maxlen=MOST_WAITING)
        self._names: OrderedDict[str, None] = OrderedDict()

    def recall_names(self) -> None:
        """From the journal, so that a flood just after a restart shuts out no player."""
        with suppress(*replies.DAMAGE), open_reader(self.table.journal) as journal:
            for name in reversed(journal.paid_terminals(RECENT_RECORDS)):
                self._know(name)

    def known_names(self, but: set[str]) -> list[str]:
        """Those that have lately asked something, or been paid; the latest first."""
        names = dict.fromkeys([replies.WALLET, *reversed(self._names)])
        return [name for name in names if name not in but]

    def take(self, asker: str, payload: bytes, now_seconds: float) -> bool:
        """Say whether it was a proper request, within the asker's rate."""
        request = self.gate.admit(asker, payload, now_seconds)
        if isinstance(request, Bet | Sync):
            if len(self._bets if isinstance(request, Bet) else self._syncs) < MOST_WAITING:
                self._queue(asker, request, now_seconds)
                return True
            request_id = request.id if isinstance(request, Bet) else request.request.id
            request = Refusal(request_id, "rate", "too many requests are waiting")
        if request:
            self._refusals.append(Reply(asker, replies.answer(*request)))
        return False

    def _queue(self, asker: str, request: Bet | Sync, now_seconds: float) -> None:
        if isinstance(request, Bet):
            self._bets.put(asker, request, now_seconds)
        else:
            self._syncs.put(request)
        self._know(asker)

    def _know(self, asker: str) -> None:
        self._names[asker] = None
        self._names.move_to_end(asker)
        if len(self._names) > MOST_NAMES:
            self._names.popitem(last=False)

    def hand_over(self, now_seconds: float) -> None:
        due = self._bets.due(now_seconds)
        while not self.table.busy() and (bet := next(due, None)):
            self.table.tell(bet)

    @property
    def waiting(self) -> bool:
        return bool(self._bets or self._syncs or self._refusals)

    def next_refusal(self) -> Reply | None:
        return self._refusals.popleft() if self._refusals and self.table.may_connect() else None

    def next_page(self, most_bytes: int) -> Reply | None:
        head = self.table.head()
        if not self._syncs or head is None or not self.table.may_connect():
            return None
        asker, request = self._syncs.take()
        try:
            with open_reader(self.table.journal) as journal:
                return Reply(asker, replies.catch_up(journal, asker, request, head, most_bytes))
        except replies.DAMAGE as error:
            self.table.tell(Unreadable(str(error)))
            detail = "the table cannot read that part of its journal"
            return Reply(asker, replies.answer(request.id, "damaged", detail))

    def flood_report(self, now_seconds: float) -> Reported | None:
        if not (flooders := sorted(self.gate.flooders.names(now_seconds))):
            return None
        names = [_in_words(name) for name in flooders[:NAMES_SHOWN]]
        more = f" and {len(flooders) - len(names)} more" if len(flooders) > len(names) else ""
        return Reported("terminals", "flooded", f"too many requests from {', '.join(names)}{more}")


def _in_words(asker: str) -> str:
    """A name goes into the log, where it must not start a line or move a cursor."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in asker)
    return "the wallet system" if asker == replies.WALLET else f"terminal {shown}"
