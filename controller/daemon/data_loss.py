"""Noticing that the journal has lost its tail, from a record kept somewhere else."""

import json

from pydantic import BaseModel, ValidationError

from controller.journal.reader import SENDABLE, Reader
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
    # There is none if the number was jumped over, or has been archived.
    same = journal.first(f"kind = 'event' AND number = ? AND {SENDABLE}", kept.seq)
    if kept.seq > state.seq or kept.ledger > state.ledger or (same and same.id > opened_at):
        # Any start since the broker last heard from us may have been on the cut journal.
        start = journal.first("id > ? AND type = 'Booted' ORDER BY id", sent)
        sound = min(opened_at, start.id - 1) if start else opened_at
    elif same and kept.event_time not in (None, json.loads(same.body)["time"]):
        sound = min(sent, same.id - 1)  # the tail went before an earlier start, with no broker
    else:
        return None
    endings = "id > ? AND type IN ('result', 'void', 'correction') ORDER BY id LIMIT ?"
    unsent = tuple(json.loads(end.body) for end in journal.select(endings, sound, MOST_UNSENT))
    return TailLost(kept.seq, kept.ledger, kept.shoe, sound, unsent)


def tail_lost_since(journal: Reader, shoe: int) -> bool:
    """Each lost tail leaves a row in `withdrawn`, which ends where the loss was noticed."""
    start = journal.shoe_start(shoe)
    query = "SELECT 1 FROM withdrawn WHERE last >= ?"
    return start is not None and journal.db.execute(query, (start.id,)).fetchone() is not None
