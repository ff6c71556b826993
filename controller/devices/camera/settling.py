"""When a box has settled, and when the table has been cleared. Pure: no picture, no clock."""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Literal

from controller.game.cards import Card
from controller.game.felt import Box, Felt
from controller.game.tableau import SLOTS, Slot

STILL_SECONDS = 0.12
AGREEING_FRAMES = 3
TRIES = 6  # frames without agreement before "unsure"
RETRY_SECONDS = 0.5  # for a box that is unsure
COVERED_RETRY_SECONDS = 0.15
MOST_GUESSES = 3
FEWEST_IN_COUP = 4

# What one frame shows of one box.
Look = Box | Literal["empty", "covered"]


@dataclass
class _Watch:
    settled: Box | None
    looks: deque[Box | None] = field(default_factory=lambda: deque(maxlen=TRIES))
    named: set[Card] = field(default_factory=set)  # for sure, since it last changed
    current: bool = False  # settled since it last changed
    known: bool = False  # settled since the camera was last blind
    due: float | None = 0.0
    lost: float | None = None  # since when it has not been current


class Settling:
    def __init__(self, felt: Felt) -> None:
        """`felt` is what was last reported."""
        self._told = {box.slot: box for box in felt.boxes}
        self._watches = {slot: _Watch(self._told.get(slot)) for slot in SLOTS}
        self._emptied: set[Slot] = set()  # since a card last arrived
        self._fullest = len(self._told)  # since the last clearing
        self._owed = True

    @property
    def ready(self) -> bool:
        """Every box has been seen since the camera was last blind."""
        return all(watch.known for watch in self._watches.values())

    def steady(self) -> dict[Slot, Box]:
        """The cards that are in plain view, and have not been touched since they settled."""
        return {s: w.settled for s, w in self._watches.items() if w.current and w.settled}

    def unseen(self, since: float) -> list[Slot]:
        """The boxes that have not settled in all that time."""
        return [s for s, w in self._watches.items() if w.lost is not None and w.lost < since]

    def blind(self, now: float) -> None:
        self._owed = True
        for slot, watch in self._watches.items():
            watch.known = False
            self.disturb(slot, now)
            watch.lost = None

    def disturb(self, slot: Slot, now: float) -> None:
        watch = self._watches[slot]
        watch.looks.clear()
        watch.named.clear()
        _lose(watch, now)
        watch.due = now + STILL_SECONDS

    def due(self, now: float) -> list[Slot]:
        """The boxes to `look` at in this frame."""
        return [s for s, w in self._watches.items() if w.due is not None and now >= w.due]

    def look(self, slot: Slot, look: Look, now: float) -> None:
        watch = self._watches[slot]
        if look == "covered":
            watch.looks.clear()
            _lose(watch, now)
            watch.due = now + COVERED_RETRY_SECONDS
            return
        box = look if isinstance(look, Box) else None
        watch.looks.append(box)
        if box and box.card:
            watch.named.add(box.card)
        # A reader that was sure of two cards in one still box is believed about neither.
        credible = _is_plain(box) and len(watch.named) < 2
        agreed = list(watch.looks)[-AGREEING_FRAMES:] == [box] * AGREEING_FRAMES
        untouched = box is not None and box == watch.settled
        if credible and (agreed or untouched):
            self._settle(slot, box, None)
        elif len(watch.looks) == TRIES and all(watch.looks):
            # Changing guesses are not news: the first stand until the box is sure or disturbed.
            unsure = watch.settled if watch.current else _unsure(slot, watch.looks)
            self._settle(slot, unsure, now if credible else now + RETRY_SECONDS)
        elif not watch.current:
            _lose(watch, now)

    def news(self) -> list[Felt]:
        """What to report now, in order."""
        if not self.ready:
            return []
        boxes = {slot: w.settled for slot, w in self._watches.items() if w.settled}
        felts = []
        if self._may_be_next_coup(boxes):
            # A quick dealer lays the next card before an arm has left the last boxes, so the
            # felt is never seen bare. It was cleared if every old card turns out to have gone.
            stayed = [slot for slot in self._told if not self._has_left(slot)]
            if stayed and not any(self._watches[slot].current for slot in stayed):
                return []
            if not stayed and not _rearranged(self._told, boxes):
                felts.append(Felt(()))
                self._fullest = 0
            self._emptied.clear()
        if felts or self._owed or boxes != self._told:
            felts.append(Felt(tuple(boxes.values())))
        self._fullest = max(self._fullest, len(boxes)) if boxes else 0
        if self._fullest < FEWEST_IN_COUP:
            self._emptied.clear()
        self._told, self._owed = boxes, False
        return felts

    def _settle(self, slot: Slot, box: Box | None, due: float | None) -> None:
        watch = self._watches[slot]
        if box is None and watch.settled is not None:
            self._emptied.add(slot)
        watch.settled, watch.due, watch.lost = box, due, None
        watch.current = watch.known = True

    def _may_be_next_coup(self, boxes: dict[Slot, Box]) -> bool:
        """A card has arrived after another of a whole coup left."""
        replaced = any(self._has_left(slot) for slot in boxes if slot in self._told)
        added = bool(self._emptied and boxes.keys() - self._told.keys())
        return self._fullest >= FEWEST_IN_COUP and (replaced or added)

    def _has_left(self, slot: Slot) -> bool:
        """Whether the card told for this box is certainly no longer in it."""
        before, now = self._told[slot], self._watches[slot].settled
        if now is None or slot in self._emptied:
            return True
        if before.face == "up" and now.face == "down":
            return True
        return None not in (before.card, now.card) and before.card != now.card


def _lose(watch: _Watch, now: float) -> None:
    watch.current = False
    if watch.lost is None:
        watch.lost = now


def _is_plain(box: Box | None) -> bool:
    """Empty, face down, or read for sure."""
    return box is None or box.face == "down" or box.card is not None


def _rearranged(before: dict[Slot, Box], after: dict[Slot, Box]) -> bool:
    """The same cards in other boxes, as when the dealer puts a misdeal right."""
    return Counter(box.card for box in before.values()) == Counter(
        box.card for box in after.values() if box.card
    )


def _unsure(slot: Slot, looks: deque[Box | None]) -> Box:
    votes: Counter[Card] = Counter()
    for seen in filter(None, looks):
        for place, card in enumerate((seen.card,) if seen.card else seen.guesses):
            votes[card] += max(1, MOST_GUESSES - place)
    return Box(slot, "up", None, tuple(card for card, _ in votes.most_common(MOST_GUESSES)))
