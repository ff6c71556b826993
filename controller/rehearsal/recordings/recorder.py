"""Saves what a scanner sends, with its timing."""

import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from controller.devices.scanner.link import Link
from controller.errors import CannotRun
from controller.rehearsal.recordings.captures import bytes_line, header_line, link_line
from firmware_protocol import PROTOCOLS

_BYTES_BEFORE_DOUBT = 64


class Recorder:
    """It never shows a card: a recording may be made at a live table."""

    def __init__(self, port: str, protocol: str, baud: int, tell: Callable[[str], None]) -> None:
        self._protocol, self._baud, self._tell = protocol, baud, tell
        self._link = Link(port, baud, self._on_bytes, self._on_link)
        self._decoder = PROTOCOLS[protocol].decoder()
        self._bytes = 0
        self._doubted = False
        self._down_because: str | None = None

    def run(self, path: Path) -> None:
        """Record until `stop`. Each line is written at once, so a kill loses nothing."""
        self._began = time.monotonic()
        try:
            # It holds face-down and burnt cards, so it is for its owner alone.
            created = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(created, "w", buffering=1) as self._file:
                self._file.write(header_line(self._protocol, self._baud, datetime.now(UTC)))
                self._link.run()
        except OSError as error:
            raise CannotRun(f"cannot write {path}: {error.strerror}") from None
        if not self._bytes:
            path.unlink()
            raise CannotRun(f"nothing was saved: {self._down_because or 'no bytes arrived'}")
        frames, damaged = self._decoder.frames, self._decoder.damaged
        self._tell(f"Saved {self._bytes:,} bytes to {path}: {frames:,} frames, {damaged:,} damaged")

    def stop(self) -> None:
        self._link.stop()

    def _on_bytes(self, data: bytes) -> None:
        self._file.write(bytes_line(time.monotonic() - self._began, data))
        self._bytes += len(data)
        self._decoder.feed(data)
        if not self._doubted and self._decoder.undecoded > _BYTES_BEFORE_DOUBT:
            self._doubted = True
            self._tell(
                f"Bytes are arriving but none decode as {self._protocol} at {self._baud} baud. "
                "They are saved all the same."
            )

    def _on_link(self, up: bool, detail: str) -> None:
        self._file.write(link_line(time.monotonic() - self._began, up))
        self._down_because = None if up else detail
        self._tell(f"Recording: {detail}" if up else f"Waiting: {detail}")
