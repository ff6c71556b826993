"""The Angel Eye II-EX, a shoe that follows the game: `05 SEQ TYPE DATA… 03 C1 C2`, sent thrice."""

import re
from collections import deque
from collections.abc import Mapping
from functools import lru_cache, reduce
from operator import xor
from typing import Literal, NamedTuple, TypeVar

from firmware_protocol import messages as m
from firmware_protocol.names import RANKS
from firmware_protocol.stream import StreamDecoder

STX, ETX, ENQ = 0x02, 0x03, 0x05
ACK, NAK = 0x06, 0x15
BAD_CHECKSUM, BUSY = 0x02, 0x21  # codes that follow a NAK
COPIES = 3
CYCLE = 9  # SEQ runs from 1 to this
NO_COPY_SECONDS = 10.0  # after this much silence, an equal frame is a new one, a cycle later

_FRAME = re.compile(rb"\x05[0-9][A-Za-z][^\x03\x05]{0,16}\x03[0-9A-F]{2}")
_UNFINISHED = re.compile(rb"\x05([0-9]([A-Za-z][^\x03\x05]{0,16}(\x03[0-9A-F]?)?)?)?|\x15")
_REPLY = re.compile(rb"\x06|\x15[^\x05]?")  # to a command: ACK, or NAK and a code
_COMMAND = re.compile(rb"\x02OP[A-Z]{2}[0-9]{2}\x03[0-9A-F]{2}")
_MOST_ANSWERS = 8

_TOP_BIT = 0x80
_HALTED = 0x40
_BURN_SET, _BURNT_COUNTED, _BURNT = 0xC0, 0xD0, 0xA0
_OUTSIDE_THE_GAME = 0xA0
_ON_SIX = 5

_SLOTS: Mapping[int, m.Slot] = {
    0x81: "player_1", 0x82: "player_2", 0x83: "player_3",
    0x91: "banker_1", 0x92: "banker_2", 0x93: "banker_3",
}  # fmt: skip
_CARDS: Mapping[int, str | None] = {_TOP_BIT: None} | {
    _TOP_BIT | suit_code << 4 | rank_code: rank + suit
    for suit_code, suit in enumerate("DCSH", 1)
    for rank_code, rank in enumerate(RANKS, 1)
}
_WINNERS: Mapping[int, Literal["player", "banker", "tie", "aborted"]] = {
    1: "player", 2: "tie", _ON_SIX: "banker", 4: "banker", 7: "aborted",
}  # fmt: skip

_Meaning = TypeVar("_Meaning")


def _codes(meanings: Mapping[int, _Meaning]) -> dict[_Meaning, int]:
    return {meaning: code for code, meaning in meanings.items()}


_SLOT_CODES, _CARD_CODES, _WINNER_CODES = _codes(_SLOTS), _codes(_CARDS), _codes(_WINNERS)


def _checksum(data: bytes) -> bytes:
    return b"%02X" % reduce(xor, data)


def _card_message(kind: str, place: int, card: str | None) -> m.Message | None:
    if kind == "d":
        return m.ExtraDrawn(card)
    if kind == "i":
        return m.ExtraDiscarded(card)
    if slot := _SLOTS.get(place):
        if kind == "R":
            return m.ExtraKept(slot, card)
        return m.Drawn(slot, card) if kind == "D" else m.Shown(slot, card)
    if place != _BURN_SET and place & 0xF0 not in (_BURNT_COUNTED, _BURNT):
        return None
    if kind != "D":
        return m.Unknown()
    if place == _BURN_SET:
        return m.BurnSet(card)
    return m.Burnt(card, place & 0x0F if place & 0xF0 == _BURNT_COUNTED else None)


def _message(kind: str, data: bytes) -> m.Message | None:
    """`None` for data that cannot be: an XOR lets two matching errors through."""
    match kind, *data:
        case "L", flag:
            return m.Locked(bool(int(flag) & 1))
        case "M", *_ if len(data) == 6 and data.isascii():
            return m.SettingChanged(data[:2].decode(), data[2:].decode())
        case _ if any(byte < _TOP_BIT for byte in data):
            return None
        case ["S"]:
            return m.Started()
        case ["P"]:
            return m.StandingBy()
        case ["C"]:
            return m.CutCard()
        case "D" | "I" | "R" | "d" | "i", int(place), int(card) if card in _CARDS:
            return _card_message(kind, place, _CARDS[card])
        case "G", int(bits) if (code := bits >> 4 & 7) in _WINNERS:
            return m.Verdict(_WINNERS[code], bool(bits & 1), bool(bits & 2), code == _ON_SIX)
        case "E", int(bits):
            return m.Erred(bits & 0x3F, bool(bits & _HALTED))
        case "e", int(bits):
            return m.Cleared(bits & 0x3F)
    return None if kind in "LMSPCDIRdiGEe" else m.Unknown()


@lru_cache(maxsize=16384)  # a shoe has some 7,000 different frames to send
def _parse(frame: bytes) -> m.Message | None:
    if frame[-2:] != _checksum(frame[1:-2]) or (frame[1:2] == b"0" and frame[2:3] != b"S"):
        return None
    return _message(chr(frame[2]), frame[3:-3])


class Answer(NamedTuple):
    """The shoe's answer to a command. It does not say to which."""

    accepted: bool
    code: int | None = None  # why not

    def encode(self) -> bytes:
        if self.accepted:
            return bytes([ACK])
        return bytes([NAK] if self.code is None else [NAK, self.code])


