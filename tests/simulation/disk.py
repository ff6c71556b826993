"""The journal's disk: it can be full or slow, and the daemon can die at any commit."""

import sqlite3
from pathlib import Path

from controller.journal.schema import SCHEMA
from controller.journal.writer import Journal

BUSY_COMMIT_MS = 400


class Crash(BaseException):
    pass


class Disk:
    def __init__(self, world):
        self._world = world
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.executescript(SCHEMA)
        self.fuse, self.survives_commit = 0, False  # it crashes at the commit that burns this out
        self.dying = False  # that commit is on disk, and nothing after it takes effect
        self.owed_ms = 0  # the time that the table's thread has yet to spend on its commits
        self._written = self.db.total_changes

    def open(self, path=Path("simulated.db")):
        self.dying, self.owed_ms = False, 0
        return _Journal(self, path)

    def suffers(self, fault):
        return fault in self._world.active and self._world.struck.get(fault, self) is self

    def arm(self, *, survives_commit):
        self.fuse, self.survives_commit = self._world.rng.randint(1, 3), survives_commit

    def commit(self):
        world, written, self._written = self._world, self._written, self.db.total_changes
        if written == self._written:
            self.db.execute("COMMIT")
            return
        if self.suffers("disk-full"):
            raise sqlite3.OperationalError("database or disk is full")
        self.fuse -= 1
        if self.dying or (self.fuse == 0 and not self.survives_commit):
            raise Crash
        self.db.execute("COMMIT")
        self.dying = self.fuse == 0
        if self.suffers("slow-commits") and world.rng.random() < 0.5:
            self.owed_ms += world.rng.randint(500, 6000)
        elif self.suffers("busy-machine"):
            self.owed_ms += world.rng.randint(1, BUSY_COMMIT_MS)

    def save(self):
        tables = {name: self.db.execute(f"SELECT * FROM {name}").fetchall() for name in _REWRITTEN}
        return self.db.execute("SELECT max(id), hash FROM records").fetchone(), tables

    def has(self, head):
        return self.db.execute("SELECT 1 FROM records WHERE id = ? AND hash = ?", head).fetchone()

    def go_back(self, head, tables):
        self.db.execute("DELETE FROM records WHERE id > ?", head[:1])
        for name, rows in tables.items():
            self.db.execute(f"DELETE FROM {name}")
            self.db.executemany(f"INSERT INTO {name} VALUES (?, ?)", rows)
        self._written = self.db.total_changes


_REWRITTEN = ("marks", "withdrawn")


class _Journal(Journal):
    def __init__(self, disk, path):
        super().__init__(disk.db, path)
        self.commit = disk.commit

    def is_in_place(self):
        return True
