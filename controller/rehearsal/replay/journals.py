"""Replaying a journal: its events as they were published, whichever release wrote them."""

from collections.abc import Iterable

from controller.rehearsal.recordings.items import Item, Journalled
from controller.rehearsal.replay.report import Report
from controller.table.inputs import Moment


def play_journal(items: Iterable[Item], report: Report) -> None:
    from controller.journal.records import UNREADABLE, fits, read_entry  # slow to load
    from controller.journal.rerun import Diverges, Rerun

    rerun, place, cause, last = Rerun(), "", "", 0
    for item in items:
        if not isinstance(item, Journalled):
            continue
        place, record, body, previous = item
        cause, last = place if record.kind == "input" else cause, record.id
        try:
            if record.kind == "event":
                report.take_published(read_entry(record, Moment(0, 0)), body, cause)
            rerun.take(record, body, previous)
            if not fits(previous, record):
                report.differs(place, "this record does not match its hash")
        except Diverges:
            report.differs(cause, _DIVERGES)
        except UNREADABLE:
            report.differs(place, "this event cannot be read")
    try:
        rerun.check_nothing_is_due(last + 1)
    except Diverges:
        report.differs(cause, _DIVERGES)
    report.end(cause)


_DIVERGES = "this input no longer gives the events that were published"
