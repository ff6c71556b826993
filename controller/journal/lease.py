"""The file beside a journal: it keeps a second daemon out, and shows a lost tail."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from controller.errors import CannotRun

_SIZE = 256


class Pulse(BaseModel):
    """The highest numbers committed, and when the table last had sight of the cards."""

    v: int = 1
    seq: int = 0
    ledger: int = 0
    shoe: int = 0
    boot: str = ""  # the steady clock starts again with the machine
    sighted_ms: int | None = None
    restored: bool = False  # a backup was put back, and the table has not run since


class InUse(CannotRun):
    pass


def lease_path(journal: Path) -> Path:
    return Path(f"{journal.resolve()}-lease")


def last_pulse(journal: Path) -> Pulse:
    """For a reader, which takes no lease."""
    try:
        with lease_path(journal).open("rb") as file:
            return Pulse.model_validate_json(file.read(_SIZE))
    except (OSError, ValidationError):
        return Pulse()


def _encoded(pulse: Pulse) -> bytes:
    return pulse.model_dump_json().encode().ljust(_SIZE)


class Lease:
    def __init__(self, journal: Path) -> None:
        self._journal, path = journal, lease_path(journal)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o640)
        except OSError as error:
            raise CannotRun(f"cannot open the journal {journal}: {error.strerror}") from error
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            raise InUse(f"the journal {journal} is in use by another tableside") from None

    def read(self) -> Pulse:
        return last_pulse(self._journal)

    def write(self, pulse: Pulse) -> None:
        """Never synced: an old pulse only makes the table more careful."""
        with suppress(OSError):
            os.pwrite(self._file, _encoded(pulse), 0)

    def write_for_good(self, pulse: Pulse) -> None:
        os.pwrite(self._file, _encoded(pulse), 0)
        os.fsync(self._file)

    def release(self) -> None:
        os.close(self._file)
