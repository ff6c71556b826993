"""The simulated scanner's end of the cable: a pseudo-terminal, or a TCP port."""

import fcntl
import math
import os
import select
import socket
import struct
import termios
import threading
import time
import tty
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from controller.errors import CannotRun
from controller.rehearsal.simulator.cues import Cue
from controller.rehearsal.simulator.manners import Manners
from firmware_protocol import messages as m

_POLL_SECONDS = 0.01
_SETTLE_SECONDS = 0.2  # most serial programs discard what arrives while they are opening the port


class Port(ABC):
    """It is plugged in when made. `stop` may come from any thread, and ends every wait.

    Like a real adapter, it keeps nothing for a reader that is away. With `manners`, it answers
    commands while it waits.
    """

    address: str  # for a table's `scanner.port`

    def __init__(self, manners: Manners | None = None) -> None:
        self._manners = manners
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
        """Send each cue after its pause, `speed` times as fast as a dealer.

        At 0 the reader sets the pace; while there is none, the dealer does.
        """
        for cue in cues:
            if cue.least or cue.unplugged:
                self.drain()  # the pause must be one that the reader sees
            if cue.unplugged:
                self.unplug()
            self._wait(max(cue.pause / speed if speed else 0, cue.least))
            if cue.unplugged:
                self.plug()
                self.await_reader()
            elif not speed and not self._has_reader():
                self.await_reader(cue.pause)
            self._await_unlocking(cue.message)
            if self._stopping.is_set():
                return
            self.send(cue.data)
            if on_cue:
                on_cue(cue)

    def _await_unlocking(self, message: m.Message | None) -> None:
        if self._manners and isinstance(message, m.Started):
            self._manners.locked = False
        elif self._manners and isinstance(message, m.Drawn | m.BurnSet | m.Burnt):
            while self._manners.locked and not self._wait(_POLL_SECONDS):
                pass

    def await_reader(self, seconds: float = math.inf) -> None:
        deadline = time.monotonic() + seconds
        while not self._has_reader():
            if time.monotonic() > deadline or self._wait(_POLL_SECONDS * 5):
                return
        self._wait(_SETTLE_SECONDS)

    def send(self, data: bytes) -> None:
        """Waits while the reader is behind. With no reader, the bytes are lost."""
        while data and not self._stopping.is_set() and self._has_reader():
            sent = self._write(data)
            data = data[sent:]
            if not sent:
                self._stopping.wait(_POLL_SECONDS)

    def drain(self) -> None:
        """Wait for the reader to take what was sent."""
        while not self._wait(_POLL_SECONDS) and self._has_reader() and self._unread():
            pass

    def _wait(self, seconds: float) -> bool:
        """Answers commands meanwhile. Says whether the port has been stopped."""
        deadline = time.monotonic() + seconds
        while True:
            heard = self._read() if self._has_reader() else b""
            if heard and self._manners:
                self.send(self._manners.hear(heard))
            left = deadline - time.monotonic()
            if left <= 0 or self._stopping.wait(min(left, _POLL_SECONDS * 2)):
                return self._stopping.is_set()

    @abstractmethod
    def plug(self) -> None: ...

    @abstractmethod
    def unplug(self) -> None: ...

    @abstractmethod
    def _has_reader(self) -> bool:
        """If the reader has left, what it did not take is dropped."""

    @abstractmethod
    def _read(self) -> bytes: ...

    @abstractmethod
    def _write(self, data: bytes) -> int: ...

    @abstractmethod
    def _unread(self) -> int: ...


def _queued(descriptor: int, queue: int) -> int:
    return int(struct.unpack("i", fcntl.ioctl(descriptor, queue, bytes(4)))[0])


class Terminal(Port):
    """Plugged back, it is a new device, as a USB adapter may be; `link` follows it."""

    def __init__(self, link: Path | None = None, manners: Manners | None = None) -> None:
        self._link = link
        self._near: int | None = None
        self._written = False
        super().__init__(manners)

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
        away = bool(watch.poll(0))
        if away and self._written:
            self._written = False
            with self._far_end() as far:
                termios.tcflush(far, termios.TCIFLUSH)
        return not away

    def _read(self) -> bytes:
        with suppress(OSError):
            return b"" if self._near is None else os.read(self._near, 4096)
        return b""

    def _write(self, data: bytes) -> int:
        self._written = True
        with suppress(BlockingIOError):
            return 0 if self._near is None else os.write(self._near, data)
        return 0

    def _unread(self) -> int:
        with self._far_end() as far:
            select.select([far], [], [], 0)  # makes the kernel hand over what is in transit
            return _queued(far, termios.FIONREAD)

    @contextmanager
    def _far_end(self) -> Iterator[int]:
        far = os.open(self.device, os.O_RDONLY | os.O_NOCTTY)
        try:
            yield far
        finally:
            os.close(far)


def _leads_to_a_terminal(link: Path) -> bool:
    """A killed simulator leaves its link behind. Any other link is someone else's."""
    return str(link.readlink()).startswith(("/dev/pts/", "/dev/ttys"))


class Tcp(Port):
    """A serial-to-TCP server on loopback, for one reader at a time. Port 0 finds a free one."""

    def __init__(self, port: int = 0, manners: Manners | None = None) -> None:
        self._number = port
        self._server: socket.socket | None = None
        self._reader: socket.socket | None = None
        super().__init__(manners)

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

    def _read(self) -> bytes:
        with suppress(OSError):
            return self._reader.recv(4096) if self._reader else b""
        return b""

    def _write(self, data: bytes) -> int:
        try:
            return self._reader.send(data) if self._reader else 0
        except BlockingIOError:
            return 0
        except ConnectionError:
            return len(data)

    def _unread(self) -> int:
        if self._has_reader() and self._reader:
            with suppress(OSError):  # only Linux tells
                return _queued(self._reader.fileno(), termios.TIOCOUTQ)
        return 0


def _has_left(reader: socket.socket) -> bool:
    try:
        return not reader.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return False
    except OSError:
        return True
