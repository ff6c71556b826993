"""The journal's one writer."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from controller.errors import CannotRun
from controller.journal.reader import Reader
from controller.journal.records import Content, chained
from controller.journal.schema import SCHEMA, check_format, is_blank, unusable


class DiskFailure(Exception):
    """Nothing was written. Trying again may work."""


class Journal(Reader):
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        super().__init__(db)
        self.path = path
        self.last_id, self.last_hash = self.head()

    @classmethod
    def open(cls, path: Path) -> "Journal":
        """The caller holds the journal's `Lease`."""
        try:
            db = sqlite3.connect(path, isolation_level=None, timeout=0.2)
            blank = is_blank(db)
            if not blank:
                check_format(db, path)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            # A long reader lets the WAL grow; this shrinks it again afterwards.
            db.execute(f"PRAGMA journal_size_limit = {8 << 20}")
            if blank:
                db.executescript(SCHEMA)
            return cls(db, path)
        except sqlite3.OperationalError as error:
            raise CannotRun(f"cannot open the journal {path}: {error}") from error
        except sqlite3.Error as error:
            raise unusable(path, error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is appended inside is on disk afterwards, or none of it is."""
        head = self.last_id, self.last_hash
        try:
            self.db.execute("BEGIN")
            yield
            self.commit()
        except BaseException as error:
            self.last_id, self.last_hash = head
            with suppress(sqlite3.Error):
                self.db.rollback()
            if isinstance(error, sqlite3.OperationalError):
                raise DiskFailure(str(error)) from error
            raise

    def commit(self) -> None:
        self.db.execute("COMMIT")

    def append(self, contents: Iterable[Content]) -> None:
        rows = []
        for content in contents:
            self.last_id += 1
            self.last_hash = chained(self.last_hash, self.last_id, content)
            rows.append((self.last_id, *content, self.last_hash))
        self.db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def withdraw(self, after: int) -> None:
        self.db.execute("REPLACE INTO withdrawn VALUES (?, ?)", (after + 1, self.last_id))

    def set_mark(self, name: str, value: int | bytes) -> None:
        self.db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def close(self) -> None:
        self.db.close()
