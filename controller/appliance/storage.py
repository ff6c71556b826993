"""The doctor's checks of the table's files: their owner, the disk, the journal and its clock."""

import ctypes
import fcntl
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from controller.appliance.advice import MAKE_ROOM
from controller.appliance.findings import Finding
from controller.appliance.ports import user_name
from controller.config import Settings
from controller.errors import CannotRun
from controller.journal.reader import Reader, open_reader
from controller.journal.recall import Altered, recover

PAGE_CHECK_SECONDS = 10
CLOCK_SLACK = timedelta(minutes=1)
EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)  # there was no tableside before this
TIME_ERROR = 5  # from adjtimex(2): nothing is keeping the clock right

_SET_THE_CLOCK = "sudo timedatectl set-ntp true, and see that a time server can be reached"


def is_running(journal: Path) -> bool:
    """Whether a daemon holds the journal's lease. Asking takes nothing from one that does."""
    try:
        with Path(f"{journal.resolve()}-lease").open("rb") as lease:
            fcntl.flock(lease, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def check_permissions(config: Path, settings: Settings) -> Iterator[Finding]:
    journal, camera, user = settings.journal.path, settings.camera, user_name()
    folder = _nearest_existing(journal.parent)
    paths = [folder, *(Path(f"{journal}{end}") for end in ("", "-wal", "-shm", "-lease"))]
    if camera.source:
        paths.append(_nearest_existing(camera.pictures))
        paths += [camera.profile] if camera.learn else []
    shut = [p for p in dict.fromkeys(paths) if os.path.exists(p) and not os.access(p, os.W_OK)]  # noqa: PTH110
    owner = folder.stat().st_uid
    if not folder.is_dir():
        yield Finding("permissions", "fault", f"{folder} is not a folder", "correct journal.path")
    elif os.statvfs(folder).f_flag & os.ST_RDONLY:
        mend = "a failing disk turns read-only: look in `journalctl -k`, and replace it"
        yield Finding("permissions", "fault", f"the disk under {folder} is read-only", mend)
    elif shut:
        names = " ".join(map(str, shut))
        mend = f"run this as the table's user; if that is {user}: sudo chown {user}: {names}"
        yield Finding("permissions", "fault", f"{user} cannot write {names}", mend)
    elif os.geteuid() == 0 and owner != 0:
        detail = f"root may do anything, and the table belongs to {user_name(owner)}"
        mend = f"sudo -u {user_name(owner)} tableside doctor --config {config}"
        yield Finding("permissions", "warning", detail, mend)
    else:
        yield Finding("permissions", "ok", f"{user} can write in {folder}")
    if settings.mqtt.password and config.stat().st_mode & 0o004:
        detail = f"anyone on this machine can read the broker's password in {config}"
        yield Finding("permissions", "warning", detail, f"sudo chmod o-r {config}")


def check_disk(settings: Settings) -> Finding:
    folder, least = _nearest_existing(settings.journal.path.parent), settings.journal.warn_megabytes
    free = shutil.disk_usage(folder).free >> 20
    detail = f"{free:,} MB is free under {folder}"
    if free >= max(least, 1):
        return Finding("disk", "ok", detail)
    detail += f", and journal.warn_megabytes is {least:,}"
    return Finding("disk", "fault", detail, MAKE_ROOM)


def check_journal_and_clock(config: Path, journal: Path) -> Iterator[Finding]:
    last = None
    if not os.path.exists(journal):  # noqa: PTH110 - Path.exists raises if it may not look
        yield Finding("journal", "ok", f"there is none yet; the table will start {journal}")
    else:
        try:
            with open_reader(journal) as reader:
                yield _journal(reader, config)
                if event := reader.last_numbered("event"):
                    last = datetime.fromisoformat(json.loads(event.body)["time"])
        except CannotRun as error:
            mend = f"stop the table, then restore a backup: tableside restore --config {config}"
            if not os.access(journal, os.R_OK):
                mend = "run this as the table's user"
            yield Finding("journal", "fault", str(error), mend)
    yield check_clock(datetime.now(UTC), last, synchronised=_synchronised())


def _journal(reader: Reader, config: Path) -> Finding:
    try:
        state = recover(reader)
    except Altered as error:
        raise sqlite3.DatabaseError(error) from error
    detail = f"shoe {state.shoe.number}, event {state.seq}; this shoe loads"
    verify = f"`tableside verify --config {config}` checks every record"
    deadline = time.monotonic() + PAGE_CHECK_SECONDS
    reader.db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    try:
        (verdict,) = reader.db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
            raise
        return Finding("journal", "ok", f"{detail}, but there is too much to read here; {verify}")
    finally:
        reader.db.set_progress_handler(None, 0)
    if verdict != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))
    return Finding("journal", "ok", f"{detail} and the file is sound; {verify}")


def check_clock(now: datetime, last_event: datetime | None, *, synchronised: bool) -> Finding:
    detail = f"it is {now:%Y-%m-%d %H:%M:%S} UTC"
    if now < EARLIEST:
        return Finding("clock", "fault", f"{detail} here, which is long past", _SET_THE_CLOCK)
    if last_event and now < last_event - CLOCK_SLACK:
        detail += f", before the journal's last event, at {last_event:%Y-%m-%d %H:%M:%S}"
        if synchronised:
            mend = "the clock is right now; note for the auditors that it was ahead"
            return Finding("clock", "warning", detail, mend)
        return Finding("clock", "fault", detail, _SET_THE_CLOCK)
    if not synchronised:
        return Finding("clock", "warning", f"{detail}, with no time server", _SET_THE_CLOCK)
    return Finding("clock", "ok", f"{detail}, synchronised")


def _synchronised() -> bool:
    """A zeroed `struct timex` only reads. Where there is no such call, the system keeps time."""
    adjtimex = getattr(ctypes.CDLL(None), "adjtimex", None)
    return adjtimex is None or 0 <= adjtimex(ctypes.create_string_buffer(512)) < TIME_ERROR


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.exists(place))  # noqa: PTH110
