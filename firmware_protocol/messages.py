"""What scanners say, whatever their wire format.

A card is two characters, rank then suit (`TH`). `None` stands for a value that was withheld.
The journal stores these classes by name and field, so neither may be renamed.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Slot = Literal["player_1", "banker_1", "player_2", "banker_2", "player_3", "banker_3"]

# From a shoe that follows the game.


@dataclass(frozen=True)
class Started:
    """The shoe was switched on or reset."""


@dataclass(frozen=True)
class StandingBy:
    """The shoe is between coups."""


@dataclass(frozen=True)
class Drawn:
    slot: Slot
    card: str | None


@dataclass(frozen=True)
class Shown:
    slot: Slot
    card: str | None


@dataclass(frozen=True)
class Verdict:
    """The shoe's own result. A pair is `None` only where a recording cannot tell."""

    winner: Literal["player", "banker", "tie", "aborted"]
    player_pair: bool | None = False
    banker_pair: bool | None = False
    on_six: bool = False


@dataclass(frozen=True)
class BurnSet:
    """The card that sets the burn, and so begins a new shoe."""

    card: str | None


@dataclass(frozen=True)
class Burnt:
    card: str | None
    left: int | None = None


@dataclass(frozen=True)
class Erred:
    code: int
    halted: bool = False


@dataclass(frozen=True)
class Cleared:
    """Every standing error is over, whichever code this names."""

    code: int


@dataclass(frozen=True)
class ExtraDrawn:
    card: str | None


@dataclass(frozen=True)
class ExtraDiscarded:
    card: str | None


@dataclass(frozen=True)
class ExtraKept:
    """The extra card opens the next coup, and stands for that draw."""

    slot: Slot
    card: str | None


@dataclass(frozen=True)
class CutCard:
    """The cut card came out."""


@dataclass(frozen=True)
class Locked:
    locked: bool


@dataclass(frozen=True)
class SettingChanged:
    address: str
    value: str


@dataclass(frozen=True)
class Unknown:
    """A sound frame of a kind that this decoder does not know."""


@dataclass(frozen=True)
class Lost:
    """Every copy of `count` frames was missed; or, unseen, of a whole sequence cycle more."""

    count: int


# From a plain reader, which knows nothing of hands.


@dataclass(frozen=True)
class Read:
    card: str


@dataclass(frozen=True)
class Unreadable:
    """A card was drawn and could not be read."""


@dataclass(frozen=True)
class Garbled:
    """Part of a message arrived, so a card may have gone by."""


@dataclass(frozen=True)
class Alarm:
    text: str
    warning: bool = False


Message = (
    Started | StandingBy | Drawn | Shown | Verdict | BurnSet | Burnt | Erred | Cleared
    | ExtraDrawn | ExtraDiscarded | ExtraKept | CutCard | Locked | SettingChanged | Unknown | Lost
    | Read | Unreadable | Garbled | Alarm
)  # fmt: skip

ERROR_NAMES = {
    1: "cannot read",
    2: "overdraw",
    3: "button misused",
    4: "card pushed back at the exit",
    5: "card pushed back midway",
    6: "wrong card code for this shoe's setting",
    7: "draw timed out",
}


class Frame(NamedTuple):
    message: Message
    raw: bytes  # empty for `Lost`
    offset: int  # of its first byte, counted over all that the decoder was fed


class Decoder(Protocol):
    frames: int  # sound frames, repeats included
    damaged: int
    undecoded: int  # bytes fed since the last sound frame

    def feed(self, data: bytes) -> list[Frame]:
        """Take any split of the stream, and give what is new in it."""

    def pause(self, seconds: float) -> list[Frame]:
        """The line has been silent for this long. Give what that ends."""

    def in_mid_message(self) -> bool:
        """Whether the last bytes fed may be the start of a sound message."""

    def resume(self, last: bytes) -> None:
        """Drop any half-read frame, and go on as if `last` (if not empty) had just been read."""


class Encoder(Protocol):
    def encode(self, message: Message) -> list[bytes]:
        """Give each copy that the device would send: none if it has no such message."""
