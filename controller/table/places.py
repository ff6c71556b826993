"""A place on the table, and what its witnesses say. It is unknown, known or disputed."""

from collections.abc import Mapping
from typing import NamedTuple

from controller.game.cards import Card
from controller.table.facts import Reading, Source


class Place(NamedTuple):
    # By "draw" and "show" for the scanner, "look" for the camera and "key"; oldest first.
    readings: Mapping[str, Reading] = {}
    value: Card | None = None
    disputed: bool = False
    turned: bool = False
    announced: bool = False
    public: Card | None = None

    def word(self, *kinds: str) -> Card | None:
        """The first value among these readings."""
        for kind in kinds:
            if kind in self.readings and self.readings[kind].card:
                return self.readings[kind].card
        return None

    @property
    def scanned(self) -> Card | None:
        return self.word("show", "draw")

    @property
    def face(self) -> str | None:
        """How the camera last saw it lie."""
        return self.readings["look"].how if "look" in self.readings else None

    @property
    def missed(self) -> bool:
        """The camera saw it, and the scanner did not."""
        return "look" in self.readings and not self.readings.keys() & {"draw", "show"}

    @property
    def source(self) -> Source:
        readings = self.readings
        if "key" in readings and readings["key"].card == self.value:
            return "dealer"
        by_camera = "look" in readings and not self.scanned and (self.value or self.missed)
        return "camera" if by_camera else "scanner"

    def with_reading(self, reading: Reading) -> "Place":
        kind = "look" if reading.source == "camera" else reading.how
        readings = dict(self.readings)
        readings.pop(kind, None)
        readings[kind] = reading
        # The dealer's word settles what was read before it, and nothing that is read later.
        words: set[Card] = set()
        for one in readings.values():
            if one.how == "key":
                words.clear()
            if one.card:
                words.add(one.card)
        disputed = len(words) > 1
        if disputed:
            value = Place(readings).word("show", "draw", "key")
        else:
            value = words.pop() if words else self.value
        turned = self.turned or reading.how == "up"
        return Place(readings, value, disputed, turned, self.announced, self.public)
