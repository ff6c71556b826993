"""The serial link to a scanner: its bytes and its silences. It reopens whenever it fails."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import serial

from controller.devices.scanner import ports
from controller.devices.scanner.ports import CHUNK_BYTES, FAILURES
from controller.devices.scanner.reception import SILENCES

RETRY_SECONDS = 0.2  # also how long a stop may have to wait
SHORTEST_SECONDS = 1  # from one opening to the next
PROBE_SECONDS = 2  # of no traffic either way


class Link:
    """The callbacks run on the thread of `run`, so they come in the order that things happened."""

    def __init__(
        self,
        port: str,
        baud: int,
        on_bytes: Callable[[bytes], None],
        on_link: Callable[[bool, str], None],
        on_silence: Callable[[float], None] = lambda _: None,
    ) -> None:
        """`on_silence` is told each of `SILENCES` that passes on an open port with no byte."""
        ports.check_url(port)
        self._name, self._baud = port, baud
        self._on_bytes, self._on_link, self._on_silence = on_bytes, on_link, on_silence
        self._told: tuple[bool, str] | None = None
        self._port: serial.Serial | None = None
        self._reading = False
        self._used_at = 0.0
        self._writing = threading.Lock()
        self._stopping = threading.Event()

    def run(self) -> None:
        """Read until `stop` is called."""
        self._told = None
        while not self._stopping.is_set():
            try:
                port, waiting = ports.open_port(self._name, self._baud)
            except FAILURES as error:
                others = ports.other_sockets(self._name)
                self._report(False, f"cannot open {self._name}: {ports.cause(error)}", others)
            else:
                self._reading, self._port, opened = True, port, time.monotonic()
                try:
                    self._report(True, f"{self._name} is open")
                    self._follow(port, waiting)
                finally:
                    with self._writing, suppress(*FAILURES):
                        self._port = None
                        port.close()
                # A busy serial server accepts and hangs up, and each time is journalled.
                self._stopping.wait(opened + SHORTEST_SECONDS - time.monotonic())
            self._stopping.wait(RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    def write(self, data: bytes) -> bool:
        """Say whether it was sent. Nothing is queued: a late command would act on another coup."""
        with self._writing, suppress(*FAILURES):
            if self._port is not None:
                self._used_at = time.monotonic()
                return self._port.write(data) == len(data)
        return False

    def has_unread(self) -> bool:
        """Whether any byte has reached the port, but not yet `on_bytes`. Any thread may ask."""
        with self._writing, suppress(*FAILURES):
            # In this order: `_reading` is set before the port is emptied.
            return self._port is not None and (ports.has_input(self._port, 0) or self._reading)
        return True

    def _follow(self, port: serial.Serial, waiting: bytes) -> None:
        for at in range(0, len(waiting), CHUNK_BYTES):
            self._on_bytes(waiting[at : at + CHUNK_BYTES])
        heard_at = self._used_at = time.monotonic()
        silences = list(SILENCES)
        while not self._stopping.is_set():
            self._reading, asked_at = False, time.monotonic()
            due_in = max(heard_at + silences[0] - asked_at, 0) if silences else RETRY_SECONDS
            try:
                self._reading = ports.has_input(port, min(due_in, RETRY_SECONDS))
                data = ports.read(port) if self._reading or port.timeout else b""
                if not data and asked_at - self._used_at > PROBE_SECONDS:
                    self._used_at = asked_at
                    ports.probe(port)
            except FAILURES as error:
                self._report(False, f"lost {self._name}: {ports.cause(error)}")
                return
            if data:
                heard_at = self._used_at = time.monotonic()
                silences = list(SILENCES)
                self._on_bytes(data)
            # By when the port was asked, since this thread may have been held up since.
            elif silences and asked_at >= heard_at + silences[0]:
                self._on_silence(silences.pop(0))

    def _report(self, up: bool, detail: str, advice: str = "") -> None:
        if (up, advice) != self._told:
            self._told = up, advice
            self._on_link(up, detail + advice)
