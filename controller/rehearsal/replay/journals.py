"""Replaying a journal: its inputs, at their own times and under their own house rules."""

import json
from collections.abc import Iterable

from controller.rehearsal.recordings.items import Item, Journalled
from controller.rehearsal.replay.report import Report
from controller.table import State, as_message, step


def play_journal(items: Iterable[Item], report: Report) -> None:
    state, place, agrees = State(), "", True
    for item in items:
        if not isinstance(item, Journalled):
            continue
        place = item.place
        # Whether the chain holds is for `verify` to say.
        chain = next((event["chain"] for event in item.events if "chain" in event), "")
        state, entries = step(state, item.given, item.now, chain)
        report.take(entries, state, place)
        events = [as_message(entry) for entry in entries if entry.fact.kind == "event"]
        if agrees and not _same(json.loads(json.dumps(events)), item.events):
            agrees = False  # all that follows may differ because of this
            report.differs(place)
    report.end(state, place)


def _same(replayed: list[dict[str, object]], stored: list[dict[str, object]]) -> bool:
    """Events may have gained fields since the journal was written."""
    return len(replayed) == len(stored) and all(
        then.items() <= now.items() for now, then in zip(replayed, stored, strict=True)
    )
