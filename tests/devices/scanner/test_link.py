import os
import queue
import socket
import threading
import tty
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import serial
from serial.rfc2217 import PortManager

from controller.devices.scanner.link import CHUNK_BYTES, Link
from controller.errors import CannotRun


@contextmanager
def linked(port):
    heard = queue.Queue()
    link = Link(str(port), 4800, heard.put, lambda *change: heard.put(change))
    thread = threading.Thread(target=link.run)
    thread.start()
    try:
        yield SimpleNamespace(write=link.write, next=lambda: heard.get(timeout=20))
    finally:
        link.stop()
        thread.join()


def terminal_at(path):
    near, far = os.openpty()
    tty.setraw(far)
    path.unlink(missing_ok=True)
    path.symlink_to(os.ttyname(far))
    return near, far


def test_a_port_is_found_when_it_appears_and_again_after_it_vanishes(tmp_path):
    path = tmp_path / "shoe"
    with linked(path) as link:
        assert link.next() == (False, f"cannot open {path}: No such file or directory")
        assert link.write(b"too early") is False
        for word in (b"1", b"2"):
            near, far = terminal_at(path)
            assert link.next()[0] is True
            os.write(near, word)
            assert link.next() == word
            assert link.write(b"lock")
            assert os.read(near, 16) == b"lock"
            path.unlink()
            os.close(far)
            os.close(near)
            assert link.next()[0] is False


def test_input_that_waits_is_kept_and_a_second_reader_is_kept_out(tmp_path):
    near, far = terminal_at(tmp_path / "shoe")
    waiting = bytes(range(256)) * 3
    os.write(near, waiting)
    with linked(tmp_path / "shoe") as link:
        assert link.next()[0] is True
        chunks = []
        while sum(map(len, chunks)) < len(waiting):
            chunks.append(link.next())
        assert b"".join(chunks) == waiting
        assert max(map(len, chunks)) <= CHUNK_BYTES
        with linked(tmp_path / "shoe") as second:
            assert second.next()[1].endswith("another program holds it")
    os.close(near)
    os.close(far)


def test_a_socket_gives_whole_chunks_and_is_reopened():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        linked(f"socket://127.0.0.1:{server.getsockname()[1]}") as link,
    ):
        server.settimeout(20)
        for _ in range(2):
            with server.accept()[0] as connection:
                connection.sendall(b"a whole frame")
            assert [link.next()[0], link.next(), link.next()[0]] == [True, b"a whole frame", False]


def test_a_url_with_no_descriptor_works():
    with linked("loop://") as link:
        assert link.next()[0] is True
        assert link.write(b"x")
        assert link.next() == b"x"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("tcp://127.0.0.1:4001", "'tcp' not known"),
        ("socket://127.0.0.1", "socket://host:4001"),
        ("socket://127.0.0.1:port", "Port could not be"),
    ],
)
def test_a_url_that_can_never_open_is_refused_at_once(url, cause):
    with pytest.raises(CannotRun, match=cause):
        Link(url, 4800, print, print)


def test_a_fault_in_the_listener_is_not_taken_for_a_lost_link():
    def full_disk(data):
        raise OSError("disk full")

    link = Link("loop://", 4800, full_disk, lambda up, detail: link.write(b"x"))
    with pytest.raises(OSError, match="disk full"):
        link.run()


def test_an_rfc_2217_server_that_goes_quiet_for_good_is_noticed():
    def serve(server, dead):
        with server.accept()[0] as connection, serial.serial_for_url("loop://") as port:
            manager = PortManager(port, SimpleNamespace(write=connection.sendall))
            while data := connection.recv(999):
                if not dead.is_set():
                    connection.sendall(b"".join(manager.filter(data)))  # an echo

    dead = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=(server, dead), daemon=True).start()
        with linked(f"rfc2217://127.0.0.1:{server.getsockname()[1]}") as link:
            assert link.next()[0] is True
            assert link.write(b"x")
            assert link.next() == b"x"
            dead.set()
            assert link.next()[0] is False
