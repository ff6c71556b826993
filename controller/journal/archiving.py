"""Moving old shoes out of the journal.

Their files are written and read back first, which is safe while the table deals. Only the
last step, dropping their records, needs the journal's lease.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from controller.errors import CannotRun
from controller.journal.archives import BadArchive, file_name, folder_of, pack, unpack
from controller.journal.files import make_folder, make_private, replacing
from controller.journal.lease import InUse, Lease, lease_path
from controller.journal.reader import Reader, open_reader
from controller.journal.records import UNREADABLE, Archived, Record, fits, moment_of
from controller.journal.schema import unusable
from controller.journal.shoes import in_play_from, stretches_of
from controller.journal.trail import Stretch
from controller.journal.writer import DiskFailure, Journal
from controller.table.inputs import Moment


class Outcome(NamedTuple):
    packed: list[Archived]
    moved: bool  # false while the table runs
    unsent: int  # shoes that were old enough, but that the broker has yet to acknowledge


class Describer:
    """Works out an archive's header from its records."""

    def __init__(self) -> None:
        self._first: Record | None = None
        self._last: Record | None = None
        self._shoe = 0
        self._corrects: list[int] = []
        self._span: tuple[int, ...] = ()
        self._at = Moment(0, 0)

    def take(self, record: Record) -> None:
        self._first, self._last = self._first or record, record
        if record.kind == "input":
            self._at = moment_of(record)
            times = (*self._span, self._at.wall_ms)
            self._span = min(times), max(times)
        elif record.type == "carried":
            self._shoe = record.shoe
        elif record.type == "correction":
            self._corrects.append(record.shoe)

    def described(self) -> Archived | None:
        if not (self._first and self._last and self._span):
            return None
        earliest_ms, latest_ms = self._span
        return Archived(
            self._shoe,
            self._first.id,
            self._last.id,
            self._last.hash.hex(),
            earliest_ms,
            latest_ms,
            min([self._shoe, *self._corrects]),
            *self._at,
        )


def archive_shoes(
    path: Path, keep: int, progress: Callable[[float], None] = lambda share: None
) -> Outcome:
    """Raises `BadArchive`, and moves nothing, if a shoe does not match its hashes."""
    with open_reader(path) as journal:
        if journal.file_damage():
            raise BadArchive("the journal's file is damaged")
        stretches = stretches_of(journal)
        in_play = in_play_from(journal, stretches)
        old = [stretch for stretch in stretches[:-keep] if stretch.last < in_play]
        waiting = journal.outgoing(journal.mark("sent") or 0, 1)
    ready = [stretch for stretch in old if not waiting or stretch.last < waiting[0].id]
    packed: list[Archived] = []
    for stretch in ready:
        # A snapshot a shoe, since a long one would keep the table's WAL growing.
        with open_reader(path) as journal:
            packed.append(_pack(journal, stretch, folder_of(path)))
        progress(len(packed) / len(ready))
    return Outcome(packed, bool(packed) and _shed(path, packed), len(old) - len(ready))


def _pack(journal: Reader, stretch: Stretch, folder: Path) -> Archived:
    def records() -> Iterator[Record]:
        return journal.between(stretch.first, stretch.last)

    start = previous = journal.hash_before(stretch.first)
    describer = Describer()
    for record in records():
        try:
            describer.take(record)
        except UNREADABLE:
            raise BadArchive(f"record {record.id} cannot be read") from None
        if not fits(previous, record):
            raise BadArchive(f"record {record.id} does not match its hash")
        previous = record.hash
    shoe = describer.described()
    if shoe is None or shoe[:3] != stretch:
        raise BadArchive(f"records of shoe {stretch.shoe} are missing")
    path = folder / file_name(shoe)
    if not is_sound(path, shoe, start):
        make_folder(folder)
        with replacing(path) as draft:
            make_private(draft)
            pack(draft, shoe, records())
            if not is_sound(draft, shoe, start):
                raise CannotRun(f"{path} does not read back as it was written; check the disk")
    return shoe


def is_sound(path: Path, shoe: Archived, previous: bytes) -> bool:
    try:
        for _ in unpack(path, shoe, previous):
            pass
    except BadArchive:
        return False
    return True


def _shed(path: Path, packed: list[Archived]) -> bool:
    with ExitStack() as stack:
        try:
            stack.callback(take_lease(path).release)
        except InUse:
            return False
        journal = stack.enter_context(closing(Journal.open(path)))
        try:
            for shoe in packed:
                first, last = journal.first("1 ORDER BY id"), journal.first("id = ?", shoe.last)
                if not (first and last and (first.id, last.hash.hex()) == (shoe.first, shoe.hash)):
                    raise CannotRun(f"the journal {path} changed meanwhile; run archive again")
                with journal.transaction():
                    journal.shed(shoe)
            # With no room to shrink the file, its freed pages are still used again.
            with suppress(sqlite3.OperationalError):
                journal.db.execute("VACUUM")
        except DiskFailure as error:
            raise CannotRun(f"cannot write the journal {path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise unusable(path, error) from error
    return True


def take_lease(path: Path) -> Lease:
    new = not lease_path(path).exists()
    lease = Lease(path)
    if new:
        make_private(lease_path(path))
    return lease
