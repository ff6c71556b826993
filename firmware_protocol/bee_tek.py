"""The Bee-Tek shoe, a plain reader: ` [Game]<Card:4S> `, with no checksum and no repeats."""

import re

from firmware_protocol import messages as m
from firmware_protocol.names import CARD_NAMES
from firmware_protocol.plain import PlainDecoder

_MESSAGE = re.compile(
    rb"""(?P<tag> \[ [A-Za-z ]{1,40} \] )?
    < (?: Card: (?P<card> (?i: (?:10|[2-9ATJQK]) [SHDC] ) )
        | (?P<unreadable> Game )
        | Alarm: (?P<alarm> [^<>\[\]\x00-\x1f\x7f-\xff]{0,160} )
        | (?P<warning> W0x[0-9A-Fa-f]{1,4} )
    ) > \Z""",
    re.VERBOSE,
)
_BEGINNING = re.compile(rb"(?:\[[A-Za-z ]{0,40}\]?|<[ -;=?-~]{0,170})\Z")
# What tells the remains of a message from line noise.
_PART_OF_BODY = re.compile(rb"\]<|<Ca|<Ga|rd:|me>|(?:10|[2-9ATJQK])[SHDC]>")
_PART_OF_TAG = re.compile(rb"\[Ga|\[Ma|me\]|ds\]|Burn|(?:^|\s)\[[GM]?\s")


class Decoder(PlainDecoder):
    # A card that lost its `>` is reported at once, and not only when the next one is drawn.
    ending = re.compile(rb">|<Card:[^\s<>]{0,4}\s")

    def in_mid_message(self) -> bool:
        return _BEGINNING.search(self._unfinished) is not None

    def read(self, piece: bytes, offset: int) -> list[m.Frame]:
        match = _MESSAGE.search(piece)
        before = piece[: match.start()] if match else piece
        found = []
        if before.strip():
            self.damaged += 1
            # The remains of a tag may be this message's own, and then nothing else went by.
            own_tag = match is not None and match["tag"] is None
            if _PART_OF_BODY.search(before) or (not own_tag and _PART_OF_TAG.search(before)):
                found.append(m.Frame(m.Garbled(), before, offset))
        if match:
            self.frames += 1
            found.append(m.Frame(_message(match), match[0], offset + match.start()))
        return found


def _message(match: re.Match[bytes]) -> m.Message:
    if match["card"]:
        return m.Read(CARD_NAMES[match["card"].decode().upper()])
    if match["unreadable"]:
        return m.Unreadable()
    if match["warning"]:
        return m.Alarm(match["warning"].decode(), warning=True)
    return m.Alarm(match["alarm"].decode())


class Encoder:
    def encode(self, message: m.Message) -> list[bytes]:
        match message:
            case m.Read(card):
                text = f"[Game]<Card:{card}>"
            case m.Unreadable():
                text = "[Game]<Game>"
            case m.Alarm(alarm, warning):
                text = f"<{alarm}>" if warning else f"[GameAlarm]<Alarm:{alarm}>"
            case _:
                return []
        return [f" {text} ".encode()]
