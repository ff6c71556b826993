"""The first look at a request, before it may take up the table's time."""

import heapq
import itertools
from collections import OrderedDict, deque
from collections.abc import Iterator
from typing import NamedTuple

from controller.mqtt import replies
from controller.mqtt.requests import (
    LONGEST_NAME,
    MOST_ASKERS,
    MOST_BYTES,
    Allowance,
    BetRequest,
    Refusal,
    SyncRequest,
    parse,
    request_id,
)
from controller.table.inputs import Bet

SYNC_COST = 2  # in requests
UNPACED = 32  # bets that go to the table at once
PACE = 10  # times the steady rate, for the rest of a burst
FLOOD_SECONDS = 5  # for which a terminal is called a flooder, after it last was one
MOST_FLOODERS = 100


class Sync(NamedTuple):
    asker: str
    request: SyncRequest


class _Lately:
    """The names that were added in the last few seconds."""

    def __init__(self) -> None:
        self._times: dict[str, float] = {}

    def add(self, name: str, now_seconds: float) -> None:
        if name in self._times or len(self._times) < MOST_FLOODERS:
            self._times[name] = now_seconds

    def names(self, now_seconds: float) -> set[str]:
        since = now_seconds - FLOOD_SECONDS
        self._times = {name: at for name, at in self._times.items() if at > since}
        return set(self._times)


class Gate:
    def __init__(self, per_second: int) -> None:
        self._requests = Allowance(per_second)
        self._refusals = Allowance(per_second)
        self.too_fast = _Lately()
        self.flooders = _Lately()  # they have gone on sending, long after they were refused

    def admit(self, asker: str, payload: bytes, now_seconds: float) -> Bet | Sync | Refusal | None:
        """`None` gets no reply: a flood is not answered with a flood."""
        name, cost = asker[: LONGEST_NAME + 1], max(1, len(payload) // MOST_BYTES)
        allowed = self._requests.spend(name, now_seconds, cost)
        if not allowed:
            self.too_fast.add(name, now_seconds)
            if not self._refusals.spend(name, now_seconds, cost):
                self.flooders.add(name, now_seconds)
                return None
        if len(asker) > LONGEST_NAME or "\0" in asker:
            return None
        if not allowed:
            return Refusal(request_id(payload), "rate", "too many requests; this was not read")
        request = parse(payload)
        if isinstance(request, Refusal):
            return request
        if not isinstance(request, BetRequest):
            self._requests.spend(asker, now_seconds, SYNC_COST - 1)
            return Sync(asker, request)
        if asker == replies.WALLET:
            return Refusal(request.id, "malformed", "the ledger takes no bets")
        place = (request.shoe, request.coup, request.seat)
        return Bet(asker, request.id, *place, request.bets, request.reference)


class Pacer:
    """Spreads out one asker's burst, so that cards and other terminals get in between."""

    def __init__(self, per_second: int) -> None:
        self._step = 1 / (PACE * per_second)
        self._last_due: dict[str, float] = {}
        self._held: list[tuple[float, int, Bet]] = []
        self._order = itertools.count()

    def put(self, asker: str, request: Bet, now_seconds: float) -> None:
        rested = now_seconds - UNPACED * self._step
        if len(self._last_due) > MOST_ASKERS:
            self._last_due = {name: due for name, due in self._last_due.items() if due > rested}
        due = max(self._last_due.get(asker, rested), rested) + self._step
        self._last_due[asker] = due
        heapq.heappush(self._held, (due, next(self._order), request))

    def due(self, now_seconds: float) -> Iterator[Bet]:
        """Each asker's stay in the order that they came."""
        while self._held and self._held[0][0] <= now_seconds:
            yield heapq.heappop(self._held)[2]

    def __len__(self) -> int:
        return len(self._held)


class Turns:
    """Catch-ups that wait. Askers take turns, and one that is asked again is not answered twice."""

    def __init__(self) -> None:
        self._queues: OrderedDict[str, deque[Sync]] = OrderedDict()
        self._waiting: set[Sync] = set()

    def put(self, sync: Sync) -> None:
        if sync not in self._waiting:
            self._waiting.add(sync)
            self._queues.setdefault(sync.asker, deque()).append(sync)
            if sync.asker == replies.WALLET:  # it does not wait behind a crowd of terminals
                self._queues.move_to_end(sync.asker, last=False)

    def take(self) -> Sync:
        asker, queue = self._queues.popitem(last=False)
        sync = queue.popleft()
        self._waiting.remove(sync)
        if queue:
            self._queues[asker] = queue
        return sync

    def __len__(self) -> int:
        return len(self._waiting)
