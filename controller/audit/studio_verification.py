"""Checking the studio's copies of the journals: a table at a time on each processor."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from controller.audit.layers import Finding, Layers, Witnesses
from controller.audit.pictures import PictureCheck
from controller.audit.saved_events import KeptEvents
from controller.journal.chain import Unsound, named
from controller.journal.records import UNREADABLE, Record, fits, moment_of
from controller.studio.connecting import connect
from controller.studio.database import LANDMARKS, landmarks_of
from controller.studio.reading import StudioTrail

Progress = Callable[[float], None]
MOST_PROCESSES = 8  # each has a connection


def verify_tables(
    url: str,
    tables: Sequence[str],
    span: tuple[float, float] | None,
    heads: Collection[str],
    events: Sequence[Path],
    pictures: Path | None,
    progress: Progress,
) -> list[Finding]:
    """With a `span` of time, only the shoes that were dealt in it."""
    check = partial(_verify_table, url, span, heads, events, pictures)
    if len(tables) == 1:
        return [check(tables[0], progress)]
    processes = min(len(tables), len(os.sched_getaffinity(0)), MOST_PROCESSES)
    pool = ProcessPoolExecutor(processes, get_context("spawn"))
    try:
        findings = [pool.submit(check, table) for table in tables]
        for done, _ in enumerate(as_completed(findings), 1):
            progress(done / len(tables))
    finally:
        pool.shutdown(cancel_futures=True)
    return [finding.result() for finding in findings]


def _verify_table(
    url: str,
    span: tuple[float, float] | None,
    heads: Collection[str],
    events: Sequence[Path],
    pictures: Path | None,
    table: str,
    progress: Progress = lambda share: None,
) -> Finding:
    finding = Finding(table)
    with connect(url) as db, closing(KeptEvents(events, table)) as kept:
        trail = StudioTrail(db, table)
        first, last = 1, trail.last_id
        if span:
            if not (shoes := trail.shoes_within(*span, corrected=False)):
                return finding
            first, last = trail.stretches[shoes[0]].first, trail.stretches[shoes[-1]].last
            finding.note(f"only shoes {shoes[0]} to {shoes[-1]} were checked")
        witnesses = Witnesses(kept, set(heads), PictureCheck(pictures) if pictures else None)
        try:
            _Walk(trail, first, last, finding).run(witnesses, progress)
        except Unsound as error:
            finding.fail(str(error), last=True)
    return finding


class _Walk:
    def __init__(self, trail: StudioTrail, first: int, last: int, finding: Finding) -> None:
        self._trail, self._finding = trail, finding
        self._first, self._last = first, last
        self._hidden_from = trail.last_id + 1 if trail.sees_hidden else trail.in_play_from

    def run(self, witnesses: Witnesses, progress: Progress) -> None:
        trail, first, last = self._trail, self._first, self._last
        try:
            cause = trail.input_before(first)
            resume_at = moment_of(cause) if cause else None
        except UNREADABLE:
            raise Unsound(f"the input before record {first} is altered") from None
        layers = Layers(self._finding, witnesses, self._coup, dict(trail.withdrawn), resume_at)
        landmarks: list[Record] = []
        try:
            for record, previous in self._chain():
                layers.take(record, previous)
                if record.type == "carried":
                    self._check_landmarks(landmarks, record.id - 1)
                    progress((record.id - first) / (last - first + 1))
                if record.type in LANDMARKS:
                    landmarks.append(record)
            self._check_landmarks(landmarks, last)
            layers.finish(whole=last == trail.last_id)
            layers.check_witnesses()
        finally:
            layers.total_up()
        visible = range(first, min(last, self._hidden_from - 1))
        layers.check_withdrawn({run for run in trail.withdrawn.items() if run[1] in visible})
        if self._hidden_from <= last:
            self._finding.note(
                f"from record {self._hidden_from}, the shoe in play is hidden from this role: "
                "its results and slips were checked, but not its hashes or readings"
            )

    def _chain(self) -> Iterator[tuple[Record, bytes | None]]:
        trail = self._trail
        expected, previous = self._first, trail.hash_before(self._first)
        for record in trail.records(self._first, self._last):
            if expected != record.id and expected < self._hidden_from:
                raise Unsound(f"record {expected} is missing")
            if record.id >= self._hidden_from:
                # The shoe may end while it is read, and the rest of it then comes into view.
                if record.type != "reading":
                    yield Record._make((*record[:-1], None)), previous
                expected, previous = record.id + 1, None
                continue
            if not (previous and fits(previous, record)):
                raise Unsound(f"{named(record)} is altered: it does not match its hash")
            yield record, previous
            expected, previous = record.id + 1, record.hash
        if expected <= self._last and expected < self._hidden_from:
            raise Unsound(f"record {expected} and all after it are missing")
        if self._last == trail.last_id and trail.sees_hidden and previous != trail.last_hash:
            raise Unsound("the last record is not the one that the table sent")

    def _check_landmarks(self, records: list[Record], last: int) -> None:
        """Reports find their shoes by these. `records` is emptied."""
        if records:
            stored = self._trail.landmarks(records[0].id, last)
            if differing := set(stored).symmetric_difference(landmarks_of(records)):
                at = min(row[0] for row in differing)
                raise Unsound(f"the `landmarks` table is altered at record {at}")
        records.clear()

    def _coup(self, shoe: int, coup: int) -> Iterator[Record]:
        if stretch := self._trail.stretches.get(shoe):
            records = self._trail.records(stretch.first, stretch.last)
            yield from (one for one in records if (one.shoe, one.coup) == (shoe, coup))
