"""The one queue. Every thread puts to it, and the table's thread alone takes from it."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from controller.daemon.commits import Done
from controller.daemon.engine import Arrival
from controller.table.facts import Declined
from controller.table.inputs import Action, Correct, Moment

MOST_IN_A_COMMIT = 256
BUSY_AT = 10_000  # waiting arrivals; past this, terminals' requests are refused
# The scanner's bytes wait in the kernel rather than here, where a crash would lose them.
# With one more read it is less than nine frames, so such a loss always shows as a jump.
READ_AHEAD_BYTES = 96


def now() -> Moment:
    return Moment(time.time_ns() // 1_000_000, time.monotonic_ns() // 1_000_000)


class Inbox:
    def __init__(self, clock: Callable[[], Moment] = now) -> None:
        self.now = clock
        self._queue: queue.SimpleQueue[tuple[Arrival, Moment]] = queue.SimpleQueue()
        self._asked: dict[int, Future[Declined | None]] = {}
        self._read_ahead = 0
        self._room = threading.Condition()

    def put(self, arrival: Arrival) -> None:
        self._queue.put((arrival, self.now()))

    def put_bytes(self, data: bytes) -> None:
        with self._room:
            self._read_ahead += len(data)
            self.put(data)

    def has_room(self) -> bool:
        return self._read_ahead < READ_AHEAD_BYTES

    def put_bytes_and_wait(self, data: bytes) -> None:
        """Returns once there is room for more."""
        with self._room:
            self.put_bytes(data)
            self._room.wait_for(self.has_room)

    def ask(self, action: Action | Correct) -> Future[Declined | None]:
        """Resolves once the action is on disk: to `None`, or to why it did nothing."""
        future = self._asked[id(action)] = Future()
        future.set_running_or_notify_cancel()
        self.put(action)
        return future

    def busy(self) -> bool:
        return self._queue.qsize() > BUSY_AT

    def take(self, timeout_seconds: float) -> list[tuple[Arrival, Moment]]:
        try:
            arrivals = [self._queue.get(timeout=max(timeout_seconds, 0))]
        except queue.Empty:
            return []
        waiting = min(self._queue.qsize(), MOST_IN_A_COMMIT - 1)
        return arrivals + [self._queue.get() for _ in range(waiting)]

    def finished(self, arrivals: Sequence[tuple[Arrival, Moment]], done: Sequence[Done]) -> None:
        if count := sum(len(arrival) for arrival, _ in arrivals if isinstance(arrival, bytes)):
            with self._room:
                self._read_ahead -= count
                self._room.notify()
        for outcome in done:
            if future := self._asked.pop(id(outcome.given), None):
                future.set_result(outcome.declined)
