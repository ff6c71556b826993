"""A fact with its place and time, and the form in which it is stored and sent."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from controller.table.facts import Fact
from controller.table.inputs import Moment

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Entry(NamedTuple):
    fact: Fact
    shoe: int
    coup: int
    number: int | None  # an event's `seq`, or a ledger line's own number
    at: Moment
    table: str = ""
    round: str = ""


def round_id(run: str, shoe: int, coup: int) -> str:
    """`run` is drawn at random at each start, so no journal or copy of one repeats an id."""
    return f"{run}-{shoe}-{coup}" if run else ""


@lru_cache(maxsize=4)  # the events of one input share a moment
def timestamp(wall_ms: int) -> str:
    return (_EPOCH + timedelta(milliseconds=wall_ms)).isoformat(timespec="milliseconds")[:-6] + "Z"


def as_message(entry: Entry) -> dict[str, Any]:
    """An event or a ledger line as it is published."""
    fact = entry.fact
    return {
        "v": 1,
        "seq" if fact.kind == "event" else "line": entry.number,
        "type": fact.type,
        "time": timestamp(entry.at.wall_ms),
        "shoe": entry.shoe,
        "coup": entry.coup,
        **({"table": entry.table, "round": entry.round} if entry.round else {}),
        **vars(fact),
    }
