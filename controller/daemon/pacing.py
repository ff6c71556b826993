"""The loop's policy: when the table's thread wakes, and in what order the table hears things.

It has no thread or clock of its own, so the simulation runs it just as the daemon does.
"""

from controller.daemon.engine import Arrival, Engine
from controller.daemon.inbox import Inbox
from controller.table.inputs import Moment, Stalled, Tick

BEAT_MS = 1000
STALL_MS = 3000


class Pacer:
    """Each turn of the loop is `wait_ms`, then `batch` of what came meanwhile, then `beat_due`."""

    def __init__(self, engine: Engine, inbox: Inbox) -> None:
        self._engine, self._inbox = engine, inbox
        self._beat_ms = self._due_ms = 0
        self._awake_ms = inbox.now().steady_ms

    def wait_ms(self) -> int:
        """How long to wait for an arrival."""
        state = self._engine.state
        timer = state.timer if state.sight.disk_ok else None
        self._due_ms = min(self._beat_ms, timer.due_ms) if timer else self._beat_ms
        return max(0, self._due_ms - self._inbox.now().steady_ms)

    def batch(self, taken: list[tuple[Arrival, Moment]]) -> list[tuple[Arrival, Moment]]:
        """What the engine is to handle next, in one commit."""
        moment = self._inbox.now()
        if moment.steady_ms - self._awake_ms > STALL_MS:
            taken.insert(0, (Stalled(), moment))
        self._awake_ms = moment.steady_ms
        if moment.steady_ms >= self._due_ms:
            # Through the queue, so that a timer never overtakes a slip that came in time.
            self._inbox.put(Tick())
        return taken

    def beat_due(self) -> bool:
        due = self._awake_ms >= self._beat_ms
        if due:
            self._beat_ms = self._awake_ms + BEAT_MS
        return due
