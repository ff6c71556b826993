"""Telling when an arrival may be older than its stamp, or was made by a screen long out of date.

A busy machine or a slow commit is no stall in itself: the other threads still stamp each card
and slip as it comes, and the table hears them in that order.
"""

from controller.table.inputs import Stalled

GLANCE_MS = 100  # a thread that does nothing else looks at the clock this often
FROZEN_MS = 750  # less than a dealer takes over a card, and than `gaps.SETTLE_MS`
SLOW_MS = 2000


class Stalls:
    def __init__(self) -> None:
        self._ran_ms: int | None = None  # when some thread last ran, once that is being watched
        self._told_ms = -FROZEN_MS
        self.working_since_ms: int | None = None  # the table's thread, on one commit

    def glance(self, now_ms: int) -> Stalled | None:
        frozen = self._frozen(now_ms)
        self._ran_ms = now_ms
        return frozen

    def before_arrival(self, now_ms: int) -> Stalled | None:
        """Whichever thread wakes first tells of the freeze, so nothing can overtake the news."""
        since_ms = self.working_since_ms
        if frozen := self._frozen(now_ms):
            since_ms = frozen.since_ms
        elif since_ms is None or now_ms - since_ms <= SLOW_MS or now_ms - self._told_ms < GLANCE_MS:
            return None
        self._told_ms = now_ms
        return Stalled(since_ms)

    def _frozen(self, now_ms: int) -> Stalled | None:
        ran_ms = self._ran_ms
        if ran_ms is None:
            return None
        self._ran_ms = now_ms
        return Stalled(ran_ms) if now_ms - ran_ms > FROZEN_MS else None
