"""Questions put to a journal. A reader never blocks the table."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from controller.errors import CannotRun
from controller.journal.records import FIRST_HASH, Archived, Record
from controller.journal.schema import (
    FILE_ERRORS,
    LANDMARK,
    check_format,
    check_not_emptied,
    unusable,
)

SENDABLE = "NOT EXISTS (SELECT 1 FROM withdrawn WHERE id BETWEEN first AND last)"
_END = 2**63 - 1


class Reader:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def select(self, clause: str, *values: object) -> Iterator[Record]:
        """For this package alone. `clause` follows WHERE, and is never built from anyone's text."""
        return map(Record._make, self.db.execute(f"SELECT * FROM records WHERE {clause}", values))

    def first(self, clause: str, *values: object) -> Record | None:
        return next(self.select(f"{clause} LIMIT 1", *values), None)

    def records(self, after: int = 0) -> Iterator[Record]:
        return self.select("id > ? ORDER BY id", after)

    def between(self, first: int, last: int) -> Iterator[Record]:
        return self.select("id BETWEEN ? AND ? ORDER BY id", first, last)

    def input_before(self, record_id: int) -> Record | None:
        return self.first("id < ? AND kind = 'input' ORDER BY id DESC", record_id)

    def input_after(self, record_id: int) -> Record | None:
        return self.first("id > ? AND kind = 'input' ORDER BY id", record_id)

    def start_after(self, record_id: int) -> Record | None:
        """The daemon's next start."""
        return self.first("id > ? AND type = 'Booted' ORDER BY id", record_id)

    def event(self, seq: int) -> Record | None:
        """There is none if the number was jumped over, withdrawn or archived."""
        return self.first(f"kind = 'event' AND number = ? AND {SENDABLE}", seq)

    def endings_after(self, record_id: int, most: int) -> Iterator[Record]:
        """Results, voids and corrections."""
        clause = "id > ? AND type IN ('result', 'void', 'correction') ORDER BY id LIMIT ?"
        return self.select(clause, record_id, most)

    def head(self) -> tuple[int, bytes]:
        last = self.first("1 ORDER BY id DESC")
        return (last.id, last.hash) if last else (0, FIRST_HASH)

    def archives(self) -> list[Archived]:
        return list(map(Archived._make, self.db.execute("SELECT * FROM archives ORDER BY shoe")))

    def hash_before(self, record_id: int) -> bytes:
        """What that record is chained to."""
        if before := self.first("id = ?", record_id - 1):
            return before.hash
        query = "SELECT hash FROM archives WHERE last = ? ORDER BY shoe DESC"
        for (written,) in self.db.execute(query, (record_id - 1,)):
            with suppress(ValueError, TypeError):  # the chain then fails, which says enough
                return bytes.fromhex(written)
        return FIRST_HASH

    def withdrawn(self) -> dict[int, int]:
        """The first and last of each run of records that are never sent."""
        return dict(self.db.execute("SELECT first, last FROM withdrawn"))

    def tail_lost_since(self, shoe: int) -> bool:
        """Each lost tail leaves a row in `withdrawn`, which ends where the loss was noticed."""
        start = self.shoe_start(shoe)
        query = "SELECT 1 FROM withdrawn WHERE last >= ?"
        return start is not None and self.db.execute(query, (start.id,)).fetchone() is not None

    def mark(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def last_numbered(self, kind: Literal["event", "ledger"]) -> Record | None:
        return self.first(f"kind = '{kind}' ORDER BY number DESC")

    def numbered(self, kind: Literal["event", "ledger"], after: int, most: int) -> list[Record]:
        clause = f"kind = '{kind}' AND number > ? AND {SENDABLE} ORDER BY number LIMIT ?"
        return list(self.select(clause, after, most))

    def outgoing(self, after: int, most: int) -> list[Record]:
        clause = f"id > ? AND kind IN ('event', 'ledger') AND {SENDABLE} ORDER BY id LIMIT ?"
        return list(self.select(clause, after, most))

    def settlements(self, terminal: str, after_seq: int, before_id: int | None) -> Iterator[Record]:
        start = self.first("kind = 'event' AND number <= ? ORDER BY number DESC", after_seq)
        clause = f"key = ? AND id > ? AND id < ? AND {SENDABLE} ORDER BY id"
        return self.select(clause, terminal, start.id if start else 0, before_id or _END)

    def landmarks(self, shoe: int, coup: int) -> list[Record]:
        """The coup's result or void, and its corrections."""
        clause = f"{LANDMARK} AND shoe = ? AND coup = ? AND kind = 'event' ORDER BY id"
        return list(self.select(clause, shoe, coup))

    def shoe_start(self, shoe: int = _END) -> Record | None:
        """The `carried` note that opens this shoe, or the last shoe before it."""
        order = "ORDER BY shoe DESC, coup DESC"
        return self.first(f"{LANDMARK} AND shoe <= ? AND type = 'carried' {order}", shoe)

    def file_damage(self, *, thorough: bool = False, seconds: float = math.inf) -> str | None:
        """What SQLite finds wrong with the file. Only a `thorough` check reads the indexes.

        Raises `TimeoutError` if it has not finished in `seconds`.
        """
        deadline = time.monotonic() + seconds
        self.db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            check = "integrity_check" if thorough else "quick_check"
            (report,) = self.db.execute(f"PRAGMA {check}(1)").fetchone()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise TimeoutError from None
            raise
        finally:
            self.db.set_progress_handler(None, 0)
        return None if report == "ok" else str(report.splitlines()[-1])


@contextmanager
def open_reader(path: Path) -> Iterator[Reader]:
    """A read-only snapshot, which stays the same while the table deals on."""
    try:
        if not path.is_file():
            raise CannotRun(f"there is no journal at {path}")
    except OSError as error:
        raise CannotRun(f"cannot open the journal {path}: {error.strerror}") from error
    check_not_emptied(path)
    try:
        uri = f"{path.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
            db.execute("BEGIN")
            check_format(db, path)
            yield Reader(db)
    except FILE_ERRORS as error:
        raise unusable(path, error) from error
