"""The real camera process, watching the simulated network camera."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import pytest

from controller.devices.camera.reading import Deck
from controller.devices.camera.supervisor import Camera
from controller.game.felt import Box, Felt
from controller.rehearsal.simulator.camera import SimulatedCamera
from controller.rehearsal.simulator.camera.studio import LOOKALIKES
from tests.support.waiting import wait_for

CLEARED = Felt(())
PATIENCE = 60


@pytest.fixture
def table(tmp_path):
    with SimulatedCamera(tmp_path, hands=False) as simulated:
        yield simulated


@contextlib.contextmanager
def watching(source, profile):
    """Gives the camera, a function that returns the next thing it says, and its thread."""
    said = queue.SimpleQueue()
    camera = Camera(source, profile, profile.parent / "pictures", 10**7, True, said.put, said.put)
    thread = threading.Thread(target=camera.run)
    thread.start()
    try:
        assert said.get(timeout=PATIENCE) == "starting"
        yield camera, lambda: said.get(timeout=PATIENCE), thread
    finally:
        camera.stop()
        thread.join()


def child_of(process, thread):
    return int(Path(f"/proc/{process}/task/{thread}/children").read_text())


def test_a_card_is_reported_with_its_picture_and_learnt(table, tmp_path):
    with watching(table.source, table.profile) as (camera, hear, _):
        assert [hear(), hear()] == ["ok", CLEARED]
        table.place("player_1", "7H")
        felt = hear()
        assert felt.boxes == (Box("player_1", "up", "7H"),)
        assert cv2.imread(str(tmp_path / "pictures" / felt.picture)).shape == (720, 1280, 3)
        camera.teach("player_1", "7H")
        wait_for(lambda: Deck.load(table.profile).known == {"7H", *LOOKALIKES})

        table.freeze()
        assert hear() == "frozen"
        table.unplug()
        assert hear() == "absent"
        table.clear()
        table.wait()
        table.mend()
        assert [hear(), hear()] == ["ok", CLEARED]


def test_a_dead_process_is_restarted_and_a_missing_profile_waited_for(table, tmp_path):
    with watching(table.source, tmp_path / "later") as (_, hear, thread):
        assert hear() == "uncalibrated"
        table.profile.rename(tmp_path / "later")
        assert [hear(), hear()] == ["ok", CLEARED]
        os.kill(child_of(os.getpid(), thread.native_id), signal.SIGKILL)
        assert [hear(), hear(), hear()] == ["absent", "ok", CLEARED]
        last = child_of(os.getpid(), thread.native_id)
    assert not Path(f"/proc/{last}").exists()


def test_even_a_stopped_process_dies_with_a_daemon_that_never_loaded_opencv(tmp_path):
    script = (
        "import sys; from controller.devices.camera.supervisor import Camera\n"
        "say = lambda news: print(news, {'cv2', 'numpy'} & sys.modules.keys(), flush=True)\n"
        "Camera('none.mp4', sys.argv[1], sys.argv[1], 0, False, say, say).run()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE, text=True
    ) as daemon:
        try:
            said = [daemon.stdout.readline() for _ in range(2)]
            child = child_of(daemon.pid, daemon.pid)
            os.kill(child, signal.SIGSTOP)
        finally:
            daemon.kill()
    assert said == ["starting set()\n", "uncalibrated set()\n"]

    def dead():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            return "zombie" in Path(f"/proc/{child}/status").read_text()
        return True

    wait_for(dead)
