"""A scanner's port, through pyserial: a device, or a URL such as a serial server's."""

import errno
import fcntl
import os
import select
import socket
import termios
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

import serial
from serial import rfc2217
from serial.urlhandler import protocol_socket

from controller.errors import CannotRun

CHUNK_BYTES = 64  # small, since what is read and not yet journalled is lost in a crash
POLL_SECONDS = 0.05  # a read's wait, on a port that has no descriptor to wait on
WRITE_SECONDS = 0.2
BY_SOCKET = Path("/dev/tableside")

# pyserial raises ValueError for a baud rate that the adapter refuses.
FAILURES = (OSError, termios.error, ValueError)

# A shoe is silent between cards, so only probes can show a dead peer: in about 5 s.
_KEEP_ALIVE = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 2,
    "TCP_KEEPINTVL": 1,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 5000,
}


class _SerialServer(protocol_socket.Serial):
    def reset_input_buffer(self) -> None:
        """Opening would discard the cards that the server kept while the table was away."""

    def open(self) -> None:
        super().open()
        with socket.socket(fileno=os.dup(self.fileno())) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in _KEEP_ALIVE.items():
                if hasattr(socket, option):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


def check_url(name: str) -> None:
    """Refuse what no retry would ever open."""
    try:
        with suppress(OSError):  # hwgrep:// fails while its adapter is unplugged
            serial.serial_for_url(name, do_not_open=True)
        url = urlsplit(name)
        if url.scheme in ("socket", "rfc2217") and not (url.hostname and url.port):
            raise ValueError(f"write it as {url.scheme}://host:4001")
    except ValueError as error:
        raise CannotRun(f"scanner port {name}: {error}") from None


def open_port(name: str, baud: int) -> tuple[serial.Serial, bytes]:
    """The port, and any bytes that were waiting on it."""
    port = serial.serial_for_url(name, baud, exclusive=True, do_not_open=True)
    if isinstance(port, protocol_socket.Serial):
        port = cast(serial.Serial, _SerialServer(baudrate=baud))
        port.port = name
    if type(port).fileno is serial.SerialBase.fileno:
        port.timeout = POLL_SECONDS
    else:
        port.timeout, port.write_timeout = 0, WRITE_SECONDS
    with _waiting_on(name) as waiting:
        port.open()
    with suppress(AttributeError, NotImplementedError, ValueError):  # only real adapters have it
        port.set_low_latency_mode(True)
    return port, waiting


@contextmanager
def _waiting_on(name: str) -> Iterator[bytes]:
    """An adapter keeps nothing while it is closed. A virtual port does, and opening discards it."""
    with ExitStack() as stack:
        waiting = b""
        with suppress(OSError):  # pyserial says what is wrong
            device = os.open(name, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
            stack.callback(os.close, device)
            fcntl.flock(device, fcntl.LOCK_EX | fcntl.LOCK_NB)  # or they are another program's
            fcntl.flock(device, fcntl.LOCK_UN)
            waiting = os.read(device, 4096) if os.isatty(device) else b""
        yield waiting


def has_input(port: serial.Serial, seconds: float) -> bool:
    if port.timeout:  # it is the read that waits
        return port.in_waiting > 0
    return bool(select.select([port], [], [], seconds)[0])


def read(port: serial.Serial) -> bytes:
    return port.read((min(port.in_waiting, CHUNK_BYTES) or 1) if port.timeout else CHUNK_BYTES)


def probe(port: serial.Serial) -> None:
    """Fails if an RFC 2217 server has gone. Its socket is pyserial's own, with no keep-alive."""
    if isinstance(port, rfc2217.Serial):
        port.reset_output_buffer()  # the server must answer this


def other_sockets(name: str) -> str:
    """Advice for a name that follows a USB socket, when the adapter may be in the wrong one."""
    path = Path(name)
    others = sorted(map(str, BY_SOCKET.glob("serial-*"))) if path.parent == BY_SOCKET else []
    if not others or name in others:
        return ""
    return f". Put the adapter back in its own USB socket; there is one at {', '.join(others)}"


def cause(error: BaseException) -> str:
    """pyserial wraps the system's own words in its own, and repeats the port's name."""
    while isinstance(error, serial.SerialException) and isinstance(error.__context__, OSError):
        error = error.__context__
    number = getattr(error, "errno", None)
    if "disconnected" in str(error):
        return "it was disconnected"
    if number == errno.EAGAIN:
        return "another program holds it"
    return os.strerror(number) if isinstance(number, int) and number > 0 else str(error)
