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


class Lease:
    def __init__(self, journal: Path) -> None:
        path = Path(f"{journal.resolve()}-lease")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o640)
        except OSError as error:
            raise CannotRun(f"cannot open the journal {journal}: {error.strerror}") from error
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            raise CannotRun(f"the journal {journal} is in use by another tableside") from None

    def read(self) -> Pulse:
        try:
            return Pulse.model_validate_json(os.pread(self._file, _SIZE, 0))
        except ValidationError:
            return Pulse()

    def write(self, pulse: Pulse) -> None:
        """Never synced: an old pulse only makes the table more careful."""
        with suppress(OSError):
            os.pwrite(self._file, pulse.model_dump_json().encode().ljust(_SIZE), 0)

    def release(self) -> None:
        os.close(self._file)
