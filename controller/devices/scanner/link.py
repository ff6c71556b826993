"""The serial link to a scanner: a device or a pyserial URL, reopened whenever it fails."""

import errno
import os
import select
import socket
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import serial

from controller.errors import CannotRun

RETRY_SECONDS = 0.2  # also how long a stop, or a write, may have to wait
SHORTEST_SECONDS = 1  # from one opening to the next
CHUNK_BYTES = 64  # small, since what is read and not yet journalled is lost in a crash

# pyserial raises ValueError for a baud rate that the adapter refuses.
_FAILURES = (OSError, termios.error, ValueError)


class Link:
    """Both callbacks run on the thread of `run`, so they come in the order that things happened."""

    def __init__(
        self,
        port: str,
        baud: int,
        on_bytes: Callable[[bytes], None],
        on_link: Callable[[bool, str], None],
    ) -> None:
        _check_url(port)
        self._name, self._baud = port, baud
        self._on_bytes, self._on_link = on_bytes, on_link
        self._up: bool | None = None
        self._port: serial.Serial | None = None
        self._reading = False
        self._writing = threading.Lock()
        self._stopping = threading.Event()

    def run(self) -> None:
        """Read until `stop` is called."""
        while not self._stopping.is_set():
            try:
                port = self._port = _open(self._name, self._baud)
            except _FAILURES as error:
                self._report(False, f"cannot open {self._name}: {_cause(error)}")
            else:
                opened = time.monotonic()
                try:
                    self._report(True, f"{self._name} is open")
                    self._follow(port)
                finally:
                    with self._writing, suppress(*_FAILURES):
                        self._port = None
                        port.close()
                # A busy serial server accepts and hangs up, and each time is journalled.
                self._stopping.wait(opened + SHORTEST_SECONDS - time.monotonic())
            self._stopping.wait(RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    def write(self, data: bytes) -> bool:
        """Say whether it was sent. Nothing is queued: a late command would act on another coup."""
        with self._writing, suppress(*_FAILURES):
            if self._port is not None:
                return self._port.write(data) == len(data)
        return False

    def has_unread(self) -> bool:
        """Whether any byte has reached the port, but not yet `on_bytes`. Any thread may ask."""
        with self._writing, suppress(*_FAILURES):
            # In this order: `_reading` is set before the port is emptied.
            return self._port is not None and (_has_input(self._port, 0) or self._reading)
        return True

    def _follow(self, port: serial.Serial) -> None:
        while not self._stopping.is_set():
            self._reading = False
            try:
                self._reading = _has_input(port, RETRY_SECONDS)
                data = _read(port) if self._reading or port.timeout else b""
            except _FAILURES as error:
                self._report(False, f"lost {self._name}: {_cause(error)}")
                return
            if data:
                self._on_bytes(data)

    def _report(self, up: bool, detail: str) -> None:
        if up != self._up:
            self._up = up
            self._on_link(up, detail)


def _check_url(name: str) -> None:
    """Refuse what no retry would ever open."""
    try:
        with suppress(OSError):  # hwgrep:// fails while its adapter is unplugged
            serial.serial_for_url(name, do_not_open=True)
        url = urlsplit(name)
        if url.scheme in ("socket", "rfc2217") and not (url.hostname and url.port):
            raise ValueError(f"write it as {url.scheme}://host:4001")
    except ValueError as error:
        raise CannotRun(f"scanner port {name}: {error}") from None


def _open(name: str, baud: int) -> serial.Serial:
    port = serial.serial_for_url(name, baud, exclusive=True, do_not_open=True)
    if type(port).fileno is serial.SerialBase.fileno:
        port.timeout = RETRY_SECONDS
    else:
        port.timeout, port.write_timeout = 0, RETRY_SECONDS
    # Opening would discard waiting input, and with it the cards drawn during a restart.
    vars(port).update(reset_input_buffer=lambda: None, _reset_input_buffer=lambda: None)
    port.open()
    with suppress(AttributeError, NotImplementedError, ValueError):  # only real adapters have it
        port.set_low_latency_mode(True)
    if (connection := getattr(port, "_socket", None)) is not None:
        _keep_alive(connection)
    return port


def _keep_alive(connection: socket.socket) -> None:
    """A shoe is silent between cards, so only probes can show a dead peer: in about 5 s."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in (
        ("TCP_NODELAY", 1),
        ("TCP_KEEPIDLE", 2),
        ("TCP_KEEPINTVL", 1),
        ("TCP_KEEPCNT", 3),
        ("TCP_USER_TIMEOUT", 5000),
    ):
        if hasattr(socket, option):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


def _has_input(port: serial.Serial, seconds: float) -> bool:
    if port.timeout:  # there is no descriptor to wait on, so it is the read that waits
        return port.in_waiting > 0
    return bool(select.select([port], [], [], seconds)[0])


def _read(port: serial.Serial) -> bytes:
    return port.read((min(port.in_waiting, CHUNK_BYTES) or 1) if port.timeout else CHUNK_BYTES)


def _cause(error: BaseException) -> str:
    """pyserial wraps the system's own words in its own, and repeats the port's name."""
    while isinstance(error, serial.SerialException) and isinstance(error.__context__, OSError):
        error = error.__context__
    number = getattr(error, "errno", None)
    if "disconnected" in str(error):
        return "it was disconnected"
    if number == errno.EAGAIN:
        return "another program holds it"
    return os.strerror(number) if isinstance(number, int) and number > 0 else str(error)
