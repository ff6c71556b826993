"""Cards in the order drawn, dealt out into coups by the tableau."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from controller.game.cards import Card
from controller.game.tableau import HAND_OF, Hand, Slot, next_slot
from controller.rehearsal.recordings.items import (
    Burn,
    Cardless,
    Cut,
    Draw,
    Item,
    NewShoe,
    Row,
    Skipped,
    Stated,
)


class Coup(NamedTuple):
    place: str
    laid: Mapping[Slot, Card]
    winner: Stated | None = None  # as stated
    cut_at: int | None = None  # how many of its cards came before the cut card
    finished: bool = True  # false if the cards ran out


class Left(NamedTuple):
    """Cards behind the last coup that the cut card allows."""

    place: str
    cards: int


class Overlong(NamedTuple):
    """A run of cards too long to be one shoe."""

    place: str


Part = NewShoe | Burn | Coup | Cardless | Skipped | Left | Overlong


def _measured(items: Iterable[Item], decks: int) -> Iterator[Item | Overlong]:
    """Tell one shoe from several written end to end, in which a cut card ends nothing."""
    shoe: NewShoe | None = None
    waiting: list[Item] = []
    room = cuts = 0
    for item in items:
        if not isinstance(item, Draw | Burn | Cut):
            yield from [shoe, *waiting] if shoe and shoe.counted else ()
            shoe, waiting, cuts = item if isinstance(item, NewShoe) else None, [], 0
            if shoe and shoe.counted:
                room = decks * 52 - len(shoe.burnt)
            else:
                yield item
        elif shoe and shoe.counted:
            waiting.append(item)
            cuts += isinstance(item, Cut)
            if len(waiting) - cuts > room or cuts > 1:
                yield (shoe := shoe._replace(counted=False))
                yield Overlong(shoe.place)
                yield from (one for one in waiting if not isinstance(one, Cut))
        elif not (shoe and isinstance(item, Cut)):
            yield item
    yield from [shoe, *waiting] if shoe and shoe.counted else ()


def coups_of(items: Iterable[Item], decks: int = 8) -> Iterator[Part]:
    shoe = _Shoe()
    for item in _measured(items, decks):
        match item:
            case Burn() | Cardless() | Skipped() | Overlong():
                yield item
            case Draw():
                if coup := shoe.draw(item):
                    yield coup
            case Cut():
                shoe.cut()
            case Row(place, laid, winner):
                yield Coup(place, laid, winner)
            case NewShoe():
                yield from shoe.remains()
                shoe = _Shoe()
                yield item
    yield from shoe.remains()


class _Shoe:
    def __init__(self) -> None:
        self._coups_to_come: int | None = None
        self._left = Left("", 0)
        self._clear()

    def _clear(self) -> None:
        self._place = ""
        self._laid: dict[Slot, Card] = {}
        self._hands: dict[Hand, list[Card]] = {"player": [], "banker": []}
        self._next: Slot = "player_1"
        self._cut_at: int | None = None

    def cut(self) -> None:
        """Before a coup's first card, that coup is the last. During a coup, one more follows."""
        if self._coups_to_come is None:
            self._cut_at = len(self._laid)
            self._coups_to_come = 2 if self._laid else 1

    def draw(self, draw: Draw) -> Coup | None:
        if self._coups_to_come == 0:
            self._left = Left(self._left.place or draw.place, self._left.cards + 1)
            return None
        self._place = self._place or draw.place
        self._laid[self._next] = draw.card
        self._hands[HAND_OF[self._next]].append(draw.card)
        if slot := next_slot(self._hands["player"], self._hands["banker"]):
            self._next = slot
            return None
        coup = Coup(self._place, self._laid, cut_at=self._cut_at)
        self._clear()
        if self._coups_to_come is not None:
            self._coups_to_come -= 1
        return coup

    def remains(self) -> Iterator[Part]:
        if self._laid:
            yield Coup(self._place, self._laid, cut_at=self._cut_at, finished=False)
        if self._left.cards:
            yield self._left
