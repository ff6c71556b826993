"""How often the camera agreed with the scanner, card by card."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from controller.game.cards import Card
from controller.game.tableau import HAND_OF, SLOTS, Slot

Match = Literal["agreed", "unsure", "unseen", "differed"]


@dataclass
class Witnesses:
    """What the two devices said of one coup."""

    scanned: dict[Slot, Card] = field(default_factory=dict)
    read: dict[Slot, list[Card]] = field(default_factory=dict)  # empty for a card left unsure

    def hear(self, reading: Mapping[str, Any]) -> None:
        slot, card = reading["slot"], reading["card"]
        if reading["source"] == "scanner" and card:
            self.scanned[slot] = card
        elif reading["source"] == "camera" and reading["how"] == "up":
            self.read.setdefault(slot, []).extend([card] if card else [])

    def matches(self) -> Iterator[tuple[Card, Match]]:
        """For each card that the scanner named. One wrong word counts, even if it was mended."""
        for slot, card in self.scanned.items():
            # The camera may have a hand's first two cards in either order.
            alike = [other for other in SLOTS[:4] if HAND_OF[other] == HAND_OF[slot]]
            could_be = {self.scanned.get(other) for other in alike} if slot in alike else {card}
            said = self.read.get(slot)
            if said is None:
                yield card, "unseen"
            elif not said:
                yield card, "unsure"
            elif said[-1] == card and could_be >= {*said}:
                yield card, "agreed"
            elif None not in could_be:  # else the camera may have read the card that was missed
                yield card, "differed"
