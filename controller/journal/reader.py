"""Questions put to a journal. A reader never blocks the table."""

import json
import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from controller.errors import CannotRun
from controller.journal.records import FIRST_HASH, Archived, Record, fits
from controller.journal.schema import (
    FILE_ERRORS,
    LANDMARK,
    check_format,
    check_not_emptied,
    in_words,
    unusable,
)

SENDABLE = "NOT EXISTS (SELECT 1 FROM withdrawn WHERE id BETWEEN first AND last)"
_END = 2**63 - 1

_MOST_UNREADABLE = 50_000  # records in a row; after that, the file is taken to have ended


class Damaged(sqlite3.DatabaseError):
    """A record that was asked for cannot be read, or is not as it was written."""


@contextmanager
def reading() -> Iterator[None]:
    """Whatever SQLite cannot read inside is `Damaged`."""
    try:
        yield
    except Damaged:
        raise
    except FILE_ERRORS as error:
        raise Damaged(f"part of the file cannot be read: {in_words(error)}") from error


class Reader:
    """What may be sent or paid on comes through `sound`, and so raises `Damaged` if it is not."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.damage: str | None = None  # the last that was met, for health

    def select(self, clause: str, *values: object) -> Iterator[Record]:
        """For this package alone. `clause` follows WHERE, and is never built from anyone's text."""
        return map(Record._make, self.db.execute(f"SELECT * FROM records WHERE {clause}", values))

    def first(self, clause: str, *values: object) -> Record | None:
        return next(self.select(f"{clause} LIMIT 1", *values), None)

    def sound(self, clause: str, *values: object) -> Iterator[Record]:
        """As `select`, with each record checked against its hash."""
        before: Record | None = None
        with reading():
            for record in self.select(clause, *values):
                previous = before.hash if before and before.id == record.id - 1 else None
                if not fits(previous or self.hash_before(record.id), record):
                    raise Damaged(f"record {record.id} does not match its hash")
                yield (before := record)

    def readable(self, first: int, last: int = _END) -> Iterator[Record]:
        """As `between`, passing over what cannot be read. Nothing is checked."""
        at, failures = first, 0
        while at <= last and failures < _MOST_UNREADABLE:
            with suppress(*FILE_ERRORS):
                for record in self.between(at, last):
                    at, failures = max(at, record.id + 1), 0
                    yield record
                return
            # SQLite reads a row ahead, so the one that it failed at may itself be whole.
            with suppress(*FILE_ERRORS):
                yield from self.select("id = ?", at)
            at, failures = at + 1, failures + 1

    def _undamaged(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            with suppress(*FILE_ERRORS):
                if fits(self.hash_before(record.id), record):
                    yield record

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
        return next((one for one in self.readable(record_id + 1) if one.type == "Booted"), None)

    def event(self, seq: int) -> Record | None:
        """There is none if the number was jumped over, withdrawn, archived or damaged."""
        with suppress(Damaged):
            return next(self.sound(f"kind = 'event' AND number = ? AND {SENDABLE}", seq), None)
        return None

    def endings_after(self, record_id: int, most: int) -> Iterator[Record]:
        """Those results, voids and corrections that are not damaged."""
        kinds = ("result", "void", "correction")
        endings = (record for record in self.readable(record_id + 1) if record.type in kinds)
        return islice(self._undamaged(endings), most)

    def head(self) -> tuple[int, bytes]:
        last = self.first("1 ORDER BY id DESC")
        return (last.id, last.hash) if last else (0, FIRST_HASH)

    def archives(self) -> list[Archived]:
        return list(map(Archived._make, self.db.execute("SELECT * FROM archives ORDER BY shoe")))

    def hash_before(self, record_id: int) -> bytes:
        """What that record is chained to."""
        for (digest,) in self.db.execute("SELECT hash FROM records WHERE id = ?", (record_id - 1,)):
            return digest if isinstance(digest, bytes) else FIRST_HASH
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

    def last_number(self, kind: Literal["event", "ledger"]) -> int:
        """From the index alone, so damage to that record, however old, does not matter."""
        query = f"SELECT number FROM records WHERE kind = '{kind}' ORDER BY number DESC LIMIT 1"
        return next((int(number) for (number,) in self.db.execute(query)), 0)

    def numbered(self, kind: Literal["event", "ledger"], after: int, most: int) -> list[Record]:
        clause = f"kind = '{kind}' AND number > ? AND {SENDABLE} ORDER BY number LIMIT ?"
        return list(self.sound(clause, after, most))

    def outgoing(self, after: int, most: int) -> list[Record]:
        """One that is damaged can never be sent, so it does not hold up those behind it."""
        clause = f"id > ? AND kind NOT IN ('input', 'note') AND {SENDABLE} ORDER BY id LIMIT ?"
        try:
            return list(self.sound(clause, after, most))
        except Damaged as error:
            self.damage = str(error)
        public = (one for one in self.readable(after + 1) if one.kind in ("event", "ledger"))
        sendable = (one for one in self._undamaged(public) if self.is_sendable(one.id))
        return list(islice(sendable, most))

    def is_sendable(self, record_id: int) -> bool:
        query = "SELECT 1 FROM withdrawn WHERE ? BETWEEN first AND last"
        return not self.db.execute(query, (record_id,)).fetchone()

    def last_result_time(self) -> str | None:
        clause = f"{LANDMARK} AND type = 'result' ORDER BY shoe DESC, coup DESC LIMIT 1"
        with suppress(Damaged):
            return next((str(json.loads(one.body)["time"]) for one in self.sound(clause)), None)
        return None

    def settlements(self, terminal: str, after_seq: int, before_id: int | None) -> Iterator[Record]:
        start = "SELECT id FROM records WHERE kind = 'event' AND number <= ? ORDER BY number DESC"
        clause = f"key = ? AND id > coalesce(({start}), 0) AND id < ? AND {SENDABLE} ORDER BY id"
        return self.sound(clause, terminal, after_seq, before_id or _END)

    def paid_terminals(self, among_last: int) -> list[str]:
        """Those with a settlement among that many records, the latest first."""
        query = (
            "SELECT key FROM records WHERE id > ? AND type = 'settlement' AND key IS NOT NULL"
            " GROUP BY key ORDER BY max(id) DESC"
        )
        return [name for (name,) in self.db.execute(query, (self.head()[0] - among_last,))]

    def landmarks(self, shoe: int, coup: int) -> list[Record]:
        """The coup's result or void, and its corrections."""
        clause = f"{LANDMARK} AND shoe = ? AND coup = ? AND kind = 'event' ORDER BY id"
        return list(self.sound(clause, shoe, coup))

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