class Decoder(StreamDecoder):
    def __init__(self) -> None:
        super().__init__()
        self.answers: deque[Answer] = deque(maxlen=_MOST_ANSWERS)  # for the caller to take
        self._last = b""
        self._copies_due = False
        self._in_damage = False

    def feed(self, data: bytes) -> list[m.Frame]:
        stream, start = self._joined(data)
        found: list[m.Frame] = []
        at, end = 0, len(stream)
        while at < end:
            if self._copies_due and stream.startswith(self._last, at):
                raw = self._last
            elif (match := _FRAME.match(stream, at)) and (message := _parse(raw := match[0])):
                if lost := self._lost_before(raw):
                    found.append(m.Frame(m.Lost(lost), b"", start + at))
                found.append(m.Frame(message, raw, start + at))
                self._last, self._copies_due = raw, True
            elif _UNFINISHED.fullmatch(stream, at):
                break
            else:
                at = self._skip(stream, at)
                continue
            copies = COPIES if stream.startswith(raw * COPIES, at) else 1
            at += len(raw) * copies
            self.frames += copies
            self.undecoded = end - at
            self._in_damage = False
        self._unfinished = stream[at:]
        return found

    def pause(self, seconds: float) -> list[m.Frame]:
        self._in_damage = False  # or an answer that follows some noise would pass for more of it
        self._copies_due &= seconds < NO_COPY_SECONDS
        return []

    def in_mid_message(self) -> bool:
        return bool(self._unfinished)

    def resume(self, last: bytes) -> None:
        super().resume(last)
        self._in_damage = False
        if _FRAME.fullmatch(last):
            self._last, self._copies_due = last, True

    def _lost_before(self, frame: bytes) -> int:
        if not self._last or frame[2:3] == b"S":
            return 0
        return (frame[1] - self._last[1] - 1) % CYCLE

    def _skip(self, stream: bytes, at: int) -> int:
        """Pass over what is no frame. Each broken frame, or run of garbage, counts once."""
        if not self._in_damage and (reply := _REPLY.match(stream, at)):
            self.undecoded -= len(reply[0])
            self.answers.append(Answer(reply[0][0] == ACK, *reply[0][1:]))
            return reply.end()
        if stream[at] == ENQ or not self._in_damage:
            self.damaged += 1
        self._in_damage = True
        following = stream.find(ENQ, at + 1)
        return following if following >= 0 else len(stream)


@lru_cache(maxsize=2048)
def _body(message: m.Message) -> bytes:
    """TYPE and DATA; empty if the shoe has no such message."""
    match message:
        case m.Drawn(slot, card):
            return b"D%c%c" % (_SLOT_CODES[slot], _CARD_CODES[card])
        case m.Shown(slot, card):
            return b"I%c%c" % (_SLOT_CODES[slot], _CARD_CODES[card])
        case m.Verdict(winner, player_pair, banker_pair, on_six):
            code = _ON_SIX if on_six else _WINNER_CODES[winner]
            return b"G%c" % (_TOP_BIT | code << 4 | bool(banker_pair) << 1 | bool(player_pair))
        case m.Started():
            return b"S"
        case m.StandingBy():
            return b"P"
        case m.CutCard():
            return b"C"
        case m.BurnSet(card):
            return b"D%c%c" % (_BURN_SET, _CARD_CODES[card])
        case m.Burnt(card, left):
            place = _BURNT if left is None or left > 0x0F else _BURNT_COUNTED | left
            return b"D%c%c" % (place, _CARD_CODES[card])
        case m.Erred(code, halted):
            return b"E%c" % (_TOP_BIT | halted * _HALTED | code)
        case m.Cleared(code):
            return b"e%c" % (_TOP_BIT | code)
        case m.ExtraDrawn(card):
            return b"d%c%c" % (_OUTSIDE_THE_GAME, _CARD_CODES[card])
        case m.ExtraDiscarded(card):
            return b"i%c%c" % (_SLOT_CODES["player_1"], _CARD_CODES[card])
        case m.ExtraKept(slot, card):
            return b"R%c%c" % (_SLOT_CODES[slot], _CARD_CODES[card])
        case m.Locked(locked):
            return b"L%c" % (_TOP_BIT | locked)
        case m.SettingChanged(address, value):
            return f"M{address}{value}".encode()
    return b""


@lru_cache(maxsize=16384)
def _frame(seq: int, body: bytes) -> bytes:
    checked = b"%d%b%c" % (seq, body, ETX)
    return b"%c%b%b" % (ENQ, checked, _checksum(checked))


class Encoder:
    """`Lost` sends nothing, and uses up its sequence numbers."""

    def __init__(self) -> None:
        self._seq = 0

    def encode(self, message: m.Message) -> list[bytes]:
        body = _body(message)
        if not body:
            if isinstance(message, m.Lost):
                self._seq = (self._seq + message.count - 1) % CYCLE + 1
            return []
        self._seq = 0 if body == b"S" else self._seq % CYCLE + 1
        return [_frame(self._seq, body)] * COPIES


def _command(text: str) -> bytes:
    checked = b"%cOP%b%c" % (STX, text.encode(), ETX)
    return checked + _checksum(checked)


def lock() -> bytes:
    return _command("LK02")


def unlock() -> bytes:
    return _command("LK01")


def clear_error(code: int) -> bytes:
    return _command(f"EC{code:02d}")


def with_checksum(command: bytes, *, over_stx: bool) -> bytes:
    """Sources disagree on whether a command's checksum covers its STX."""
    return command[:-2] + _checksum(command[0 if over_stx else 1 : -2])


def commands_in(data: bytes) -> tuple[list[bytes], bytes]:
    """For a stand-in shoe: the whole commands, and the bytes that may begin another."""
    found = list(_COMMAND.finditer(data))
    rest = data[found[-1].end() :] if found else data
    return [match[0] for match in found], rest[-len(lock()) :]
