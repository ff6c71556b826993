import os
import queue
import select
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from controller.devices.scanner.link import Link
from controller.errors import CannotRun
from controller.rehearsal.recordings import open_recording
from controller.rehearsal.recordings.items import Wire
from controller.rehearsal.simulator.cues import Cue, cues_of
from controller.rehearsal.simulator.manners import Manners
from controller.rehearsal.simulator.ports import Tcp, Terminal
from controller.rehearsal.simulator.shoes import shuffled
from firmware_protocol import angel_eye
from firmware_protocol.messages import Drawn
from tests.support.rig import TABLESIDE


@pytest.mark.parametrize("kind", ["terminal", "tcp"])
def test_a_port_can_be_unplugged_and_plugged_back_with_nothing_lost(kind, tmp_path):
    heard = queue.Queue()
    with Terminal(tmp_path / "shoe") if kind == "terminal" else Tcp() as port:
        link = Link(port.address, 4800, heard.put, lambda up, _: heard.put(up))
        thread = threading.Thread(target=link.run)
        thread.start()
        try:
            port.await_reader()
            port.play([Cue(60, b"1"), Cue(60, b"2", unplugged=True)], speed=0)
            assert [heard.get(timeout=20) for _ in range(5)] == [True, b"1", False, True, b"2"]
        finally:
            link.stop()
            thread.join()
    assert not (tmp_path / "shoe").is_symlink()


@contextmanager
def reader_of(port):
    if isinstance(port, Tcp):
        with socket.create_connection(("127.0.0.1", urlsplit(port.address).port)) as end:
            yield end.fileno()
    else:
        with os.fdopen(os.open(port.address, os.O_RDWR | os.O_NOCTTY), "rb") as end:
            yield end.fileno()


@pytest.mark.parametrize("kind", [Terminal, Tcp])
def test_nothing_is_kept_for_a_reader_that_is_away(kind):
    with kind() as port:
        for data in (b"\x03\r\n", b"\x05\xff"):
            port.send(b"while it is away")
            with reader_of(port) as reader:
                port.send(data)
                assert os.read(reader, 99) == data
                port.send(b"left unread")


@pytest.mark.parametrize("kind", [Terminal, Tcp])
def test_a_shoe_answers_commands_and_gives_no_card_while_it_is_locked(kind):
    draw = Cue(0, b"a card", Drawn("player_1", None))
    with kind(manners=Manners()) as port, reader_of(port) as reader, ThreadPoolExecutor() as pool:
        os.write(reader, angel_eye.lock())
        pool.submit(port.play, [draw._replace(pause=0.2)])
        try:
            assert os.read(reader, 99) == b"\x06"
            assert not select.select([reader], [], [], 0.5)[0]
            os.write(reader, angel_eye.unlock())
            assert os.read(reader, 1) + os.read(reader, 99) == b"\x06a card"
        finally:
            port.stop()


def test_a_link_never_replaces_someone_elses_file(tmp_path):
    (tmp_path / "notes").write_text("keep")
    (tmp_path / "link").symlink_to(tmp_path / "notes")
    for name in ("notes", "link"):
        with pytest.raises(CannotRun, match="File exists"):
            Terminal(tmp_path / name)
        assert (tmp_path / name).read_text() == "keep"


def tableside(*arguments):
    command = [*TABLESIDE, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_record_saves_what_simulate_deals(tmp_path):
    capture = tmp_path / "shoe.capture"
    with tableside("simulate", "--protocol", "bee-tek", "--seed", 4, "--speed", 0) as scanner:
        address = scanner.stdout.readline().strip()
        with tableside("record", address, capture, "--protocol", "bee-tek") as recorder:
            assert scanner.wait(60) == 0
            recorder.send_signal(signal.SIGTERM)
            assert recorder.wait(60) == 0
            assert "0 damaged" in recorder.stderr.read()
    with open_recording(capture) as recording:
        assert recording.header.protocol == "bee-tek"
        saved = b"".join(item.data for item in recording.items if isinstance(item, Wire))
    assert saved == b"".join(cue.data for cue in cues_of(shuffled(4), "bee-tek"))
