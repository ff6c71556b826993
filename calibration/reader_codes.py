"""Learning a reader's own codes from one pass through a deck."""

from controller.game.cards import DECK, Card
from firmware_protocol.lines import PADDING, Decoder, is_code
from firmware_protocol.plain import LONGEST


class Lesson:
    """Asks for each card in turn. Pure: bytes in, words for the installer out."""

    def __init__(self) -> None:
        self.codes: dict[str, Card] = {}
        self._unfinished = b""

    @property
    def wanted(self) -> Card | None:
        return DECK[len(self.codes)] if len(self.codes) < len(DECK) else None

    def feed(self, data: bytes) -> list[str]:
        *lines, rest = Decoder.ending.split(self._unfinished + data)
        self._unfinished = rest[-LONGEST:]
        said = [self._learn(line.strip(PADDING).decode("ascii", "replace")) for line in lines]
        if len(rest) > LONGEST:
            self._unfinished = b"\xff"  # spoils the rest of that line
            said.append(
                "Bytes are arriving with no line end. Check --baud and the reader's suffix."
            )
        return [words for words in said if words]

    def _learn(self, code: str) -> str | None:
        card = self.wanted
        if not code or card is None:
            return None
        if not is_code(code):
            return f"That read was garbled; check --baud if it goes on. Scan {card} again."
        if code == next(reversed(self.codes), None):
            return None  # the reader fired twice
        if code in self.codes:
            return f"That is {self.codes[code]} again. Scan {card}."
        self.codes[code] = card
        return f"{card} is {code}. Scan {self.wanted}." if self.wanted else f"{card} is {code}."

    def odd_ones(self) -> list[Card]:
        """Cards whose code is unlike nearly all the others: a "no read" word, or half a code."""
        shapes = [(len(code), code.isdecimal()) for code in self.codes]
        usual = max(shapes, key=shapes.count)
        odd = [card for card, shape in zip(DECK, shapes, strict=True) if shape != usual]
        return odd if len(odd) <= 3 else []
