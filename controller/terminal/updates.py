"""What the client tells its user."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from controller.journal.records import build
from controller.mqtt.messages import EventHead, Settlement, State
from controller.table import facts


@dataclass(frozen=True)
class Linked:
    """The connection to the broker came up, or failed. It is tried again by itself."""

    up: bool
    trouble: str = ""


@dataclass(frozen=True)
class Status:
    table: str
    online: bool


@dataclass(frozen=True)
class Bridged:
    """The bridge between the table's own broker and the central one came up, or failed."""

    table: str
    up: bool


@dataclass(frozen=True)
class Changed:
    """A `retained` state was waiting on the broker, and may be old."""

    table: str
    state: State
    retained: bool


@dataclass(frozen=True)
class Event:
    """`fact` is the event's own fields, typed; it is `None` for a type newer than this client."""

    table: str
    seq: int
    type: str
    time: str
    shoe: int
    coup: int
    fact: facts.Fact | None
    message: dict[str, Any]

    @property
    def round(self) -> str | None:
        """`None` for an event of the first release."""
        return self.message.get("round")


@dataclass(frozen=True)
class Settled:
    """`change` is what to credit: this revision's return, less what earlier ones were given.

    It is `None` for a coup older than the bookmark, whose earlier payments are unknown, and
    always for a terminal that keeps its own books.
    """

    table: str
    settlement: Settlement
    change: int | None


@dataclass(frozen=True)
class StartedOver:
    """The table has another journal. Its numbers start again, and so does the bookmark."""

    table: str


Update = Linked | Status | Bridged | Changed | Event | Settled | StartedOver


class Bookmark(BaseModel):
    """A terminal's place at one table. Store it in the same transaction as what it credits."""

    v: Literal[1] = 1
    seq: int
    time: str | None
    owed_after: int  # every settlement before this event has been given
    since: tuple[int, int]  # the first shoe and coup that `paid` covers
    paid: list[tuple[int, int, int, int, int]]  # shoe, coup, seat, revision, returned


def read_event(table: str, message: Any) -> Event:
    """Raises `ValueError` for what is no event."""
    head = EventHead.model_validate(message, strict=True)
    kind = facts.FACTS.get(head.type)
    try:
        fact = build(kind, message) if kind and kind.kind == "event" else None
    except ValueError:
        fact = None  # a newer table's reason or source; the event still has its place in order
    return Event(table, head.seq, head.type, head.time, head.shoe, head.coup, fact, message)
