"""The one queue. Every thread puts to it, and the table's thread alone takes from it."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from controller.daemon.commits import Done
from controller.daemon.engine import Arrival
from controller.daemon.stalls import FROZEN_MS, Stalls
from controller.table.facts import Declined
from controller.table.inputs import Action, Bet, Correct, Moment, Stalled

MOST_IN_A_COMMIT = 256
BUSY_AT = 64  # waiting arrivals; past this, slips wait on their own thread, and not before a card
# The scanner's bytes wait in the kernel rather than here, where a crash would lose them.
# With one more read it is less than nine frames, so such a loss always shows as a jump.
READ_AHEAD_BYTES = 96


def steady_ms() -> int:
    return time.monotonic_ns() // 1_000_000


def now() -> Moment:
    return Moment(time.time_ns() // 1_000_000, steady_ms())


class Inbox:
    def __init__(self, clock: Callable[[], Moment] = now) -> None:
        self.now = clock
        self._queue: queue.SimpleQueue[tuple[Arrival, Moment]] = queue.SimpleQueue()
        self._asked: dict[int, Future[Declined | None]] = {}
        self._read_ahead = 0
        self._full_since_ms = 0
        # Held from stamping to queueing, so the queue is in order of time. A signal may re-enter.
        self._lock = threading.RLock()
        self._room = threading.Condition(self._lock)
        self._stalls = Stalls()
        self.scanner_has_unread: Callable[[], bool] = lambda: False
        self._held: list[Arrival] = []
        self._held_since_ms = 0

    def put(self, arrival: Arrival) -> None:
        # Threads wake in any order, so a slip or a press waits for any card that is in the port.
        by_a_person = isinstance(arrival, Bet | Action)
        waits = by_a_person and self.scanner_has_unread()
        with self._lock:
            if by_a_person and (waits or self._held):
                if not self._held:
                    self._held_since_ms = self.now().steady_ms
                self._held.append(arrival)
            else:
                self._stamp(arrival)

    def _stamp(self, arrival: Arrival) -> None:
        moment = self.now()
        if stalled := self._stalls.before_arrival(moment.steady_ms):
            self._queue.put((stalled, moment))
        self._queue.put((arrival, moment))

    def glance(self) -> None:
        """Call it every `GLANCE_MS`, from a thread that nothing but a freeze can hold up."""
        with self._lock:
            moment = self.now()
            if stalled := self._stalls.glance(moment.steady_ms):
                self._queue.put((stalled, moment))

    def holds_back(self) -> bool:
        return bool(self._held)

    def release(self) -> None:
        """Once the port is read. If it never is, the table is told, and so refuses the slips."""
        if not (count := len(self._held)):
            return
        unread = self.scanner_has_unread()
        with self._lock:
            if unread:
                if self.now().steady_ms - self._held_since_ms <= FROZEN_MS:
                    return
                self._stamp(Stalled(self._held_since_ms))
            for arrival in self._held[:count]:
                self._stamp(arrival)
            del self._held[:count]
            self._held_since_ms = self.now().steady_ms

    def put_bytes(self, data: bytes) -> None:
        with self._lock:
            self._read_ahead += len(data)
            self._full_since_ms = self.now().steady_ms
            self._stamp(data)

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
        return self._queue.qsize() + len(self._held) > BUSY_AT

    def take(self, timeout_seconds: float) -> list[tuple[Arrival, Moment]]:
        try:
            arrivals = [self._queue.get(timeout=max(timeout_seconds, 0))]
        except queue.Empty:
            return []
        self._stalls.working_since_ms = self.now().steady_ms
        waiting = min(self._queue.qsize(), MOST_IN_A_COMMIT - 1)
        return arrivals + [self._queue.get() for _ in range(waiting)]

    def finished(self, arrivals: Sequence[tuple[Arrival, Moment]], done: Sequence[Done]) -> None:
        self._stalls.working_since_ms = None
        if count := sum(len(arrival) for arrival, _ in arrivals if isinstance(arrival, bytes)):
            with self._lock:
                if not self.has_room() and self.now().steady_ms - self._full_since_ms > FROZEN_MS:
                    self._stamp(Stalled(self._full_since_ms))  # the port was not being read
                self._read_ahead -= count
                self._room.notify()
        for outcome in done:
            if future := self._asked.pop(id(outcome.given), None):
                future.set_result(outcome.declined)
