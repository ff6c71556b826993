"""The journal's tables, and the check that a file is a journal that this release can read."""

import sqlite3
from pathlib import Path

from controller.errors import CannotRun, TooNew, Unreadable
from controller.release import release

APPLICATION_ID = int.from_bytes(b"TBLS")
VERSION = 2  # its tables are those of version 1, but the first release cannot read its notes

# Python raises the second if damage has got into the name of a table or column.
FILE_ERRORS = (sqlite3.Error, UnicodeDecodeError)
_NO_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)

# Queries repeat this to the letter, or SQLite will not use the index.
LANDMARK = "type IN ('carried', 'result', 'void', 'correction')"

SCHEMA = f"""
BEGIN;
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    shoe INTEGER NOT NULL,
    coup INTEGER NOT NULL,
    number INTEGER,
    key TEXT,
    body TEXT NOT NULL,
    hash BLOB NOT NULL
);
CREATE UNIQUE INDEX events ON records (number) WHERE kind = 'event';
CREATE UNIQUE INDEX ledger ON records (number) WHERE kind = 'ledger';
CREATE INDEX keyed ON records (key) WHERE key IS NOT NULL;
CREATE INDEX landmarks ON records (shoe, coup) WHERE {LANDMARK};

-- Records whose numbers clashed with those of a lost tail. They are never sent.
CREATE TABLE withdrawn (first INTEGER PRIMARY KEY, last INTEGER NOT NULL);

-- The shoes that have been moved out to files. Each row repeats its file's header.
CREATE TABLE archives (
    shoe INTEGER PRIMARY KEY,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    hash TEXT NOT NULL,
    earliest_ms INTEGER NOT NULL,
    latest_ms INTEGER NOT NULL,
    corrects INTEGER NOT NULL,
    wall_ms INTEGER NOT NULL,
    steady_ms INTEGER NOT NULL
);

-- Places, not history: the last record that the broker has, and the scanner's last frame.
CREATE TABLE marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


def is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_schema").fetchone() is None


def check_not_emptied(path: Path) -> None:
    """SQLite would take such a journal for a new one, and delete its WAL."""
    if _size(f"{path.resolve()}-wal") and not _size(path):
        raise unusable(path, "the file is empty or gone, but its -wal file is not")


def _size(path: Path | str) -> int:
    try:
        return Path(path).stat().st_size
    except OSError:
        return 0


def check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise Unreadable(f"{path} is not a tableside journal; it has been left as it is")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise too_new(f"{path} is a version {version} journal")


def too_new(what: str) -> TooNew:
    return TooNew(
        f"{what}, from a later release than this one ({release()}). The journal has been left as "
        "it is: upgrade tableside again, or restore a backup made before the upgrade"
    )


def in_words(cause: object) -> str:
    """Python quotes a text that it cannot decode, and that text may hold a hidden card."""
    return str(cause).partition(" with text ")[0]


def unusable(path: Path, cause: object) -> CannotRun:
    if getattr(cause, "sqlite_errorcode", 0) & 0xFF in _NO_DAMAGE:
        return CannotRun(
            f"cannot open the journal {path}: {cause}. Check that its folder has room, "
            "and run this as the user that the table runs as"
        )
    failing_disk = getattr(cause, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_IOERR
    return (CannotRun if failing_disk else Unreadable)(
        f"the journal {path} is damaged or unreadable: {in_words(cause)}. It has been left as "
        "it is; keep it, with its -wal file, and restore a backup"
    )
