"""The file that holds the terminal's books: its schema, its one writer, and its commits."""

import asyncio
import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from controller.errors import CannotRun

APPLICATION_ID = 0x5453424B  # "TSBK"
FORMAT = 1

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE terminal (name TEXT NOT NULL);
CREATE TABLE bookmarks (table_id TEXT PRIMARY KEY, bookmark TEXT NOT NULL);

-- `player` has no type, so that a wallet gets back text or a number, as it gave.
CREATE TABLE players (
    seat INTEGER PRIMARY KEY, player NOT NULL, currency TEXT NOT NULL, UNIQUE (player, currency)
);

-- A player's stakes on one coup.
CREATE TABLE slips (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    seat INTEGER NOT NULL REFERENCES players,
    table_id TEXT NOT NULL,
    round TEXT NOT NULL,
    shoe INTEGER NOT NULL,
    coup INTEGER NOT NULL,
    time REAL NOT NULL,                     -- when it was opened, or last settled
    bets TEXT NOT NULL DEFAULT '{{}}',      -- as the table last accepted them
    returned TEXT,
    revision INTEGER,                       -- of the settlement; -1 if the terminal refunded it
    over_at REAL,                           -- when the table was seen to have moved on
    superseded INTEGER NOT NULL DEFAULT 0   -- the table has another journal now
);
CREATE INDEX slips_by_place ON slips (seat, table_id, shoe, coup);
CREATE INDEX slips_by_seat ON slips (seat, time);
CREATE INDEX slips_unsettled ON slips (table_id) WHERE returned IS NULL AND bets != '{{}}';

-- Each time that the player set or changed them.
CREATE TABLE requests (
    reference TEXT PRIMARY KEY,
    slip INTEGER NOT NULL REFERENCES slips ON DELETE CASCADE,
    id NOT NULL,                            -- the player's own
    bets TEXT NOT NULL,
    time REAL NOT NULL,
    sent INTEGER NOT NULL,                  -- the table may have it
    answer TEXT
);
CREATE INDEX requests_by_slip ON requests (slip);
CREATE INDEX requests_unanswered ON requests (slip) WHERE answer IS NULL;

-- Each call that moves money. A slip's go to the wallet in the order of `id`.
CREATE TABLE transfers (
    id INTEGER PRIMARY KEY,
    slip INTEGER NOT NULL REFERENCES slips ON DELETE CASCADE,
    name TEXT NOT NULL,                     -- the wallet's `transaction`
    kind TEXT NOT NULL,
    amount INTEGER NOT NULL,
    reverses TEXT,
    time REAL NOT NULL,
    status TEXT NOT NULL,                   -- a debit: trying, done, declined or reversed;
    trouble TEXT                            -- the others: owed or done
);
CREATE INDEX transfers_by_slip ON transfers (slip);
CREATE INDEX transfers_owed ON transfers (slip) WHERE status = 'owed';
COMMIT;
"""


class Storage:
    """All that is written in one turn of the event loop shares a commit.

    Nothing is ever rolled back but by stopping: after any error, close it and start again.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._waiting: list[asyncio.Future[None]] = []
        self._spoilt = False

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.db.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> Any:
        return self.db.execute(query, values).fetchone()

    @contextmanager
    def change(self) -> Iterator[None]:
        """What is written inside is committed whole, or never."""
        if not self.db.in_transaction:
            self.db.execute("BEGIN")
        try:
            yield
        except BaseException:
            self._spoilt = True
            raise

    def commit(self) -> None:
        if self._spoilt:
            raise sqlite3.OperationalError("an earlier write failed")
        with self.change():
            self.db.commit()

    async def saved(self) -> None:
        """Wait until all that has been written is on disk."""
        if self.db.in_transaction or self._spoilt:
            loop = asyncio.get_running_loop()
            if not self._waiting:
                loop.call_soon(self._commit_for_all)
            self._waiting.append(loop.create_future())
            await self._waiting[-1]

    def _commit_for_all(self) -> None:
        waiting = [future for future in self._waiting if not future.cancelled()]
        self._waiting = []
        try:
            if waiting:
                self.commit()
        except sqlite3.Error as error:
            for future in waiting:
                future.set_exception(error)
        else:
            for future in waiting:
                future.set_result(None)


@contextmanager
def writing(path: Path | None) -> Iterator[Storage]:
    """Makes the file if there is none. With no path, the books are in memory."""
    with ExitStack() as stack:
        if path:
            stack.enter_context(_locked(path))
        db = stack.enter_context(_connected(path, "rw"))
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            db.executescript(SCHEMA)
        _check_format(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA foreign_keys = ON")
        yield Storage(db)


@contextmanager
def reading(path: Path) -> Iterator[Storage]:
    """A snapshot, which never holds up a running terminal."""
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` can raise)
        raise CannotRun(f"there are no books at {path}")
    with _connected(path, "ro") as db:
        db.execute("BEGIN")
        _check_format(db, path)
        yield Storage(db)


@contextmanager
def _connected(path: Path | None, mode: str) -> Iterator[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?mode={mode}" if path else ":memory:"
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
            yield db
    except sqlite3.Error as error:
        raise CannotRun(f"cannot use the books {path}: {error}") from error


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    try:
        file = os.open(path, os.O_RDWR | os.O_CREAT, 0o640)
    except OSError as error:
        raise CannotRun(f"cannot open the books {path}: {error.strerror}") from error
    try:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotRun(f"the books {path} are in use by a running terminal") from None
        yield
    finally:
        os.close(file)


def _check_format(db: sqlite3.Connection, path: Path | None) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise CannotRun(f"{path} is not a terminal's books")
    if (found := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise CannotRun(f"the books {path} have format {found}; this release reads {FORMAT}")
