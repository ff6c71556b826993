"""The journal's tables, and the check that a file is a journal that this release can read."""

import sqlite3
from pathlib import Path

from controller.errors import CannotRun

APPLICATION_ID = int.from_bytes(b"TBLS")
VERSION = 1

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

-- Places, not history: the last record that the broker has, and the scanner's last frame.
CREATE TABLE marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


def is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_schema").fetchone() is None


def check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise CannotRun(f"{path} is not a tableside journal; it has been left as it is")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise CannotRun(f"{path} is a version {version} journal; upgrade tableside to open it")


def unusable(path: Path, cause: object) -> CannotRun:
    return CannotRun(
        f"the journal {path} is damaged or unreadable: {cause}. It has been left as it is; "
        "keep it, with its -wal file, and restore a backup"
    )
