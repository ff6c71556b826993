"""Everything that can happen to the table.

The journal stores these by name and field: add fields with defaults, and rename nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from controller.game.cards import Card
from controller.game.felt import Felt
from controller.game.tableau import Slot
from controller.table.facts import SlipAccepted
from controller.table.rules import PROCEDURE, HouseRules
from firmware_protocol.messages import Message


class Moment(NamedTuple):
    """When an input arrived. The wall clock only labels; the steady clock times."""

    wall_ms: int
    steady_ms: int


@dataclass(frozen=True)
class Booted:
    """The daemon started, `blind_ms` after it last watched the table, if that is known.

    The table has no witness until `LinkChanged` or `CameraChanged` says so.
    """

    rules: HouseRules
    blind_ms: int | None = None
    settings: Mapping[str, Any] | None = None  # for the audit trail alone
    release: str | None = None
    commit: str | None = None
    procedure: int = PROCEDURE  # the first release stored none
    table: str = ""
    run: str = ""  # random, and new at each start
    late: bool = False  # this is a spare, and the last holder may have dealt on for some time


@dataclass(frozen=True)
class Reconfigured:
    """The settings were read again. They apply from the next coup."""

    rules: HouseRules
    settings: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Stopping:
    pass


@dataclass(frozen=True)
class Stalled:
    """The daemon did not run for a while, so what arrives next may be older than it seems."""

    since_ms: int | None = None  # by the steady clock


@dataclass(frozen=True)
class Tick:
    """Nothing happened, but a timer may have run out."""


@dataclass(frozen=True)
class Scanned:
    message: Message
    raw: str = ""  # the frame, in hex


@dataclass(frozen=True)
class LinkChanged:
    up: bool
    why: str = ""  # the scanner's status in health, such as "undecodable"


@dataclass(frozen=True)
class CameraChanged:
    ok: bool


@dataclass(frozen=True)
class DiskChanged:
    ok: bool


@dataclass(frozen=True)
class StudioChanged:
    """Whether the studio's database has the journal. While it does not, no bets are taken."""

    ok: bool


@dataclass(frozen=True)
class TailLost:
    """Numbers as high as these were once used, by records that the journal no longer has.

    Records after `sound_record` may clash with them, and are never sent. `unsent` holds the
    results, voids and corrections among those.
    """

    seq: int
    ledger: int
    shoe: int
    sound_record: int
    unsent: tuple[Mapping[str, Any], ...] = ()


@dataclass(frozen=True)
class Bet:
    terminal: str
    id: str | int
    shoe: int
    coup: int
    seat: int
    bets: Mapping[str, int]
    reference: str | None = None


ActionName = Literal[
    "open-betting",
    "close-betting",
    "turn",
    "key-card",
    "replace-card",
    "take-back",
    "rebuild",
    "discard-extra",
    "keep-extra",
    "confirm",
    "void",
    "pause",
    "resume",
    "end-burn",
    "cut-card",
    "withdraw-cut-card",
    "new-shoe",
    "clear-shoe",
    "clear-error",
    "acknowledge",
    "handover",
]


@dataclass(frozen=True)
class Action:
    """A person's word. It does nothing unless `shoe`, `coup` and `version`, where given, are
    those of the table's present view."""

    name: ActionName
    by: str = ""
    supervisor: bool = True
    why: str = ""
    shoe: int | None = None
    coup: int | None = None
    version: int | None = None
    slot: Slot | None = None
    card: Card | None = None
    dealer: str | None = None
    label: str = ""  # a new shoe's pack or shuffler


@dataclass(frozen=True)
class Past:
    """What the journal holds of a finished coup, which the table's state does not keep."""

    seq: int | None  # of its result or void; `None` if that went with a lost tail
    corrections: int = 0
    slips: tuple[SlipAccepted, ...] = ()
    tail_lost_since: bool = False
    round: str = ""
    hands: tuple[tuple[Card, ...], tuple[Card, ...]] | None = None  # as they stand; empty if void


@dataclass(frozen=True)
class Correct:
    """A supervisor restates a finished coup. With no cards, it becomes void."""

    shoe: int
    coup: int
    why: str
    player: tuple[Card, ...] = ()
    banker: tuple[Card, ...] = ()
    by: str = ""
    supervisor: bool = True
    revision: int | None = None  # one more than the corrections so far, so a repeat does nothing
    past: Past | None = None
    cut_off: bool = False  # by a lost tail, so its past must come from the wallet's ledger


Input = (
    Booted | Reconfigured | Stopping | Stalled | Tick | Scanned | Felt | LinkChanged
    | CameraChanged | DiskChanged | StudioChanged | TailLost | Bet | Action | Correct
)  # fmt: skip
