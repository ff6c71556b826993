"""The notes that only the procedure reads. They may change with its version."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.table.doubts import CAUSES, Cause
from controller.table.facts import Note, Reason
from controller.table.rules import HouseRules
from firmware_protocol.messages import Verdict


class Gap(NamedTuple):
    """A time in which a card could have gone by unseen, or been stamped late."""

    since_ms: int
    until_ms: int | None  # `None` while it lasts


@dataclass(frozen=True)
class Sight(Note, type="sight"):
    """Whether the table can see, and can write down what it sees."""

    link: str = "down"  # "up", or what is wrong
    camera_ok: bool = False
    # "stale": it has cards of no coup in play. "owed": a result came while it was empty.
    felt: Literal["clear", "occupied", "stale", "owed"] = "stale"
    gap: Gap | None = None  # the latest
    disk_ok: bool = True
    studio_ok: bool = True

    @property
    def link_up(self) -> bool:
        return self.link == "up"

    @property
    def blind(self) -> bool:
        return self.gap is not None and self.gap.until_ms is None


@dataclass(frozen=True)
class Tracking(Note, type="tracking"):
    """Where the scanner stands. Only `errors` outlasts a coup."""

    errors: tuple[int, ...] = ()
    adrift: bool = False  # it may have missed cards, and has reported none since
    # It is still in the last coup, whose result it can check, or is in one that is no coup of ours.
    behind: Literal["checking", "astray"] | None = None
    lost_before: int = 0  # frames lost before its first word on this coup
    lost: int = 0
    borrowed: tuple[Slot, ...] = ()  # places filled by draws that it takes for the next coup's


@dataclass(frozen=True)
class Swipe(Note, type="swipe"):
    """A plain reader's latest read."""

    card: Card
    at_ms: int
    oddity: Literal["repeated", "bunched"] | None


@dataclass(frozen=True)
class Doubt(Note, type="doubt"):
    name: str
    slot: Slot | None = None
    detail: str = ""

    @property
    def cause(self) -> Cause:
        return CAUSES[self.name]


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
class NewRules(Note, type="new-rules"):
    rules: HouseRules
    at_once: bool  # otherwise from the next coup


@dataclass(frozen=True)
class HandTurned(Note, type="turned"):
    slots: tuple[Slot, ...]


@dataclass(frozen=True)
class Queued(Note, type="queued"):
    """The cards out of the shoe that cannot be placed until earlier values are known."""

    cards: tuple[Card | None, ...]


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
class Finished(Note, type="verdict"):
    """The scanner is done with the coup. `verdict` is `None` if that frame never came."""

    verdict: Verdict | None


@dataclass(frozen=True)
class Marked(Note, type="marked"):
    """A step of procedure with nothing more to say than that it happened."""

    mark: Literal[
        "awaiting-camera", "timer-over", "held", "released", "checked", "vouched", "paused",
        "resumed", "shoe-cleared", "acknowledged", "slips-returned", "kept-discarded", "unburnt",
        "uncut",
    ] = field()  # fmt: skip
