"""What the table knows. It holds hidden values, so only `view` may show any of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.table.doubts import Cause
from controller.table.facts import Note, Result, SlipAccepted, Void
from controller.table.notes import Doubt, Extra, Finished, Flag, Sight, Swipe, Tracking
from controller.table.phases import Phase
from controller.table.places import Place
from controller.table.rules import PROCEDURE, HouseRules


class Coup(NamedTuple):
    number: int = 1
    round: str = ""
    took_bets: bool = False  # betting opened, and the slips have not gone back
    closed_by: str = ""  # why betting closed
    cards: Mapping[Slot, Place] = {}  # in the order that they came
    queued: tuple[Card | None, ...] = ()
    heard_ms: int | None = None  # when the scanner last spoke of it
    seen_ms: int = 0  # when the camera last did
    finished: Finished | None = None
    doubts: tuple[Doubt, ...] = ()  # all that were raised, and that nobody has cleared
    waited: bool = False  # for the camera or the verdict, and in vain
    picture: str | None = None
    ending: Result | Void | None = None

    def raised(self, cause: Cause, slot: Slot | None = None) -> bool:
        return any((doubt.name, doubt.slot) == (cause.name, slot) for doubt in self.doubts)


class Shoe(NamedTuple):
    number: int = 0
    whole: bool = False
    burnt: tuple[Card | None, ...] = ()
    burn_left: int | None = None
    seen: Mapping[Card, int] = {}
    dealt: int = 0
    discarded: int = 0
    last_coup: int | None = None
    ended: bool = False
    suspect: bool = False
    outcomes: tuple[tuple[int, Result], ...] = ()

    @property
    def used(self) -> int:
        return self.dealt + len(self.burnt) + self.discarded


class Slips(NamedTuple):
    terminals: Mapping[str, Mapping[int, SlipAccepted]] = {}
    stakes: Mapping[str, int] = {}


class Timer(NamedTuple):
    """Ends the betting, the wait for the camera, or the pause after a result."""

    due_ms: int
    closes_at: str | None = None


class State(NamedTuple):
    rules: HouseRules = HouseRules()
    next_rules: HouseRules | None = None
    procedure: int = PROCEDURE
    table: str = ""
    run: str = ""
    seq: int = 0
    ledger: int = 0
    version: int = 0  # rises with all that may change what a person means to do
    phase: Phase = "waiting"
    timer: Timer | None = None
    shoe: Shoe = Shoe()
    coup: Coup = Coup()
    last: Coup | None = None
    slips: Slips = Slips()
    extras: tuple[Extra, ...] = ()
    kept: Extra | None = None
    sight: Sight = Sight()
    scanner: Tracking = Tracking()
    swipe: Swipe | None = None
    dealer: str = ""
    paused: bool = False
    flags: tuple[Flag, ...] = ()

    @property
    def has_dealt(self) -> bool:
        return bool(self.shoe.number > 1 or self.shoe.used or self.coup.cards)

    @property
    def begun(self) -> bool:
        """A card has been out, so betting is over for good."""
        return self.phase in ("dealing", "held")

    @property
    def coup_on_show(self) -> Coup:
        return self.last if self.last and self.phase == "result" else self.coup

    @property
    def concealing(self) -> bool:
        """Some card is still face down, and a reader that is out of step may have it anywhere."""
        coup = self.coup
        turned = all(place.turned for place in coup.cards.values()) and not coup.queued
        return self.rules.reveal == "hands" and not turned

    @property
    def listening(self) -> bool:
        """The scanner would report the next card, in its place."""
        return self.sight.link_up and not self.scanner.adrift

    @property
    def lost_in_betting(self) -> bool:
        """Frames went missing while slips were taken, so one may have been the first card's."""
        return self.coup.closed_by == "lost-frames" and self.scanner.lost_before > 0

    @property
    def watching(self) -> bool:
        """The camera would see a card land."""
        return self.sight.camera_ok and self.sight.felt != "stale"

    @property
    def lifted(self) -> bool:
        """The coup's cards have left the felt, as they do for a squeeze, and may come back."""
        return self.sight.felt == "clear" and any(place.face for place in self.coup.cards.values())


@dataclass(frozen=True)
class Checkpoint(Note, type="checkpoint"):
    """The state in which this procedure took over a shoe that another had begun."""

    state: State


_Part = TypeVar("_Part", Place, Coup, Shoe, State)
_PLACES = {
    part: {name: at for at, name in enumerate(part._fields)} for part in (Place, Coup, Shoe, State)
}


def changed(part: _Part, **changes: object) -> _Part:
    """`_replace` in half the time, for the folds that every card goes through."""
    values: list[object] = [*part]
    places = _PLACES[type(part)]
    for name in changes:
        values[places[name]] = changes[name]
    return tuple.__new__(type(part), values)
