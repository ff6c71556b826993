"""The daemon's end of the camera: keeps its process alive and passes on what it sees."""

import contextlib
import logging
import os
import select
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import IO

from controller.devices.camera.messages import Health, Lesson, Orders, Report, decode_report, encode
from controller.game.cards import Card
from controller.game.felt import Felt
from controller.game.tableau import Slot

log = logging.getLogger(__name__)

START_SECONDS = 60.0  # to load OpenCV and the model
HUNG_SECONDS = 2.0
POLL_SECONDS = 0.1
RESTART_SECONDS = (0.1, 5.0)  # least and most; doubles while the process keeps failing
LESSONS_KEPT = 12  # the oldest go first


class Camera:
    """Both callbacks are made on the thread that calls `run`."""

    def __init__(
        self,
        source: str,
        profile: Path,
        pictures: Path,
        picture_budget_bytes: int,
        learn: bool,
        on_felt: Callable[[Felt], None],
        on_health: Callable[[str], None],
    ) -> None:
        self._settings = (source, str(profile), str(pictures), picture_budget_bytes, learn)
        self._on_felt = on_felt
        self._on_health = on_health
        self._health: Health | None = None
        self._felt = Felt(())
        self._position = 0
        self._lessons: deque[Lesson] = deque(maxlen=LESSONS_KEPT)
        self._stopping = threading.Event()

    def run(self) -> None:
        """Block until `stop`. The process is tied to this thread, and dies with it."""
        self._set_health("starting")
        least, most = RESTART_SECONDS
        pause = least
        while not self._stopping.is_set():
            began = time.monotonic()
            self._run_process()
            pause = least if time.monotonic() - began > START_SECONDS else min(pause * 2, most)
            self._stopping.wait(pause)

    def stop(self) -> None:
        self._stopping.set()

    def teach(self, slot: Slot, card: Card) -> None:
        """Offer the scanner's reading of a card in the coup just ended. Never blocks."""
        self._lessons.append(Lesson(slot, card, time.monotonic()))

    def _run_process(self) -> None:
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "controller.devices.camera.process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,  # Ctrl-C is for the daemon, which then stops this
            )
        except OSError as error:
            log.error("cannot start the camera process: %s", error)
            self._set_health("absent")
            return
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            self._converse(process.stdin, process.stdout)
        finally:
            process.kill()
            process.stdin.close()
            process.stdout.close()
            # A process stuck in a driver may outlast SIGKILL; it must not hold up the daemon.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(HUNG_SECONDS)

    def _converse(self, to_process: IO[bytes], from_process: IO[bytes]) -> None:
        """Return when the process dies or hangs, or on `stop`."""
        os.set_blocking(to_process.fileno(), False)
        _send(to_process, Orders(*self._settings, self._felt, self._position))
        incoming = select.poll()
        incoming.register(from_process, select.POLLIN)
        deadline = time.monotonic() + START_SECONDS
        unfinished = b""
        while not self._stopping.is_set():
            while self._lessons:
                _send(to_process, self._lessons.popleft())
            if incoming.poll(POLL_SECONDS * 1000):
                data = from_process.read(65536)
                if not data:
                    log.warning("the camera process died; restarting it")
                    self._set_health("absent")
                    return
                *lines, unfinished = (unfinished + data).split(b"\n")
                for line in lines:
                    self._pass_on(decode_report(line))
                deadline = time.monotonic() + HUNG_SECONDS
            elif time.monotonic() > deadline:
                log.warning("the camera process hung; restarting it")
                self._set_health("frozen")
                return

    def _pass_on(self, report: Report) -> None:
        self._position = report.position
        if report.health != "starting":  # after a restart, the fault stands until it is over
            self._set_health(report.health)
        if report.felt is not None:
            self._felt = report.felt
            self._on_felt(report.felt)

    def _set_health(self, health: Health) -> None:
        if health != self._health:
            self._health = health
            self._on_health(health)


def _send(pipe: IO[bytes], message: Orders | Lesson) -> None:
    """A full pipe drops the line whole. A broken one shows at the reading end."""
    with contextlib.suppress(BrokenPipeError):
        pipe.write(encode(message))
