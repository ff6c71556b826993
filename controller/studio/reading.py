"""The studio's copies of the journals, as the audit commands read them.

Records are only ever added. So a reader notes each table's last one and stops there, and needs no
long transaction, which would keep PostgreSQL from tidying up after the tables.
"""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import time
from itertools import islice, pairwise
from typing import Any

from controller.journal.records import FIRST_HASH, Record, fits
from controller.journal.trail import STARTS, Detail, Step, Stretch, Trail, correcting
from controller.studio.connecting import Connection, one
from controller.table.entries import timestamp

_BATCH = 5000
_LOST = Stretch(0, 1, 0)  # a shoe of which only corrections are left
_LAST_MS = 253_402_300_799_999  # of the year 9999

_COLUMNS = "id, kind, type, shoe, coup, number, key, body, hash"
_BETWEEN = "FROM tableside.records WHERE table_name = %s AND id BETWEEN %s AND %s"

# The condition repeats that of an index, to the letter.
_OUTLINE = """SELECT id, type, shoe, time FROM tableside.landmarks WHERE table_name = %s
    AND type IN ('carried', 'shoe-started', 'correction', 'Booted', 'Reconfigured')
    AND id <= %s ORDER BY id"""

# Each record comes with the hash before it. One that follows a gap is sent, to fail its check.
_SIFTED = f"""
WITH shoe AS MATERIALIZED (
    SELECT {_COLUMNS}, lag(hash) OVER earlier AS previous, lag(id) OVER earlier AS before,
        max(id) FILTER (WHERE kind = 'input') OVER earlier AS cause
    {_BETWEEN} WINDOW earlier AS (ORDER BY id ROWS UNBOUNDED PRECEDING)
)
SELECT {_COLUMNS}, previous FROM shoe WHERE id >= %s AND (
    type = ANY (%s)
    OR (type IN ('card', 'slip')
        AND coup NOT IN (SELECT coup FROM shoe WHERE type IN ('result', 'void')))
    OR id IN (SELECT cause FROM shoe WHERE type IN ('result', 'void'))
    OR (id != before + 1 AND hash IS NOT NULL)
) ORDER BY id"""
_TOTALS = [
    "settlement", "result", "void", "correction", "irregularity", "carried", "handover",
    "declined", "Action", "Booted", "Correct",
]  # fmt: skip


def table_names(db: Connection) -> list[str]:
    """Those that this role may read."""
    return sorted(name for (name,) in db.execute("SELECT name FROM tableside.tables"))


def day_of_studio(db: Connection) -> tuple[str, time]:
    """Its time zone and closing hour."""
    zone, closes = one(db.execute("SELECT time_zone, closes FROM tableside.day"))
    return zone, closes


def set_day(db: Connection, zone: str, closes: time) -> None:
    db.execute("UPDATE tableside.day SET time_zone = %s, closes = %s", (zone, closes))


