"""Copying a journal while it is written."""

import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from controller.errors import CannotRun
from controller.journal.archives import BadArchive, file_name, folder_of, linked
from controller.journal.archiving import is_sound
from controller.journal.chain import Unsound, chain_of, check_file
from controller.journal.files import (
    belongs_to,
    hand_over,
    make_folder,
    make_private,
    replacing,
    sync,
)
from controller.journal.reader import Reader, open_reader
from controller.journal.records import UNREADABLE, Archived

RESERVE_BYTES = 200 << 20  # left for the table, on its own disk
_ABANDONED_SECONDS = 24 * 3600
_PAGES_AT_ONCE = 256


class Backup(NamedTuple):
    file: Path
    problem: str | None  # if there is one, nothing is pruned
    pruned: list[Path]
    missing_archives: int


def default_folder(journal: Path) -> Path:
    return journal.parent / "backups"


def back_up(journal: Path, table: str, destination: Path | None, keep: int | None) -> Backup:
    """`destination` is a folder, unless it has an ending such as .db and is not one already."""
    folder, target = destination or default_folder(journal), None
    if folder.suffix and not folder.is_dir():
        folder, target = folder.parent, folder
        _refuse_to_overwrite(target, journal)
    with open_reader(journal) as source:
        make_folder(folder)
        _clear_drafts(folder)
        _check_room(source, journal, folder)
    numbered = dict(backups_in(folder, table))
    # Numbered, so that pruning keeps the newest whatever the clock has done.
    path = target or folder / f"{table}-{max(numbered, default=0) + 1:06}-{time_stamp()}.db"
    try:
        with replacing(path) as draft:
            make_private(draft)
            with open_reader(journal) as source:
                archived = source.archives()
                copy_journal(source, draft, path)
            if problem := problem_with(draft):
                path = folder / f"{table}-unsound.db"
                draft.replace(path)
                raise Unsound(problem)
    except Unsound as unsound:
        return Backup(path, str(unsound), [], 0)
    missing, damaged = copy_archives(archived, journal, path, recheck=False)
    if damaged:
        return Backup(path, f"the archive {damaged[0]} is damaged", [], missing)
    with suppress(OSError):  # so that the table knows of backups that go elsewhere
        _stamp(journal).touch()
        hand_over(_stamp(journal))
    older = [numbered[number] for number in sorted(numbered, reverse=True)]
    pruned = older[keep - 1 :] if keep and not target else []
    for old in pruned:
        try:
            old.unlink(missing_ok=True)
        except OSError as error:
            raise CannotRun(f"cannot prune {old}: {error.strerror}") from error
    return Backup(path, None, pruned, missing)


def last_backed_up(journal: Path, table: str) -> float | None:
    """When the last sound backup was made, wherever it went, as a Unix time."""
    times = []
    for path in (_stamp(journal), *dict(backups_in(default_folder(journal), table)).values()):
        with suppress(OSError):
            times.append(path.stat().st_mtime)
    return max(times, default=None)


def _stamp(journal: Path) -> Path:
    return Path(f"{journal.resolve()}-backed-up")


def backups_in(folder: Path, table: str) -> Iterator[tuple[int, Path]]:
    name = re.compile(rf"{re.escape(table)}-(\d{{6,}})-\d{{8}}T\d{{6}}Z\.db")
    for path in folder.glob("*.db"):
        if match := name.fullmatch(path.name):
            yield int(match[1]), path


def time_stamp() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"


def _refuse_to_overwrite(target: Path, journal: Path) -> None:
    """Only an earlier backup may be replaced. A journal in use is in WAL mode; a backup is not."""
    if belongs_to(target, journal):
        raise CannotRun(f"{target} is the journal itself; name another place")
    if target.exists():
        with suppress(CannotRun), open_reader(target) as earlier:
            if earlier.db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
                return
        raise CannotRun(f"{target} is there already and is not a backup; name another file")


def _clear_drafts(folder: Path) -> None:
    """A power cut in mid-copy leaves one behind."""
    with suppress(OSError):
        for draft in folder.glob(".*.draft"):
            if abs(time.time() - draft.stat().st_mtime) > _ABANDONED_SECONDS:
                draft.unlink()


def _check_room(source: Reader, journal: Path, folder: Path) -> None:
    """A backup must never be what fills the table's disk."""
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    (needed,) = source.db.execute(query).fetchone()
    if folder.stat().st_dev == journal.stat().st_dev:
        needed += RESERVE_BYTES
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise CannotRun(
            f"{folder} has {free >> 20:,} MB free, and a backup there needs {needed >> 20:,} MB; "
            "make room, name another disk, or run `tableside archive`"
        )


def copy_journal(source: Reader, draft: Path, path: Path) -> None:
    """From the reader's snapshot, into one file that needs no -wal beside it."""
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            # Flushed a little at a time, or the table's next commit would wait for all of it.
            source.db.backup(copy, pages=_PAGES_AT_ONCE, progress=lambda *_: sync(draft))
            # However it is put back, the table then knows that it may have dealt on since.
            copy.execute("REPLACE INTO marks SELECT 'backup', max(id) FROM records")
            copy.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError as error:
        raise CannotRun(f"cannot write {path}: {error}") from error


def problem_with(copy: Path) -> str | None:
    """The chain and the file. Unlike a rerun, these cannot come out otherwise after an upgrade."""
    with open_reader(copy) as journal:
        try:
            last = max((shoe.last for shoe, _ in linked(journal.archives())), default=0)
            records = journal.records()
            for _ in chain_of(journal, records, last, journal.hash_before(last + 1)):
                pass
            check_file(journal)
        except (Unsound, BadArchive) as error:
            return str(error)
        except (sqlite3.DatabaseError, *UNREADABLE):
            return "the file is damaged"
    return None


def copy_archives(
    archived: list[Archived], source: Path, destination: Path, *, recheck: bool
) -> tuple[int, list[Path]]:
    """Copy those that one journal has beside it and the other lacks.

    Gives how many neither has, and which could not be copied because they are damaged.
    """
    missing, damaged = 0, []
    for shoe, previous in linked(archived):
        original, copy = (folder_of(end) / file_name(shoe) for end in (source, destination))
        if is_sound(copy, shoe, previous) if recheck else copy.exists():
            continue
        if not original.exists():
            missing += 1
            continue
        make_folder(copy.parent)
        try:
            with replacing(copy) as draft:
                make_private(draft)
                shutil.copyfile(original, draft)
                if not is_sound(draft, shoe, previous):
                    raise BadArchive
        except BadArchive:
            damaged.append(original)
    return missing, damaged
