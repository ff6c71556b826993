"""Which table a journal belongs to."""

import json
from contextlib import suppress

from controller.errors import CannotRun
from controller.journal.reader import Reader
from controller.journal.records import UNREADABLE


def table_of(journal: Reader) -> str | None:
    """As its newest event says or, in the first release's journals, its newest start."""
    with suppress(*UNREADABLE):
        event = journal.last_numbered("event")
        if event and (table := json.loads(event.body).get("table")):
            return str(table)
        if start := journal.first("type = 'Booted' ORDER BY id DESC"):
            return str(json.loads(start.body)["settings"]["table"]["id"])
    return None


def check_owner(journal: Reader, table: str, name: str) -> None:
    """Another table's settlements must never reach this table's wallet."""
    owner = table_of(journal)
    if owner not in (None, table):
        raise CannotRun(
            f"{name} belongs to table {owner}, and these settings are for table {table}; "
            "it has been left as it is. A table with a new table.id needs a new journal"
        )
