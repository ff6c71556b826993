"""Putting a backup in a journal's place."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from controller.errors import CannotRun
from controller.journal.archiving import take_lease
from controller.journal.backups import (
    backups_in,
    copy_archives,
    copy_journal,
    default_folder,
    problem_with,
    time_stamp,
)
from controller.journal.files import make_private, replacing, sync
from controller.journal.lease import InUse, Pulse
from controller.journal.numbers import dealt_on_here, highest, last_numbers, seconds_since
from controller.journal.origin import check_owner
from controller.journal.reader import open_reader
from controller.journal.records import UNREADABLE


class Restoration(NamedTuple):
    backup: Path
    kept: Path | None  # the journal that was replaced
    seq: int
    seq_reached: int  # the highest known to have been used
    missing_archives: int
    clock_behind: bool


def restore_backup(journal: Path, table: str, source: Path | None) -> Restoration:
    """`source` is a backup, or a folder whose newest is wanted."""
    journal, backup = journal.resolve(), _chosen(source or default_folder(journal), table)
    if backup.resolve() == journal:
        raise CannotRun(f"{backup} is the journal itself; name a backup")
    try:
        lease = take_lease(journal)
    except InUse as error:
        raise CannotRun(f"{error}; stop the table first") from None
    try:
        with replacing(journal) as draft:
            make_private(draft)
            with open_reader(backup) as reader:
                check_owner(reader, table, f"the backup {backup}")
                copy_journal(reader, draft, journal)
            if problem := problem_with(draft):
                raise CannotRun(f"the backup {backup} is not sound, so nothing changed: {problem}")
            with open_reader(draft) as reader:
                archived, own = reader.archives(), last_numbers(reader)
                boot = left.boot if dealt_on_here(reader, left := lease.read()) else ""
                clock_behind = not boot and seconds_since(reader, time.time_ns() // 1_000_000) < 0
            missing, damaged = copy_archives(archived, backup, journal, recheck=True)
            reached = [own, left]
            with suppress(CannotRun, *UNREADABLE), open_reader(journal) as replaced:
                reached.append(last_numbers(replaced))
            # The daemon reads this as it starts, and jumps past these numbers.
            pulse = highest(Pulse(restored=True, boot=boot), *reached)
            lease.write_for_good(pulse)
            kept = _set_aside(journal)
    finally:
        lease.release()
    return Restoration(backup, kept, own.seq, pulse.seq, missing + len(damaged), clock_behind)


def _chosen(source: Path, table: str) -> Path:
    if source.is_file():
        return source
    numbered = dict(backups_in(source, table))
    if not numbered:
        raise CannotRun(f"there is no backup of table {table} at {source}")
    return numbered[max(numbered)]


def _set_aside(journal: Path) -> Path | None:
    """The journal's name is never left empty, or a table would start afresh after a crash."""
    wal, stamp = Path(f"{journal}-wal"), time_stamp()
    names = (f"{journal.stem}-replaced-{stamp}-{at}{journal.suffix}" for at in range(1, 1000))
    kept = next(path for path in map(journal.with_name, names) if not path.exists())
    found = journal.exists()
    if found:
        kept.hardlink_to(journal)
    if wal.exists():
        wal.replace(f"{kept}-wal")
    Path(f"{journal}-shm").unlink(missing_ok=True)
    sync(journal.parent)
    return kept if found else None
