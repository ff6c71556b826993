"""What recordings hold. Each item has its `place` in the file, in words: "line 5"."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from controller.game.cards import Card
from controller.game.tableau import Slot

if TYPE_CHECKING:
    from controller.journal.records import Record  # slow to load

Stated = Literal["player", "banker", "tie", "aborted"]

MOST_LINE = 16_000_000  # characters


class NewShoe(NamedTuple):
    """Rows that follow no `NewShoe` are unrelated coups."""

    place: str
    burnt: tuple[Card, ...] = ()
    counted: bool = True  # false if what follows may be several shoes


class Burn(NamedTuple):
    """One card burnt in mid-shoe."""

    place: str
    card: Card


class Draw(NamedTuple):
    place: str
    card: Card


class Cut(NamedTuple):
    place: str


class Row(NamedTuple):
    """A coup as someone wrote it down, right or wrong. `laid` is in the order of dealing."""

    place: str
    laid: Mapping[Slot, Card]
    winner: Stated | None = None


class Cardless(NamedTuple):
    """A coup whose cards were not written down."""

    place: str
    winner: Stated | None


class Skipped(NamedTuple):
    """A marker, a note or another kind of event, between coups."""

    place: str


class Wire(NamedTuple):
    """Bytes from a scanner. With no `place`, a frame is found by its offset."""

    place: str | None
    data: bytes
    seconds: float | None = None


class LinkChange(NamedTuple):
    place: str
    up: bool
    seconds: float


class Journalled(NamedTuple):
    place: str
    record: "Record"
    body: dict[str, Any]
    previous: bytes  # the hash that it is chained to


Item = NewShoe | Burn | Draw | Cut | Row | Cardless | Skipped | Wire | LinkChange | Journalled


class Unfit(Exception):
    """The file cannot be read on from `place`."""

    def __init__(self, place: str | None, cause: str) -> None:
        super().__init__(cause)
        self.place = place
