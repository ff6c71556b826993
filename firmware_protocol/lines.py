"""Barcode readers and the like: one code a line, ended by CR, LF or both."""

import re
from collections.abc import Mapping

from firmware_protocol import messages as m
from firmware_protocol.names import CARD_NAMES, RANKS
from firmware_protocol.plain import PlainDecoder

CUT = "CUT"
PADDING = b" \t\r\n\x02\x03"  # many readers wrap a code in STX and ETX
DOUBLE_READ_SECONDS = 0.3  # the same card again within this is one swipe, read twice

STUDIO_CODES = {
    f"{suit_code}{rank_code:02d}0": rank + suit
    for suit_code, suit in enumerate("SHCD", 1)
    for rank_code, rank in enumerate(RANKS, 1)
}

_NOISE = re.compile(rb"[^ -~]")
_WORDS = re.compile(rb"[0-9A-Za-z]+")


def is_code(text: str) -> bool:
    """Whether a table may hold this: one line of printable ASCII, without its padding."""
    return 0 < len(text) <= 128 and text == text.strip() and not _NOISE.search(text.encode())


def _is_damaged_word(text: bytes) -> bool:
    """Text with one bad byte is no line noise: `NOREAD` can become noise and then `AD`."""
    letters = sum(map(len, _WORDS.findall(text)))
    return letters >= 3 and len(text) - letters <= 1


def _after_noise(text: bytes) -> bytes:
    return _NOISE.split(text)[-1]


def _ends_in_a_word(noise: bytes) -> bool:
    """Noise in front of `NOREAD`, whole or damaged, must not make it noise in front of `AD`."""
    return bool(_WORDS.search(_after_noise(noise))) or _is_damaged_word(noise[-4:])


class Decoder(PlainDecoder):
    """A table of `codes` replaces the built-in ones, so that a misread cannot land on those."""

    ending = re.compile(rb"[\r\n]")

    def __init__(self, codes: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._any_case = not codes
        self._known: dict[bytes, m.Message] = {CUT.encode(): m.CutCard()}
        for code, card in (codes or CARD_NAMES | STUDIO_CODES).items():
            self._known[code.encode()] = m.CutCard() if card == CUT else m.Read(card)
        self._longest = max(map(len, self._known))
        self._heads = {code[:at] for code in self._known for at in range(1, len(code))}
        self._tails = {code[at:] for code in self._known for at in range(1, len(code))}

    def read(self, piece: bytes, offset: int) -> list[m.Frame]:
        line = piece.strip(PADDING)
        if not line:
            return []
        if self._any_case:
            line = line.upper()
        if message := self._known.get(line):
            self.frames += 1
            return [m.Frame(message, piece, offset)]
        self.damaged += 1
        noisy = _NOISE.search(line) is not None
        code = self._code_after_noise(line)
        if code is None:
            if not noisy:
                return [m.Frame(m.Unreadable(), piece, offset)]
            return [m.Frame(m.Garbled(), piece, offset)] if self._has_remains(line) else []
        self.frames += 1
        at = len(piece.rstrip(PADDING)) - len(code)
        found = [m.Frame(self._known[code], piece[at:], offset + at)]
        before = line[: -len(code)]
        if self._began_a_code(before) or _ends_in_a_word(before):
            found.insert(0, m.Frame(m.Garbled(), piece[:at], offset))
        return found

    def _code_after_noise(self, line: bytes) -> bytes | None:
        """The code that ends the line, unless it could be the end of another, or of a word."""
        endings = {line[-size:] for size in range(1, self._longest + 1)} & self._known.keys()
        if len(endings) != 1 or endings & self._tails:
            return None
        code = endings.pop()
        before = line[: -len(code)]
        return code if _NOISE.search(before) or not _WORDS.search(before) else None

    def _has_remains(self, line: bytes) -> bool:
        if _after_noise(line) or _ends_in_a_word(line):
            return True
        return _is_damaged_word(line) or any(
            word in self._heads or word in self._tails or self._holds_a_code(word)
            for word in _WORDS.findall(line)
        )

    def _began_a_code(self, noise: bytes) -> bool:
        """Whether this is an earlier message that lost its line end."""
        first = _WORDS.match(noise)
        began = bool(first and first[0] in self._heads)
        return began or self._holds_a_code(noise) or _is_damaged_word(noise)

    def _holds_a_code(self, text: bytes) -> bool:
        return any(code in text for code in self._known)


class Encoder:
    def __init__(self, codes: Mapping[str, str] | None = None) -> None:
        self._code_of = {card: code for code, card in (codes or {}).items()}

    def encode(self, message: m.Message) -> list[bytes]:
        match message:
            case m.Read(name):
                pass
            case m.CutCard():
                name = CUT
            case m.Unreadable():
                name = "NOREAD"
            case _:
                return []
        return [f"{self._code_of.get(name, name)}\r\n".encode()]
