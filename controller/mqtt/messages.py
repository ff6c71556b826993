"""What a table publishes, as a reader sees it. The schemas are generated from these.

A later release may add fields, so a reader keeps what it does not know.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from controller.game.tableau import Slot, Winner
from controller.mqtt.requests import Count, Reference, RequestId

Card = Annotated[str, Field(pattern=r"^[A2-9TJQK][SHDC?]$")]
Total = Annotated[int, Field(ge=0, le=9)]
Time = Annotated[str, Field(max_length=40, json_schema_extra={"format": "date-time"})]
REASONS = ["closed", "limit", "both-sides", "unknown-bet", "malformed", "rate", "damaged"]


class Message(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, use_attribute_docstrings=True)


class OfRound(Message):
    table: str | None = None
    """The table's `table.id`. What the first release stored or sends has none."""
    round: Annotated[str, Field(max_length=64)] | None = None
    """The same for all that concerns one coup, and never used again. Absent with `table`."""


class Stamped(OfRound):
    v: Literal[1]
    type: str
    time: Time
    """When it happened, by the table's clock. The clock can step, so never order by it."""
    shoe: Count
    coup: Count


class EventHead(Stamped):
    """What every event has."""

    seq: Count
    """Rises by one. A repeat has the same number and the same content."""


class LineHead(Stamped):
    """What every line of the ledger has."""

    line: Count
    """Rises by one. A repeat has the same number and the same content."""


class Accepted(Message):
    """The slip is in the journal."""

    id: RequestId
    type: Literal["accepted"]


class Refused(Message):
    """The request changed nothing. Any earlier slip stands."""

    id: RequestId | None
    """Null if the request had no readable id."""
    type: Literal["refused"]
    reason: Annotated[str, Field(json_schema_extra={"enum": [*REASONS]})]
    """After `rate`, send the same request again later. Every other answer to a bet is final."""
    detail: str = ""


class Settlement(OfRound):
    """What one seat's slip returns. A higher `revision` replaces a lower."""

    type: Literal["settlement"]
    shoe: Count
    coup: Count
    seat: Count
    revision: Count
    returned: dict[str, Annotated[int, Field(ge=0)]]
    """For each bet, in minor units, stake included."""
    reference: Reference | None = None
    """The slip's own, if it had one."""


class Events(Message):
    """A page of the answer to a terminal's `sync`."""

    id: RequestId
    type: Literal["events"]
    events: list[dict[str, Any]]
    settlements: list[Settlement]
    """This terminal's own, since event `after`."""
    more: bool
    """If true, ask again after the last `seq` here."""


class Lines(Message):
    """A page of the answer to the wallet system's `sync`."""

    id: RequestId
    type: Literal["lines"]
    lines: list[dict[str, Any]]
    more: bool
    """If true, ask again after the last `line` here."""


class Prompt(Message):
    """An instruction or announcement: catalogue keys, and the same in English."""

    say: str
    why: str | None
    args: dict[str, str | int]
    slot: Slot | None
    text: str
    reason: str | None


class Hands(Message):
    player: list[Card | None]
    """A card that is on the table but not public is null."""
    banker: list[Card | None]
    player_total: Total | None
    banker_total: Total | None


class LastCoup(Hands):
    """The last finished coup of this shoe. A void one has no winner."""

    coup: Count
    void: bool
    winner: Winner | None = None
    player_pair: bool | None = None
    banker_pair: bool | None = None
    natural: bool | None = None
    announcement: Prompt | None


class Outcome(Message):
    """A coup on the scoreboard, as last corrected."""

    coup: Count
    winner: Winner
    player_total: Total
    banker_total: Total
    player_pair: bool | None
    banker_pair: bool | None
    natural: bool


class Health(Message):
    status: str
    """`ok`, `none` for a device that the table does not have, or what is wrong."""
    detail: str
    damaged_frames: int = 0
    """The scanner's alone: since the daemon started."""


class State(Hands, OfRound):
    """All that a newcomer needs."""

    v: Literal[1]
    seq: Count
    """Of the last event."""
    event_time: Time | None
    """Of the last event."""
    ledger: Count
    """The last `line` of the ledger."""
    shoe: Count
    coup: Count
    """In the `result` phase, the coup that has just ended."""
    phase: Literal["idle", "burning", "betting", "dealing", "held", "result"]
    closes_at: Time | None
    """When betting closes, by the table's clock. Null with no timer running."""
    prompt: Prompt
    """The dealer's next step."""
    last: LastCoup | None
    outcomes: list[Outcome]
    """This shoe's, oldest first. A void coup has none."""
    last_coup: Count | None
    """The shoe's last coup, once the cut card is out."""
    dealer: str
    flagged: Count = 0
    """How many finished coups wait for a supervisor's look."""
    suspect: bool = False
    """The shoe has given a card too often, and takes no bets until a supervisor clears it."""
    limits: dict[str, tuple[int, int]]
    """The bets on offer, each with the least and the most for one seat."""
    pays: dict[str, dict[str, str]]
    """For each bet, the odds to one of each line, as exact text."""
    health: dict[str, Health]
    last_coups: dict[str, Count] = {}
    """For each bet that is not taken through the whole shoe, the last coup on which it is."""
    seats: Count | None = None
    """The most seats on one terminal that may have a slip."""
    requests_per_second: Count | None = None
    """What one terminal may send."""
    currency: str = ""
    """The sign that is shown with an amount."""
    currency_code: str | None = None
    """The currency that the table plays in, if its settings name one."""
    decimals: Count = 2
    """With 2, an amount of 100 is shown as 1."""
    leading_tie: str = "mark"
    """How the big road shows a tie that starts a shoe."""
    run: str | None = None
    """Drawn at random each time that the daemon starts."""
    alive_seconds: Count | None = None
    """A live table sends its state at least this often. The first release does not."""
