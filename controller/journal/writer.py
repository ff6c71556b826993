"""The journal's one writer."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from controller.errors import CannotRun
from controller.journal.damaged_wal import Kept, keep_if_damaged
from controller.journal.files import identity, make_private, name_beside, replacing
from controller.journal.reader import Reader
from controller.journal.records import Archived, Content, chained
from controller.journal.schema import (
    FILE_ERRORS,
    SCHEMA,
    VERSION,
    check_format,
    check_not_emptied,
    in_words,
    is_blank,
    unusable,
)


class DiskFailure(Exception):
    """Nothing was written. Trying again may work."""


class Journal(Reader):
    def __init__(self, db: sqlite3.Connection, path: Path, kept: Kept | None = None) -> None:
        super().__init__(db)
        self.path, self.kept = path, kept
        self.last_id, self.last_hash = self.head()
        self._names = [f"{path.resolve()}{end}" for end in ("", "-wal", "-shm")]
        self._identities = list(map(identity, self._names))

    @classmethod
    def open(cls, path: Path) -> "Journal":
        """The caller holds the journal's `Lease`."""
        check_not_emptied(path)
        kept = keep_if_damaged(path)
        try:
            with ExitStack() as on_failure:
                db = on_failure.enter_context(closing(_connect(path)))
                journal = cls(db, path, kept)
                if kept:  # or what is left of it would be found again after the next crash
                    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                on_failure.pop_all()
        except FILE_ERRORS as error:
            raise unusable(path, error) from error
        return journal

    def is_in_place(self) -> bool:
        """SQLite would go on writing to a deleted file, which nobody could ever read."""
        return list(map(identity, self._names)) == self._identities

    def put_back(self, progress: Callable[[], None]) -> None:
        """Make the files again from the open ones. What has taken their name is kept beside."""
        path = Path(self._names[0])
        try:
            if identity(path) == self._identities[0]:
                if self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise DiskFailure("its -wal file is gone, and a reader still has it open")
                self._let_go()
            else:
                with replacing(path) as draft:
                    make_private(draft)
                    with closing(sqlite3.connect(draft)) as copy:
                        self.db.backup(copy, pages=256, progress=lambda *_: progress())
                    if path.exists():
                        name_beside(path, "replaced").hardlink_to(path)
                    self._let_go()
            self.db = _connect(path)
        except (sqlite3.Error, OSError, CannotRun) as error:
            raise DiskFailure(f"its files were moved or deleted: {in_words(error)}") from error
        self.head()  # SQLite makes the -wal file on first use
        self._identities = list(map(identity, self._names))

    def _let_go(self) -> None:
        self.db.close()
        for name in self._names[1:]:
            Path(name).unlink(missing_ok=True)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is appended inside is on disk afterwards, or none of it is."""
        if not self.is_in_place():
            raise DiskFailure("its files were moved or deleted")
        head = self.last_id, self.last_hash
        try:
            self.db.execute("BEGIN")
            yield
            self.commit()
        except BaseException as error:
            self.last_id, self.last_hash = head
            with suppress(sqlite3.Error):
                self.db.rollback()
            corrupt = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT
            if corrupt or isinstance(error, sqlite3.OperationalError):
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
            if content.type == "Booted":
                self.db.execute(f"PRAGMA user_version = {VERSION}")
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


def _connect(path: Path) -> sqlite3.Connection:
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
        on_failure.pop_all()
    return db