class StudioTrail(Trail):
    def __init__(self, db: Connection, table: str) -> None:
        super().__init__(table)
        self._db = db
        db.execute("SET jit = off; SET work_mem = '32MB'")
        query = "SELECT last_id, last_hash, in_play_from, sees_hidden FROM tableside.tables"
        row = one(db.execute(f"{query} WHERE name = %s", (table,)))
        self.last_id, self.last_hash, self.in_play_from, self.sees_hidden = row
        query = "SELECT first, last FROM tableside.withdrawn WHERE table_name = %s AND last < %s"
        self.withdrawn = dict(self._rows(f"{query} ORDER BY last", self.last_id))
        outline = self._rows(_OUTLINE, self.last_id)
        carried = [(shoe, at) for at, kind, shoe, _ in outline if kind == "carried"]
        self.stretches = {
            shoe: Stretch(shoe, 1 if first == carried[0][1] else first, after - 1)
            for (shoe, first), (_, after) in pairwise([*carried, (0, self.last_id + 1)])
        }
        self._corrections: dict[int, list[int]] = {}
        for at, kind, shoe, _ in outline:
            if kind == "correction":
                self._corrections.setdefault(shoe, []).append(at)
        self.shoes = sorted({*self.stretches, *self._corrections})
        self._began = {shoe: when for _, kind, shoe, when in outline if kind == "shoe-started"}
        self._starts = [at for at, kind, _, _ in outline if kind in STARTS]

    def _rows(self, query: str, *values: object) -> list[Any]:
        # A plan made for any values would not know how few records a shoe has.
        found = self._db.execute(query, (self.table, *values), binary=True, prepare=False)
        return found.fetchall()

    def shoes_within(
        self, since_ms: float, until_ms: float, *, corrected: bool = True
    ) -> list[int]:
        since, until = (
            timestamp(math.ceil(min(max(ms, 0), _LAST_MS))) for ms in (since_ms, until_ms)
        )
        query = """SELECT DISTINCT shoe FROM tableside.landmarks WHERE table_name = %s
            AND time >= %s AND time < %s AND (%s OR type != 'correction')"""
        found = {shoe for (shoe,) in self._rows(query, since, until, corrected)}
        # A coup that never ended has no landmark.
        found.update(
            shoe
            for shoe, after in pairwise([*self.stretches, 0])
            if (
                (self._began.get(shoe) or "") < until and (self._began.get(after) or until) >= since
            )
        )
        return [shoe for shoe in self.shoes if shoe in found]

    def steps(self, shoe: int, detail: Detail = "all") -> Iterator[Step]:
        _, first, last = self.stretches.get(shoe, _LOST)
        if detail == "all":
            yield from self._steps(self._checked(first, last))
        else:
            # An ending that was withdrawn has settled nothing.
            lost = any(a <= last and b >= first for a, b in self.withdrawn.items())
            types = _TOTALS + ["slip"] * (lost or detail == "ledger")
            yield from self._steps(self._sound(self._rows(_SIFTED, first - 1, last, first, types)))
        for correction in (at for at in self._corrections.get(shoe, ()) if at > last):
            cause = self.input_before(correction)
            steps = self._steps(self._checked(cause.id if cause else correction, self.last_id))
            yield from correcting(islice(steps, 1), shoe)

    def each_shoe(self, shoes: Iterable[int], detail: Detail) -> Iterator[Iterable[Step]]:
        """The database works on the next shoe while the caller has this one."""
        with ThreadPoolExecutor(1) as reader:
            ahead = deque[Future[list[Step]]]()
            for shoe in shoes:
                ahead.append(reader.submit(list, self.steps(shoe, detail)))
                if len(ahead) > 1:
                    yield ahead.popleft().result()
            yield from (read.result() for read in ahead)

    def starts(self, shoe: int) -> Iterator[Step]:
        _, first, last = self.stretches.get(shoe, _LOST)
        for at in self._starts[bisect_left(self._starts, first) : bisect_right(self._starts, last)]:
            yield from self._steps(self._checked(at, at))

    def records(self, first: int, last: int) -> Iterator[Record]:
        """Nothing is checked. The batches grow, as many callers want only the first few."""
        size = 100
        while first <= last:
            until = min(first + size - 1, last)
            query = f"SELECT {_COLUMNS} {_BETWEEN} ORDER BY id"
            yield from map(Record._make, self._rows(query, first, until))
            first, size = until + 1, min(4 * size, _BATCH)

    def hash_before(self, record_id: int) -> bytes | None:
        before = self.records(record_id - 1, record_id - 1)
        return next((record.hash for record in before), FIRST_HASH)

    def input_before(self, record_id: int) -> Record | None:
        for last in range(record_id - 1, 0, -100):
            if inputs := [one for one in self.records(last - 99, last) if one.kind == "input"]:
                return inputs[-1]
        return None

    def landmarks(self, first: int, last: int) -> list[tuple[Any, ...]]:
        query = """SELECT id, type, shoe, coup, round, time FROM tableside.landmarks
            WHERE table_name = %s AND id BETWEEN %s AND %s"""
        return self._rows(query, first, last)

    def _checked(self, first: int, last: int) -> Iterator[Record]:
        previous = self.hash_before(first)
        for record in self.records(first, last):
            if self._is_sound(record, previous):
                yield record
            previous = record.hash

    def _sound(self, rows: Sequence[tuple[Any, ...]]) -> Iterator[Record]:
        for row in rows:
            if self._is_sound(record := Record._make(row[:-1]), row[-1] or FIRST_HASH):
                yield record

    def _is_sound(self, record: Record, previous: bytes | None) -> bool:
        if record.hash is None or previous is None or fits(previous, record):
            return True
        self._flaw_misfit(record)
        return False
