"""The locks that admit one writer to a journal, and the file beside it that shows a lost tail.

The file is locked, as the first release expects. So is one byte of the journal's folder, chosen by
the journal's name: nobody can delete that while the journal is there.
"""

import fcntl
import hashlib
import os
import struct
from contextlib import ExitStack, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from controller.errors import CannotRun
from controller.journal.files import identity

_SIZE = 256
_LOCK = struct.Struct("hhqqi")  # as in fcntl(2): type, whence, start, length, pid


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


def is_held(journal: Path) -> bool:
    """Whether there is a writer, or may be."""
    journal = journal.resolve()
    try:
        with ExitStack() as stack:
            folder = os.open(journal.parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            if _another_holds(folder, journal):
                return True
            file = stack.enter_context(lease_path(journal).open("rb"))
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def _byte_lock(kind: int, journal: Path) -> bytes:
    byte = int.from_bytes(hashlib.sha256(os.fsencode(journal.name)).digest()[:7])
    return _LOCK.pack(kind, os.SEEK_SET, byte, 1, 0)


def _another_holds(folder: int, journal: Path) -> bool:
    """A folder takes only read locks, so each writer takes one and looks for any other."""
    found = fcntl.fcntl(folder, fcntl.F_OFD_GETLK, _byte_lock(fcntl.F_WRLCK, journal))
    return bool(_LOCK.unpack(found)[0] != fcntl.F_UNLCK)


class Lease:
    def __init__(self, journal: Path) -> None:
        self._journal, self._path = journal.resolve(), lease_path(journal)
        try:
            with ExitStack() as on_failure:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._folder = os.open(self._path.parent, os.O_RDONLY)
                on_failure.callback(os.close, self._folder)
                if _another_holds(self._folder, self._journal):
                    raise BlockingIOError
                self._file = self._locked_file()
                on_failure.callback(os.close, self._file)
                lock = _byte_lock(fcntl.F_RDLCK, self._journal)
                fcntl.fcntl(self._folder, fcntl.F_OFD_SETLK, lock)
                on_failure.pop_all()
        except BlockingIOError:
            raise InUse(f"the journal {journal} is in use by another tableside") from None
        except OSError as error:
            raise CannotRun(f"cannot open the journal {journal}: {error.strerror}") from error

    def _locked_file(self) -> int:
        file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o640)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(file)
            raise
        return file

    def renew(self) -> None:
        """Make the file again if it has been deleted."""
        with suppress(OSError):
            held = os.fstat(self._file)
            if identity(self._path) != (held.st_dev, held.st_ino):
                deleted, self._file = self._file, self._locked_file()
                os.pwrite(self._file, os.pread(deleted, _SIZE, 0), 0)
                os.close(deleted)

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
        os.close(self._folder)
