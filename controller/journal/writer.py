"""The journal's one writer."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from controller.journal.reader import Reader
from controller.journal.records import Archived, Content, chained
from controller.journal.schema import (
    FILE_ERRORS,
    SCHEMA,
    check_format,
    check_not_emptied,
    in_words,
    is_blank,
    unusable,
)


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
        check_not_emptied(path)
        try:
            with ExitStack() as on_failure:
                db = sqlite3.connect(path, isolation_level=None, timeout=0.2)
                on_failure.callback(db.close)
                blank = is_blank(db)
                if not blank:
                    check_format(db, path)
                db.execute("PRAGMA journal_mode = WAL")
                db.execute("PRAGMA synchronous = FULL")
                # A long reader lets the WAL grow; this shrinks it again afterwards.
                db.execute(f"PRAGMA journal_size_limit = {8 << 20}")
                if blank:
                    db.executescript(SCHEMA)
                journal = cls(db, path)
                on_failure.pop_all()
        except FILE_ERRORS as error:
            raise unusable(path, error) from error
        return journal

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
                raise DiskFailure(in_words(error)) from error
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

    def shed(self, shoe: Archived) -> None:
        """Drop the oldest shoe, which is safe in its file."""
        self.db.execute("INSERT INTO archives VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", shoe)
        self.db.execute("DELETE FROM records WHERE id <= ?", (shoe.last,))

    def set_mark(self, name: str, value: int | bytes) -> None:
        self.db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def close(self) -> None:
        self.db.close()
