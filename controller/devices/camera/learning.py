"""Learns the deck from cards that the scanner named.

The scanner knows what was drawn, not where it was laid, and a wrong label would make the reader
sure and wrong. So a coup is learnt from only if the camera's own view of all of it agrees.
"""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from cv2.typing import MatLike

from controller.devices.camera.messages import Lesson
from controller.devices.camera.reading import Deck, Reader
from controller.errors import CannotRun
from controller.game.cards import Card
from controller.game.felt import Box
from controller.game.tableau import Slot

log = logging.getLogger(__name__)

GATHER_SECONDS = 0.3  # a coup's lessons come together
STALE_SECONDS = 10.0  # for the last card to be laid and turned


def safe_to_learn(named: Mapping[Slot, Card], boxes: Mapping[Slot, Box]) -> list[Slot]:
    """Where the scanner's name for a card can be trusted. `boxes` has every named slot."""
    if not all(_fits(card, boxes[slot]) for slot, card in named.items()):
        return []
    safe = []
    for slot, card in named.items():
        # Two fives laid in each other's boxes would pass every test but this.
        twin = any(
            (named.get(other) or _best(box) or "?")[0] == card[0]
            for other, box in boxes.items()
            if other != slot and named.get(other) != card
        )
        if boxes[slot].card == card or (card in boxes[slot].guesses and not twin):
            safe.append(slot)
    return safe


def _best(box: Box) -> Card | None:
    return box.card or next(iter(box.guesses), None)


def _fits(card: Card, box: Box) -> bool:
    best = _best(box)
    return box.card == card if box.card else best is None or best[0] == card[0]


class Learner:
    def __init__(self, reader: Reader, deck: Deck, profile: Path) -> None:
        self._reader = reader
        self._deck = deck
        self._profile = profile
        self._named: dict[Slot, Card] = {}
        self._named_at = 0.0
        self._accepted: list[tuple[MatLike, Card]] = []

    def hear(self, lesson: Lesson) -> None:
        if lesson.at - self._named_at > GATHER_SECONDS:
            self.forget()
        self._named[lesson.slot] = lesson.card
        self._named_at = lesson.at

    def forget(self) -> None:
        """The cards that were named are no longer certain to be on the felt."""
        self._named.clear()

    def study(
        self, steady: Mapping[Slot, Box], crop: Callable[[Slot], MatLike], now: float
    ) -> None:
        """Enrols at most one card, so that the next frame is not kept waiting."""
        if self._accepted:
            self._enrol(*self._accepted.pop())
        if now - self._named_at > STALE_SECONDS:
            self.forget()
        boxes = {slot: box for slot, box in steady.items() if box.face == "up"}
        gathered = now - self._named_at > GATHER_SECONDS
        if self._named and gathered and self._named.keys() <= boxes.keys():
            for slot in safe_to_learn(self._named, boxes):
                self._accepted.append((crop(slot), self._named[slot]))
            self.forget()

    def _enrol(self, crop: MatLike, card: Card) -> None:
        if card not in self._deck.known and self._reader.enrol(crop, [card]):
            try:
                self._deck.save(self._profile)
            except CannotRun as error:
                log.error("camera: %s", error)
