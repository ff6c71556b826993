"""Writing a file so that, after any crash, it is either whole or not there."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from controller.errors import CannotRun


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. Unless the block fails, the draft then becomes `path`."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        draft.touch(exist_ok=False)
        try:
            yield draft
            sync(draft)
            draft.replace(path)
            sync(path.parent)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror or error}") from error


def name_beside(journal: Path, what: str, end: str = "") -> Path:
    """A name that is free, such as `table-damaged-20260301T050000Z-1.db`."""
    stem = f"{journal.stem}-{what}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    names = (journal.with_name(f"{stem}-{at}{journal.suffix}{end}") for at in count(1))
    return next(path for path in names if not path.exists())


def identity(path: Path | str) -> tuple[int, int] | None:
    """It changes when another file takes the name."""
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return found.st_dev, found.st_ino


def belongs_to(path: Path, journal: Path) -> bool:
    ends = ("", "-wal", "-shm", "-lease")
    return path.resolve() in (Path(f"{journal.resolve()}{end}") for end in ends)


def sync(path: Path) -> None:
    file = os.open(path, os.O_RDONLY)
    try:
        os.fsync(file)
    finally:
        os.close(file)


def make_folder(folder: Path) -> None:
    if folder.is_dir():
        return
    try:
        folder.mkdir(mode=0o750, parents=True, exist_ok=True)
        hand_over(folder)
        sync(folder.parent)
    except OSError as error:
        raise CannotRun(f"cannot make the folder {folder}: {error.strerror}") from error


def make_private(path: Path) -> None:
    """For a file that holds hidden cards."""
    with suppress(OSError):  # a memory stick has no permissions
        path.chmod(0o640)
    hand_over(path)


def hand_over(path: Path) -> None:
    """What root makes goes to the folder's owner, or the table could not use it."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(OSError):
            os.chown(path, folder.st_uid, folder.st_gid)
