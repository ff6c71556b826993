"""The doctor's checks of the table's files: their owner, the disk, the journal and its clock."""

import ctypes
import json
import os
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from controller.cli.doctor.advice import MAKE_ROOM
from controller.cli.doctor.findings import Finding
from controller.cli.doctor.ports import user_name
from controller.config import Settings
from controller.errors import CannotRun
from controller.journal.backups import backups_in, default_folder
from controller.journal.lease import last_pulse
from controller.journal.reader import Reader, open_reader
from controller.journal.recovery import Altered, recover

PAGE_CHECK_SECONDS = 10
STALE_BACKUP_DAYS = 2
CLOCK_SLACK = timedelta(minutes=1)
EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)  # there was no tableside before this
TIME_ERROR = 5  # from adjtimex(2): nothing is keeping the clock right

_SET_THE_CLOCK = "sudo timedatectl set-ntp true, and see that a time server can be reached"


def check_permissions(config: Path, settings: Settings) -> Iterator[Finding]:
    journal, camera, user = settings.journal.path, settings.camera, user_name()
    folder = _nearest_existing(journal.parent)
    paths = [folder, *(Path(f"{journal}{end}") for end in ("", "-wal", "-shm", "-lease"))]
    if camera.source:
        paths.append(_nearest_existing(camera.pictures))
        paths += [camera.profile] if camera.learn else []
    shut = [p for p in dict.fromkeys(paths) if _exists(p) and not os.access(p, os.W_OK)]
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
    secret = settings.mqtt.password or re.search(
        "password=|:[^/]*@", settings.studio.database or ""
    )
    if secret and config.stat().st_mode & 0o004:
        whose = "broker" if settings.mqtt.password else "database"
        detail = f"anyone on this machine can read the {whose}'s password in {config}"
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
    last, reached = None, last_pulse(journal).seq
    restore = f"stop the table, then restore a backup: tableside restore --config {config}"
    if reached and not _exists(journal):
        detail = f"{journal} is gone, and the table had reached event {reached}"
        yield Finding("journal", "fault", detail, f"put it back; or {restore}")
    elif not _exists(journal):
        yield Finding("journal", "ok", f"there is none yet; the table will start {journal}")
    else:
        try:
            with open_reader(journal) as reader:
                yield _journal(reader, config, reached)
                if event := reader.last_numbered("event"):
                    last = datetime.fromisoformat(json.loads(event.body)["time"])
        except CannotRun as error:
            readable = os.access(journal, os.R_OK) and os.access(journal.parent, os.W_OK)
            mend = restore if readable else "run this as the table's user"
            yield Finding("journal", "fault", str(error), mend)
    yield check_clock(datetime.now(UTC), last, synchronised=_synchronised())


def _journal(reader: Reader, config: Path, reached: int) -> Finding:
    try:
        state = recover(reader)
    except Altered as error:
        raise sqlite3.DatabaseError(error) from error
    if state.seq < reached:
        detail = f"it ends at event {state.seq}, and the table had reached {reached}"
        mend = "after a restore this is expected; otherwise the disk loses writes, so replace it"
        return Finding("journal", "warning", detail, mend)
    detail = f"shoe {state.shoe.number}, event {state.seq}; this shoe loads"
    verify = f"`tableside verify --config {config}` checks every record"
    try:
        if damage := reader.file_damage(seconds=PAGE_CHECK_SECONDS):
            raise sqlite3.DatabaseError(damage)
    except TimeoutError:
        return Finding("journal", "ok", f"{detail}, but there is too much to read here; {verify}")
    return Finding("journal", "ok", f"{detail} and the file is sound; {verify}")


def check_backups(journal: Path, table: str) -> Iterator[Finding]:
    """Backups that have stopped. A table that has made none here may make them elsewhere."""
    if backups := dict(backups_in(default_folder(journal), table)):
        newest = backups[max(backups)]
        days = int(time.time() - newest.stat().st_mtime) // 86_400
        if days < STALE_BACKUP_DAYS:
            yield Finding("backup", "ok", f"the newest is {newest}")
        else:
            mend = "see why: journalctl -u 'tableside-backup@*' -e; systemctl list-timers"
            yield Finding("backup", "warning", f"the newest is {days} days old", mend)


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
    return next(place for place in (path, *path.parents) if _exists(place))


def _exists(path: Path) -> bool:
    """`Path.exists` raises where this user may not look."""
    return os.access(path, os.F_OK)
