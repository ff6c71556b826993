"""Noticing that the journal has lost its tail, from a record kept somewhere else."""

import json

from pydantic import BaseModel, ValidationError

from controller.journal.reader import Reader
from controller.mqtt.requests import Count
from controller.table import State
from controller.table.inputs import TailLost

MOST_UNSENT = 1000


class Retained(BaseModel):
    """The part of the table's own `state` that the broker kept."""

    seq: Count
    ledger: Count = 0
    shoe: Count = 0
    event_time: str | None = None


def lost_tail(
    journal: Reader, state: State, retained: bytes | None, opened_at: int, sent: int
) -> TailLost | None:
    """`opened_at` was the journal's last record when this daemon started, and `sent` its mark."""
    try:
        kept = Retained.model_validate_json(retained or b"")
    except ValidationError:
        return None
    same = journal.event(kept.seq)
    if kept.seq > state.seq or kept.ledger > state.ledger or (same and same.id > opened_at):
        # Any start since the broker last heard from us may have been on the cut journal.
        start = journal.start_after(sent)
        sound = min(opened_at, start.id - 1) if start else opened_at
    elif same and kept.event_time not in (None, json.loads(same.body)["time"]):
        sound = min(sent, same.id - 1)  # the tail went before an earlier start, with no broker
    else:
        return None
    unsent = tuple(json.loads(end.body) for end in journal.endings_after(sound, MOST_UNSENT))
    return TailLost(kept.seq, kept.ledger, kept.shoe, sound, unsent)
