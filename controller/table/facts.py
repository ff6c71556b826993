"""What inputs cause. The table's state is a fold of these.

An `Event` is published whole, so none may hold a hidden value. A `LedgerLine` goes to the
operator's wallet system. A `Note` stays in the journal. Every release reads the facts in this
file, by name and field: add fields with defaults, and rename nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from controller.game.bets import Pays
from controller.game.cards import Card
from controller.game.tableau import Slot, Winner

Source = Literal["scanner", "camera", "dealer"]

Reason = Literal[
    "overdraw",
    "missing-card",
    "wrong-hand",
    "early-card",
    "first-card-missed",
    "unreadable-card",
    "double-read",
    "lost-frames",
    "no-verdict",
    "verdict-mismatch",
    "scanner-restarted",
    "scanner-error",
    "scanner-conflict",
    "camera-disagrees",
    "impossible-card",
    "too-few-cards",
    "blind",
    "unfinished-coup",
    "missed-coup",
    "result-disputed",
    "after-last-coup",
    "journal-tail-lost",
    "procedure-error",
]


class Fact:
    kind: ClassVar[Literal["event", "ledger", "note"]]
    type: ClassVar[str]
    mark: str  # its name in the table of phases: its type, unless it is `Marked`

    def __init_subclass__(cls, type: str = "") -> None:
        if type:
            cls.type = cls.mark = type
            FACTS[type] = cls


FACTS: dict[str, type[Fact]] = {}


class Event(Fact):
    kind = "event"


class LedgerLine(Fact):
    kind = "ledger"


class Note(Fact):
    kind = "note"


@dataclass(frozen=True)
class ShoeStarted(Event, type="shoe-started"):
    """A new shoe. The scoreboard starts empty."""

    decks: int | None
    burning: bool
    label: str = ""


@dataclass(frozen=True)
class ShoeEnded(Event, type="shoe-ended"):
    """The shoe's reconciliation. `left` is what should remain; it is too high unless `whole`,
    which says that the table followed the shoe from its shuffle. `chain` is the journal's head."""

    coups: int
    dealt: int
    burnt: int
    discarded: int
    left: int | None
    whole: bool
    chain: str


@dataclass(frozen=True)
class BettingOpened(Event, type="betting-opened"):
    """With no timer, `seconds` and `closes_at` are null and the first card closes betting."""

    seconds: float | None
    closes_at: str | None


@dataclass(frozen=True)
class BettingClosed(Event, type="betting-closed"):
    """No more bets. It precedes every coup's first card, even if betting never opened."""

    reason: str


@dataclass(frozen=True)
class CardDealt(Event, type="card"):
    """A card reached the table. `card` is null while its value is unknown or hidden."""

    slot: Slot
    card: Card | None
    source: Source


@dataclass(frozen=True)
class CardTurned(Event, type="card-turned"):
    """The value of a card on the table became known, or was put right."""

    slot: Slot
    card: Card
    source: Source


@dataclass(frozen=True)
class CardRemoved(Event, type="card-removed"):
    """A card was taken off the table before the result."""

    slot: Slot


@dataclass(frozen=True)
class CutCardOut(Event, type="cut-card"):
    """The cut card came out."""

    last_coup: int


@dataclass(frozen=True)
class Result(Event, type="result"):
    """How the coup ended. A pair is null only in the replay of bare point values."""

    player: tuple[Card, ...]
    banker: tuple[Card, ...]
    player_total: int
    banker_total: int
    winner: Winner
    player_pair: bool | None
    banker_pair: bool | None
    natural: bool


@dataclass(frozen=True)
class Void(Event, type="void"):
    """The coup has no result, and stakes go back."""

    reason: str


@dataclass(frozen=True)
class Correction(Event, type="correction"):
    """Replaces the result or void numbered `corrects`. If `void`, the hands are empty."""

    corrects: int | None
    revision: int
    reason: str
    void: bool
    player: tuple[Card, ...] = ()
    banker: tuple[Card, ...] = ()
    player_total: int | None = None
    banker_total: int | None = None
    winner: Winner | None = None
    player_pair: bool | None = None
    banker_pair: bool | None = None
    natural: bool | None = None


@dataclass(frozen=True)
class Irregularity(Event, type="irregularity"):
    """Something was off. If `held`, the coup gets no result until it is settled. `unsent` is
    used after a loss of data, for the coups that ended under numbers that cannot be sent."""

    reason: Reason
    detail: str
    held: bool = False
    slot: Slot | None = None
    unsent: tuple[Mapping[str, Any], ...] = ()


@dataclass(frozen=True)
class SlipAccepted(LedgerLine, type="slip"):
    """Replaces the seat's slip for this coup; empty `bets` cancel it."""

    terminal: str
    id: str | int
    seat: int
    bets: Mapping[str, int]
    pays: Mapping[str, Pays]
    rounding: Literal["down", "nearest", "up"]
    reference: str | None = None


@dataclass(frozen=True)
class Settlement(LedgerLine, type="settlement"):
    """What a slip returns, stake included. A higher `revision` replaces a lower."""

    terminal: str
    seat: int
    revision: int
    bets: Mapping[str, int]
    returned: Mapping[str, int]
    cause: Literal["result", "void", "returned", "correction"]
    reference: str | None = None


@dataclass(frozen=True)
class Reading(Note, type="reading"):
    """One witness's word on one place. A `draw` is the card leaving the shoe, a `show` is a
    scanner's later word on its value, and `down` and `up` are how it lies."""

    slot: Slot
    source: Source
    how: Literal["draw", "show", "down", "up", "key"]
    card: Card | None
    guesses: tuple[Card, ...] = ()
    unasked: bool = False  # it was keyed while a device should have reported it


@dataclass(frozen=True)
class CardBurnt(Note, type="burnt"):
    card: Card | None
    left: int | None


@dataclass(frozen=True)
class Pictured(Note, type="picture"):
    picture: str
    sha256: str | None = None
    round: str = ""


@dataclass(frozen=True)
class HandedOver(Note, type="handover"):
    dealer: str


@dataclass(frozen=True)
class SlipRefused(Note, type="refused"):
    terminal: str
    id: str | int
    reason: Literal["closed", "limit", "both-sides", "unknown-bet"]


@dataclass(frozen=True)
class Declined(Note, type="declined"):
    """A person's action did nothing."""

    reason: Literal["stale", "not-offered", "supervisor", "invalid"]
    detail: str
