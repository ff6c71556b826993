"""The messages on one connection that the broker has yet to acknowledge."""

from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")

PATIENCE_MS = 5000
# A longer step of the clock was our own stall, and the acknowledgement may be waiting unread.
LONGEST_STEP_MS = 2000


class Window(Generic[T]):
    def __init__(self, size: int) -> None:
        self.size = size
        self._in_flight: OrderedDict[int, T] = OrderedDict()
        self._oldest: int | None = None
        self._waited_ms = self._now_ms = 0

    def __len__(self) -> int:
        return len(self._in_flight)

    @property
    def has_room(self) -> bool:
        return len(self._in_flight) < self.size

    def add(self, message_id: int, message: T) -> None:
        self._in_flight[message_id] = message

    def remove(self, message_id: int) -> T | None:
        if message_id == self._oldest:
            self._oldest = None
        return self._in_flight.pop(message_id, None)

    def overdue(self, now_ms: int) -> T | None:
        """Acknowledgements come in order, so a message's wait starts once it is the oldest."""
        step_ms, self._now_ms = min(max(now_ms - self._now_ms, 0), LONGEST_STEP_MS), now_ms
        if self._oldest is None:
            self._oldest, self._waited_ms = next(iter(self._in_flight), None), 0
            return None
        self._waited_ms += step_ms
        return self._in_flight[self._oldest] if self._waited_ms >= PATIENCE_MS else None
