"""What the table knows. It holds hidden values, so only `view` may show any of it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeVar

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.table.facts import (
    Extra,
    Flag,
    Irregularity,
    Reason,
    Result,
    Sight,
    SlipAccepted,
    Source,
    Void,
)
from controller.table.rules import HouseRules
from firmware_protocol.messages import Verdict

NOTHING: Mapping[Any, Any] = MappingProxyType({})


class Dealt(NamedTuple):
    """One card on the table, as each witness has it."""

    scanner: Card | None = None
    camera: Card | None = None
    keyed: Card | None = None
    drawn: bool = False  # the scanner reported its draw
    shown: bool = False  # the shoe reported its value apart from its draw
    sighted: Literal["down", "up"] | None = None
    guesses: tuple[Card, ...] = ()
    turned: bool = False
    announced: bool = False
    public: Card | None = None

    @property
    def value(self) -> Card | None:
        return self.keyed or self.scanner or self.camera

    @property
    def source(self) -> Source:
        if self.keyed:
            return "dealer"
        return "scanner" if self.scanner or not (self.camera or self.missed) else "camera"

    @property
    def missed(self) -> bool:
        """The camera saw it, and the scanner did not."""
        return self.sighted is not None and not (self.drawn or self.shown)

    @property
    def disputed(self) -> bool:
        return bool(self.scanner and self.camera and self.scanner != self.camera and not self.keyed)


class Coup(NamedTuple):
    number: int = 1
    round: str = ""
    betting: Literal["due", "open", "closed"] = "due"
    closed_by: str = ""
    closes_at: str | None = None
    committed: bool = False  # a card has been out, or slips went back, so betting is over for good
    cards: Mapping[Slot, Dealt] = NOTHING  # in the order that they came
    queued: tuple[Card | None, ...] = ()
    heard_ms: int | None = None  # when the scanner last spoke of this coup
    lost_before: int = 0  # frames lost before it first did
    lost: int = 0
    burst_broken: bool = False  # some were lost once the shoe had begun to show values
    erred: bool = False
    link_lost: bool = False
    final: bool = False  # the shoe is done with it
    verdict: Verdict | None = None
    reported: frozenset[tuple[Reason, Slot | None]] = frozenset()
    doubts: tuple[Irregularity, ...] = ()  # only a person can lift these
    edited: bool = False
    waited: bool = False
    swept: bool = False
    picture: str | None = None
    ending: Result | Void | None = None


class Shoe(NamedTuple):
    number: int = 0
    whole: bool = False
    burning: bool = False
    burn_left: int | None = None
    seen: Mapping[Card, int] = NOTHING
    dealt: int = 0
    burnt: int = 0
    discarded: int = 0
    last_coup: int | None = None
    ended: bool = False
    suspect: bool = False
    outcomes: tuple[tuple[int, Result], ...] = ()

    @property
    def used(self) -> int:
        return self.dealt + self.burnt + self.discarded


class Slips(NamedTuple):
    terminals: Mapping[str, Mapping[int, SlipAccepted]] = NOTHING
    stakes: Mapping[str, int] = NOTHING


class Timer(NamedTuple):
    name: Literal["betting", "result", "camera"]
    due_ms: int


class State(NamedTuple):
    rules: HouseRules = HouseRules()
    next_rules: HouseRules | None = None
    procedure: int = 1
    table: str = ""
    run: str = ""
    seq: int = 0
    ledger: int = 0
    version: int = 0  # rises with all that a dealer can see change; starts again each shoe
    shoe: Shoe = Shoe()
    coup: Coup = Coup()
    last: Coup | None = None
    slips: Slips = Slips()
    timer: Timer | None = None
    sight: Sight = Sight()
    errors: tuple[int, ...] = ()
    extras: tuple[Extra, ...] = ()
    kept: Extra | None = None
    trailing: bool = False  # the shoe is still in the last coup, which ended without its verdict
    swipe: tuple[Card, int] | None = None
    repeat_ms: int | None = None  # when a read was last set aside as a repeat
    bunched_ms: int | None = None  # when two cards last came faster than any hand draws
    woke_ms: int | None = None  # bytes that waited for the table all arrive together, just after
    dealer: str = ""
    paused: bool = False
    flags: tuple[Flag, ...] = ()

    @property
    def has_dealt(self) -> bool:
        return bool(self.shoe.number > 1 or self.shoe.used or self.coup.cards)

    @property
    def showing_result(self) -> bool:
        return self.timer is not None and self.timer.name == "result"

    @property
    def coup_on_show(self) -> Coup:
        return self.last if self.last and self.showing_result else self.coup

    @property
    def dealing_a_void_coup(self) -> bool:
        """The shoe does not know that the last coup was voided."""
        return self.trailing and self.last is not None and isinstance(self.last.ending, Void)

    @property
    def concealing(self) -> bool:
        """Some card is still face down, and a reader that is out of step may have it anywhere."""
        coup = self.coup
        turned = all(dealt.turned for dealt in coup.cards.values()) and not coup.queued
        return self.rules.reveal == "hands" and not turned

    @property
    def watching(self) -> bool:
        """The camera would see a card land."""
        return self.sight.camera_ok and not self.sight.felt_stale


_Part = TypeVar("_Part", Dealt, Coup, State)
_PLACES = {
    part: {name: at for at, name in enumerate(part._fields)} for part in (Dealt, Coup, State)
}


def changed(part: _Part, **changes: object) -> _Part:
    """`_replace` in half the time, for the folds that every card goes through."""
    values: list[object] = [*part]
    places = _PLACES[type(part)]
    for name in changes:
        values[places[name]] = changes[name]
    return tuple.__new__(type(part), values)
