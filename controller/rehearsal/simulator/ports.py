"""The simulated scanner's end of the cable: a pseudo-terminal, or a TCP port."""

import fcntl
import os
import select
import socket
import struct
import termios
import threading
import tty
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from controller.errors import CannotRun
from controller.rehearsal.simulator.cues import Cue

_POLL_SECONDS = 0.01
_SETTLE_SECONDS = 0.2  # most serial programs discard what arrives while they are opening the port
_AWAY_SECONDS = 5.0


class Port(ABC):
    """It is plugged in when made. `stop` may come from any thread, and ends every wait."""

    address: str  # for a table's `scanner.port`

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self.plug()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def stop(self) -> None:
        self._stopping.set()

    def play(
        self, cues: Iterable[Cue], speed: float = 1, on_cue: Callable[[Cue], None] | None = None
    ) -> None:
        """Send each cue after its pause, `speed` times as fast as a dealer; flat out at 0."""
        for cue in cues:
            if cue.least or cue.unplugged:
                self.drain()  # the pause must be one that the reader sees
            if cue.unplugged:
                self.unplug()
            if self._stopping.wait(max(cue.pause / speed if speed else 0, cue.least)):
                return
            if cue.unplugged:
                self.plug()
                self.await_reader()
            self.send(cue.data)
            if on_cue:
                on_cue(cue)

    def await_reader(self) -> None:
        while not self._has_reader():
            if self._stopping.wait(_POLL_SECONDS * 5):
                return
        self._stopping.wait(_SETTLE_SECONDS)

    def send(self, data: bytes) -> None:
        """Waits while the reader is behind or away, so nothing is lost."""
        while data and not self._stopping.is_set():
            sent = self._write(data)
            data = data[sent:]
            if not sent:
                self._stopping.wait(_POLL_SECONDS)

    def drain(self) -> None:
        """Wait for the reader to take what was sent. One that has left gets a few seconds."""
        away = 0.0
        while away < _AWAY_SECONDS and not self._stopping.wait(_POLL_SECONDS) and self._unread():
            away = 0 if self._has_reader() else away + _POLL_SECONDS

    @abstractmethod
    def plug(self) -> None: ...

    @abstractmethod
    def unplug(self) -> None: ...

    @abstractmethod
    def _has_reader(self) -> bool: ...

    @abstractmethod
    def _write(self, data: bytes) -> int: ...

    @abstractmethod
    def _unread(self) -> int: ...


def _queued(descriptor: int, queue: int) -> int:
    return int(struct.unpack("i", fcntl.ioctl(descriptor, queue, bytes(4)))[0])


class Terminal(Port):
    """Plugged back, it is a new device, as a USB adapter may be; `link` follows it."""

    def __init__(self, link: Path | None = None) -> None:
        self._link = link
        self._near: int | None = None
        super().__init__()

    def plug(self) -> None:
        self._near, far = os.openpty()
        tty.setraw(far)
        self.device = os.ttyname(far)
        os.close(far)  # so that a reader's opening it can be seen
        os.set_blocking(self._near, False)
        self.address = str(self._link or self.device)
        if self._link:
            try:
                if self._link.is_symlink() and _leads_to_a_terminal(self._link):
                    self._link.unlink()
                self._link.symlink_to(self.device)
            except OSError as error:
                self.unplug()
                raise CannotRun(f"cannot make the link {self._link}: {error.strerror}") from None

    def unplug(self) -> None:
        if self._link and self._link.is_symlink() and str(self._link.readlink()) == self.device:
            self._link.unlink()
        if self._near is not None:
            os.close(self._near)
            self._near = None

    def _has_reader(self) -> bool:
        if self._near is None:
            return False
        watch = select.poll()
        watch.register(self._near, select.POLLHUP)
        return not watch.poll(0)

    def _write(self, data: bytes) -> int:
        if self._near is None:
            return len(data)  # an unplugged scanner talks to nobody
        with suppress(OSError):
            os.read(self._near, 4096)  # commands to the shoe are taken, and not obeyed
        try:
            return os.write(self._near, data)
        except BlockingIOError:
            return 0

    def _unread(self) -> int:
        if self._near is None:
            return 0
        far = os.open(self.device, os.O_RDONLY | os.O_NOCTTY)
        try:
            select.select([far], [], [], 0)  # makes the kernel hand over what is in transit
            return _queued(far, termios.FIONREAD)
        finally:
            os.close(far)


def _leads_to_a_terminal(link: Path) -> bool:
    """A killed simulator leaves its link behind. Any other link is someone else's."""
    return str(link.readlink()).startswith(("/dev/pts/", "/dev/ttys"))


class Tcp(Port):
    """A serial-to-TCP server on loopback, for one reader at a time. Port 0 finds a free one."""

    def __init__(self, port: int = 0) -> None:
        self._number = port
        self._server: socket.socket | None = None
        self._reader: socket.socket | None = None
        super().__init__()

    def plug(self) -> None:
        try:
            self._server = socket.create_server(("127.0.0.1", self._number))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise CannotRun(f"cannot listen on 127.0.0.1:{self._number}: {cause}") from None
        self._server.setblocking(False)
        self._number = self._server.getsockname()[1]
        self.address = f"socket://127.0.0.1:{self._number}"

    def unplug(self) -> None:
        for end in (self._server, self._reader):
            if end:
                end.close()
        self._server = self._reader = None

    def _has_reader(self) -> bool:
        if self._reader and _has_left(self._reader):
            self._reader.close()
            self._reader = None
        if self._server and not self._reader:
            with suppress(BlockingIOError, ConnectionError):
                self._reader, _ = self._server.accept()
                self._reader.setblocking(False)
                self._reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._reader is not None

    def _write(self, data: bytes) -> int:
        if self._server is None:
            return len(data)  # an unplugged scanner talks to nobody
        with suppress(BlockingIOError, ConnectionError):
            if self._has_reader() and self._reader:
                return self._reader.send(data)
        return 0

    def _unread(self) -> int:
        if self._has_reader() and self._reader:
            with suppress(OSError):  # only Linux tells
                return _queued(self._reader.fileno(), termios.TIOCOUTQ)
        return 0


def _has_left(reader: socket.socket) -> bool:
    """Commands to the shoe are taken on the way, and not obeyed."""
    try:
        return not reader.recv(4096)
    except BlockingIOError:
        return False
    except OSError:
        return True
