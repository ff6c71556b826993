"""Barcode readers and the like: one code a line, ended by CR, LF, Tab, ETX or silence."""

import re
from collections.abc import Mapping

from firmware_protocol import messages as m
from firmware_protocol.names import CARD_NAMES, RANKS
from firmware_protocol.plain import PlainDecoder

CUT = "CUT"
PADDING = b" \t\r\n\x02\x03"  # many readers wrap a code in STX and ETX
DOUBLE_READ_SECONDS = 0.3  # the same card again within this is one swipe, read twice
WHOLE_CODE_SECONDS = 0.05  # silence that ends a known code; a USB adapter may hold bytes for 16 ms
NO_CODE_SECONDS = 0.5  # silence that ends text which cannot become a code

STUDIO_CODES = {
    f"{suit_code}{rank_code:02d}0": rank + suit
    for suit_code, suit in enumerate("SHCD", 1)
    for rank_code, rank in enumerate(RANKS, 1)
}

_LINE_ENDS = (b"\r", b"\n", b"\t")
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

    ending = re.compile(rb"[\r\n\t\x03]")

    def __init__(self, codes: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._any_case = not codes
        self._known: dict[bytes, m.Message] = {CUT.encode(): m.CutCard()}
        for code, card in (codes or CARD_NAMES | STUDIO_CODES).items():
            self._known[code.encode()] = m.CutCard() if card == CUT else m.Read(card)
        self._longest = max(map(len, self._known))
        self._heads = {code[:at] for code in self._known for at in range(1, len(code))}
        self._tails = {code[at:] for code in self._known for at in range(1, len(code))}
        # With the codes `1` and `11` and no ending, two aces could be read as one jack.
        self._needs_endings = not self._heads.isdisjoint(self._known)
        self._damaged_at_pause = 0

    def pause(self, seconds: float) -> list[m.Frame]:
        found = super().pause(seconds)
        if not self._unfinished:
            self._damaged_at_pause = self.damaged
        return found

    def in_mid_message(self) -> bool:
        return self._line(self._unfinished) in self._heads

    def is_ended_by(self, piece: bytes, silent_seconds: float) -> bool:
        if self.in_mid_message():
            return super().is_ended_by(piece, silent_seconds)
        known = self._line(piece) in self._known and not self._needs_endings
        return silent_seconds >= (WHOLE_CODE_SECONDS if known else NO_CODE_SECONDS)

    def _line(self, piece: bytes) -> bytes:
        line = piece.strip(PADDING)
        return line.upper() if self._any_case else line

    def read(self, piece: bytes, offset: int) -> list[m.Frame]:
        line = self._line(piece)
        if not line:
            return []
        # Silence ends only a code that came alone: an Angel Eye's checksum can be `4C`.
        doubtful = self._needs_endings or self.damaged != self._damaged_at_pause
        if doubtful and not self.ending.search(piece) and _WORDS.search(line):
            self.damaged += 1
            return [m.Frame(m.Garbled(), piece, offset)]
        if message := self._known.get(line):
            self.frames += 1
            return [m.Frame(message, piece, offset)]
        self.damaged += 1
        noisy = _NOISE.search(line) is not None
        code = self._code_after_noise(line)
        # Other devices' frames end in ETX too, so there only an STX shows where a code begins.
        if code and not (piece.endswith(_LINE_ENDS) or line.endswith(b"\x02" + code)):
            code = None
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
