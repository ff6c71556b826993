"""Requests that wait for an answer, and when each is to be sent again."""

import heapq
import itertools
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf

from controller.mqtt.messages import Accepted, Refused
from controller.mqtt.requests import BetRequest

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 8.0
RATE_WAIT_SECONDS = 0.2  # short, since betting may be about to close


@dataclass
class Backoff:
    due: float = -inf
    wait: float = FIRST_WAIT_SECONDS

    def sent(self, now_seconds: float) -> None:
        self.due = now_seconds + self.wait
        self.wait = min(2 * self.wait, LONGEST_WAIT_SECONDS)


@dataclass(eq=False)
class OpenBet:
    request: BetRequest
    after: int  # the last event before it was made
    answered: Callable[[Accepted | Refused], None]
    backoff: Backoff


class OpenBets:
    """A seat's bets go one at a time, or a resent one could replace a later one.

    A terminal may have a thousand seats, so no call but `hurry` looks at them all.
    """

    def __init__(self) -> None:
        self._all: OrderedDict[OpenBet, None] = OrderedDict()  # oldest first
        self._seats: dict[int, deque[OpenBet]] = {}
        self._asked: dict[str | int | None, list[OpenBet]] = {}  # each seat's first, by its id
        self._times: list[tuple[float, int, OpenBet]] = []  # a heap; outdated entries stay in it
        self._order = itertools.count()
        self._now_seconds = -inf

    def __iter__(self) -> Iterator[OpenBet]:
        return iter(self._all)

    def add(
        self, request: BetRequest, after: int, answered: Callable[[Accepted | Refused], None]
    ) -> None:
        bet = OpenBet(request, after, answered, Backoff())
        self._all[bet] = None
        queue = self._seats.setdefault(request.seat, deque())
        queue.append(bet)
        if len(queue) == 1:
            self._ask(bet)

    def due(self, now_seconds: float) -> Iterator[BetRequest]:
        self._now_seconds = now_seconds
        while self._times and self._times[0][0] <= now_seconds:
            due, _, bet = heapq.heappop(self._times)
            if bet in self._all and due == bet.backoff.due:
                bet.backoff.sent(now_seconds)
                self._schedule(bet)
                yield bet.request

    def hurry(self) -> None:
        """Send them all again at once."""
        self._times.clear()
        for queue in self._seats.values():
            queue[0].backoff = Backoff()
            self._schedule(queue[0])

    def postpone(self, request_id: str | int | None) -> None:
        """The table has said that it did not read this one."""
        for bet in self._asked.get(request_id, ()):
            bet.backoff = Backoff(self._now_seconds + RATE_WAIT_SECONDS)
            self._schedule(bet)

    def close(self, request_id: str | int | None) -> OpenBet | None:
        """The bet that an answer with this id ends."""
        if request_id not in self._asked:
            return None
        bet = self._asked[request_id].pop(0)
        if not self._asked[request_id]:
            del self._asked[request_id]
        del self._all[bet]
        queue = self._seats[bet.request.seat]
        queue.popleft()
        if queue:
            self._ask(queue[0])
        else:
            del self._seats[bet.request.seat]
        return bet

    def _ask(self, bet: OpenBet) -> None:
        self._asked.setdefault(bet.request.id, []).append(bet)
        self._schedule(bet)

    def _schedule(self, bet: OpenBet) -> None:
        heapq.heappush(self._times, (bet.backoff.due, next(self._order), bet))
