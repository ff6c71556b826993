"""What a machine asks of the studio's database, and what it hears back.

Each request is one transaction. A machine has at most one on its way.
"""

from collections.abc import Sequence
from typing import NamedTuple

from controller.journal.records import Record

LEASE_MS = 5000
ANSWER_MS = 2500  # a database that takes longer is away
RETRY_MS = 250
MOST_RECORDS = 1000  # in one request or answer, give or take the end of an input's facts

SILENT = "the studio's database does not answer"

Run = tuple[int, int]  # the first and last of a run of withdrawn records


class Look(NamedTuple):
    """How the table stands, and what follows record `after`."""

    after: int


class Take(NamedTuple):
    """Granted if the asker is the holder already, or if `epoch` is the last and has expired."""

    epoch: int
    last_id: int


class Copy(NamedTuple):
    """Renews the lease, and adds the records if they follow the database's last."""

    epoch: int
    after: int
    after_hash: bytes
    records: Sequence[Record]
    withdrawn: Sequence[Run]
    sent: int
    scanner: bytes
    lease_ms: int = LEASE_MS  # 0 gives the table up


Request = Look | Take | Copy


class Standing(NamedTuple):
    """The table's row, once the request has been done or turned down."""

    epoch: int
    holder: str  # empty if it has been given up
    expired: bool
    last_id: int
    last_hash: bytes
    joined_at: int  # the last record that it wrote as a lone table
    sent: int
    scanner: bytes
    spare: str  # empty if none is following
    # Only for a `Look`: record `after` itself if there is one, and those that follow it.
    records: Sequence[Record] = ()
    withdrawn: Sequence[Run] = ()


class Away(NamedTuple):
    """No answer came. The request may have been done, or not."""

    detail: str
    lasting: bool = False  # the database was reached, and is not set up for this table


Answer = Standing | Away
