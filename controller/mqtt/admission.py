"""The first look at a request, before it may take up the table's time."""

import heapq
import itertools
from collections.abc import Iterator

from controller.mqtt import replies
from controller.mqtt.arrivals import Sync
from controller.mqtt.requests import (
    LONGEST_NAME,
    MOST_ASKERS,
    Allowance,
    BetRequest,
    Refusal,
    parse,
    request_id,
)
from controller.table.inputs import Bet

SYNC_COST = 2  # in requests
UNPACED = 32  # bets that go to the table at once
PACE = 10  # times the steady rate, for the rest of a burst
SYNC_STEPS = 4  # a sync takes the table about as long as this many bets


class Gate:
    def __init__(self, per_second: int) -> None:
        self._requests = Allowance(per_second)
        self._refusals = Allowance(per_second)

    def admit(
        self, asker: str, payload: bytes, now_seconds: float, *, busy: bool = False
    ) -> Bet | Sync | Refusal | None:
        """`None` gets no reply: a flood is not answered with a flood."""
        if len(asker) > LONGEST_NAME or "\0" in asker:
            return None
        if busy or not self._requests.spend(asker, now_seconds):
            if not self._refusals.spend(asker, now_seconds):
                return None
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
        self._held: list[tuple[float, int, Bet | Sync]] = []
        self._order = itertools.count()

    def put(self, asker: str, request: Bet | Sync, now_seconds: float) -> None:
        rested = now_seconds - UNPACED * self._step
        if len(self._last_due) > MOST_ASKERS:
            self._last_due = {name: due for name, due in self._last_due.items() if due > rested}
        steps = SYNC_STEPS if isinstance(request, Sync) else 1
        due = max(self._last_due.get(asker, rested), rested) + steps * self._step
        self._last_due[asker] = due
        heapq.heappush(self._held, (due, next(self._order), request))

    def due(self, now_seconds: float) -> Iterator[Bet | Sync]:
        """Each asker's stay in the order that they came."""
        while self._held and self._held[0][0] <= now_seconds:
            yield heapq.heappop(self._held)[2]

    def __len__(self) -> int:
        return len(self._held)
