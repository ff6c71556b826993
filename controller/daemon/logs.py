"""The daemon's log. It tells only of public events, so no hidden card can reach it."""

import logging
import os
import queue
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from controller.daemon.health import Condition, Device
from controller.daemon.keeper import Done
from controller.table import as_message
from controller.words.events import describe

MOST_WAITING = 1000

log = logging.getLogger("tableside")

_LEVELS = {
    "shoe-started": logging.INFO,
    "shoe-ended": logging.INFO,
    "result": logging.INFO,
    "void": logging.WARNING,
    "correction": logging.WARNING,
    "irregularity": logging.WARNING,
}
_SYSLOG = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


class _Unblocking(logging.Handler):
    """A stalled reader of the log must not stall the cards: past a point, lines are dropped."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: queue.Queue[str | None] = queue.Queue(MOST_WAITING)
        # journald adds its own time, and reads the level from a prefix.
        self._journald = "JOURNAL_STREAM" in os.environ
        plain = "%(asctime)s %(levelname)s %(message)s"
        self.setFormatter(logging.Formatter("%(message)s" if self._journald else plain))

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"<{_SYSLOG.get(record.levelno, 2)}>" if self._journald else ""
        with suppress(queue.Full):
            self.lines.put_nowait(
                "".join(f"{prefix}{x}\n" for x in self.format(record).split("\n"))
            )

    def write_out(self) -> None:
        for line in iter(self.lines.get, None):
            with suppress(OSError):
                os.write(2, line.encode(errors="replace"))


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    handler = _Unblocking()
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    writer = threading.Thread(target=handler.write_out, name="log", daemon=True)
    writer.start()
    try:
        yield
    finally:
        with suppress(queue.Full):
            handler.lines.put_nowait(None)
        writer.join(1)


def log_events(done: Sequence[Done]) -> None:
    for outcome in done:
        for entry in outcome.entries:
            if entry.fact.kind == "event" and entry.fact.type in _LEVELS:
                log.log(_LEVELS[entry.fact.type], describe(as_message(entry)))


def log_health(before: Mapping[Device, Condition], after: Mapping[Device, Condition]) -> None:
    for device, (status, detail) in after.items():
        if (status, detail) != before.get(device) and status not in ("none", "starting"):
            level = logging.INFO if status == "ok" else logging.WARNING
            log.log(level, "%s %s%s", device, status, f": {detail}" if detail else "")
