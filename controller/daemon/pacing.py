"""The loop's policy: when the table's thread wakes.

Like `Inbox` and `Stalls`, it has no thread or clock of its own, so the simulation runs all three
just as the daemon does.
"""

from controller.daemon.engine import Arrival, Engine
from controller.daemon.inbox import Inbox
from controller.table.inputs import Moment, Tick

BEAT_MS = 1000
RECHECK_MS = 2  # while slips wait for the scanner's bytes


class Pacer:
    """Each turn of the loop is `wait_ms`, then `batch` of what came meanwhile, then `beat_due`."""

    def __init__(self, engine: Engine, inbox: Inbox) -> None:
        self._engine, self._inbox = engine, inbox
        self._tick_ms = self._beat_ms = 0  # when the next is due

    def wait_ms(self) -> int:
        """How long to wait for an arrival."""
        if self._inbox.holds_back():
            return RECHECK_MS
        return max(0, min(self._next_tick_ms(), self._beat_ms) - self._inbox.now().steady_ms)

    def batch(self, taken: list[tuple[Arrival, Moment]]) -> list[tuple[Arrival, Moment]]:
        """What the engine is to handle next, in one commit."""
        self._inbox.release()
        now_ms = self._inbox.now().steady_ms
        if now_ms >= self._next_tick_ms():
            self._tick_ms = _next_beat(now_ms)
            # Through the queue, so that a timer never overtakes a slip that came in time.
            self._inbox.put(Tick())
        return taken or self._inbox.take(0)

    def beat_due(self) -> bool:
        now_ms = self._inbox.now().steady_ms
        due = now_ms >= self._beat_ms
        if due:
            self._beat_ms = _next_beat(now_ms)
        return due

    def _next_tick_ms(self) -> int:
        keeper, fence = self._engine.keeper, self._engine.fence
        due_ms = min(self._tick_ms, fence.due_ms) if fence else self._tick_ms
        timer = None if keeper.failure else keeper.state.timer
        return min(due_ms, timer.due_ms) if timer else due_ms


def _next_beat(now_ms: int) -> int:
    return now_ms - now_ms % BEAT_MS + BEAT_MS
