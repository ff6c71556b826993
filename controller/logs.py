"""Logging to standard error, for a terminal or for journald."""

import logging
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MOST_WAITING = 1000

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
