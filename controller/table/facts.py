"""What inputs cause. The table's state is a fold of these.

An `Event` is published whole, so none may hold a hidden value. A `LedgerLine` goes to the
operator's wallet system. A `Note` stays in the journal. All are stored by name and field: add
fields with defaults, and rename nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from controller.game.bets import Pays
from controller.game.cards import Card
from controller.game.tableau import Slot, Winner
from controller.table.rules import HouseRules
from firmware_protocol.messages import Verdict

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
]


class Fact:
    kind: ClassVar[Literal["event", "ledger", "note"]]
    type: ClassVar[str]

    def __init_subclass__(cls, type: str = "") -> None:
        if type:
            cls.type = type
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
    used after a lost journal tail, for the coups that ended under numbers that cannot be sent."""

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
class Sight:
    """Whether the table can see, and can write down what it sees."""

    link_up: bool = False
    camera_ok: bool = False
    disk_ok: bool = True
    studio_ok: bool = True
    felt_stale: bool = True  # the camera has yet to see the last coup's cards cleared
    blind_since_ms: int | None = None
    last_blind_ms: tuple[int, int] | None = None  # when the last blind spell began and ended


@dataclass(frozen=True)
class Flag:
    """A finished coup that a supervisor should look at."""

    shoe: int
    coup: int
    reason: Reason


@dataclass(frozen=True)
class Carried(Note, type="carried"):
    """All that passes from one shoe to the next, so that a restart folds one shoe only."""

    rules: HouseRules
    seq: int
    ledger: int
    shoe: int
    whole: bool
    sight: Sight
    dealer: str
    paused: bool
    flags: tuple[Flag, ...]
    procedure: int = 1
    table: str = ""
    run: str = ""


@dataclass(frozen=True)
class Configured(Note, type="configured"):
    rules: HouseRules
    procedure: int = 1
    table: str = ""
    run: str = ""


@dataclass(frozen=True)
class RulesQueued(Note, type="rules-queued"):
    rules: HouseRules


@dataclass(frozen=True)
class SightChanged(Note, type="sight"):
    sight: Sight


@dataclass(frozen=True)
class Reading(Note, type="reading"):
    """One witness's word on one place. A `draw` is the card leaving the shoe, a `show` is a
    shoe's later word on its value, and `down` and `up` are how it lies."""

    slot: Slot
    source: Source
    how: Literal["draw", "show", "down", "up", "key"]
    card: Card | None
    guesses: tuple[Card, ...] = ()


@dataclass(frozen=True)
class HandTurned(Note, type="turned"):
    slots: tuple[Slot, ...]


@dataclass(frozen=True)
class Swiped(Note, type="swiped"):
    card: Card


@dataclass(frozen=True)
class Queued(Note, type="queued"):
    """The cards out of the shoe that cannot be placed until earlier values are known."""

    cards: tuple[Card | None, ...]


@dataclass(frozen=True)
class CardBurnt(Note, type="burnt"):
    card: Card | None
    left: int | None


@dataclass(frozen=True)
class BurnEnded(Note, type="burn-ended"):
    pass


@dataclass(frozen=True)
class Extra:
    card: Card | None
    seen: bool


@dataclass(frozen=True)
class ExtraOut(Note, type="extra"):
    extra: Extra


@dataclass(frozen=True)
class ExtraSettled(Note, type="extra-settled"):
    """The fate of the earliest extra card."""

    fate: Literal["discarded", "kept", "dealt"]
    card: Card | None = None


@dataclass(frozen=True)
class FramesLost(Note, type="frames-lost"):
    count: int


@dataclass(frozen=True)
class ShoeFinished(Note, type="verdict"):
    """The shoe is done with the coup. `verdict` is `None` if that frame never came."""

    verdict: Verdict | None


@dataclass(frozen=True)
class ErrorsStanding(Note, type="errors"):
    codes: tuple[int, ...]


@dataclass(frozen=True)
class Pictured(Note, type="picture"):
    picture: str
    sha256: str | None = None


@dataclass(frozen=True)
class Marked(Note, type="marked"):
    """A step of procedure with nothing more to say than that it happened."""

    mark: Literal[
        "awaiting-camera",
        "timer-over",
        "swept",
        "unswept",
        "in-step",
        "edited",
        "checked",
        "paused",
        "resumed",
        "shoe-cleared",
        "acknowledged",
        "slips-returned",
        "kept-discarded",
        "stalled",
        "vouched",
    ]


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
