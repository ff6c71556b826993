"""The camera process. Orders and lessons come on standard input; reports go to standard output."""

import ctypes
import logging
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path
from typing import BinaryIO

import cv2

from controller.devices.camera.controls import Controls, load_controls
from controller.devices.camera.evidence import Evidence
from controller.devices.camera.health import FEWEST_LANDMARKS
from controller.devices.camera.layout import LAYOUT_FILE, load_layout
from controller.devices.camera.learning import Learner
from controller.devices.camera.messages import (
    Health,
    Lesson,
    Orders,
    Report,
    decode_lesson,
    decode_orders,
    encode,
)
from controller.devices.camera.reading import Deck, Reader
from controller.devices.camera.sources import open_source
from controller.devices.camera.tracker import Tracker
from controller.devices.camera.view import View
from controller.errors import CannotRun
from controller.game.felt import Felt
from controller.logs import logging_to_stderr

log = logging.getLogger("controller.devices.camera.process")

BEAT_SECONDS = 0.2
STALLED_SECONDS = 1.5
NICENESS = 5  # the scanner comes first
PR_SET_PDEATHSIG = 1


class Reporter:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe
        self._health: Health | None = None
        self._sent = 0.0

    def send(self, health: Health, position: int, felt: Felt | None = None) -> None:
        now = time.monotonic()
        if felt is not None or health != self._health or now - self._sent >= BEAT_SECONDS:
            self._pipe.write(encode(Report(health, position, felt)))
            self._pipe.flush()
            self._health, self._sent = health, now


def main() -> None:
    # The kernel's signal reaches a process that is stopped or stuck. Should the daemon have died
    # before this line, standard input ends instead.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    os.nice(NICENESS)
    cv2.setNumThreads(1)
    reporter = Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # whatever a library prints must not be taken for a report
    if line := sys.stdin.buffer.readline():
        orders = decode_orders(line)
        lessons: queue.SimpleQueue[Lesson] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(lessons,), daemon=True).start()
        with logging_to_stderr():
            _watch(orders, *_await_profile(orders, reporter), lessons, reporter)


def _listen(lessons: queue.SimpleQueue[Lesson]) -> None:
    for line in sys.stdin.buffer:
        lessons.put(decode_lesson(line))
    os._exit(0)


def _await_profile(orders: Orders, reporter: Reporter) -> tuple[View, Deck, Controls]:
    profile, said = Path(orders.profile), ""
    while True:
        try:
            view = View(*load_layout(profile))
            if view.inspector.landmarks < FEWEST_LANDMARKS:
                raise CannotRun(f"{profile / LAYOUT_FILE}: the felt is too plain; add markers")
            return view, Deck.load(profile), load_controls(profile)
        except CannotRun as error:
            if str(error) != said:
                log.error("camera: %s", said := str(error))
        reporter.send("uncalibrated", orders.position)
        time.sleep(2 * BEAT_SECONDS)


def _watch(
    orders: Orders,
    view: View,
    deck: Deck,
    controls: Controls,
    lessons: queue.SimpleQueue[Lesson],
    reporter: Reporter,
) -> None:
    reader = Reader(deck)
    tracker = Tracker(view, reader, orders.felt)
    learner = Learner(reader, deck, Path(orders.profile))
    evidence = Evidence(Path(orders.pictures), orders.picture_budget_bytes)
    source = open_source(orders.source, view.layout.size, orders.position, controls)
    last_frame = None
    while not source.wedged():
        frame = source.next(BEAT_SECONDS)
        now = time.monotonic()
        while not lessons.empty():
            learner.hear(lessons.get())
        if frame is not None:
            last_frame = now
            for felt in tracker.see(frame):
                if felt.boxes:
                    felt = evidence.keep(felt, frame.image)
                else:
                    learner.forget()
                reporter.send("ok", source.position, felt)
        elif source.fault:
            tracker.go_blind("absent", source.fault)
        elif last_frame is not None and now - last_frame > STALLED_SECONDS:
            tracker.go_blind("frozen")
        reporter.send(tracker.health, source.position)
        if orders.learn and tracker.health == "ok":
            learner.study(tracker.steady(), tracker.crop, now)
        else:
            learner.forget()
    log.error("the camera's driver is stuck")


if __name__ == "__main__":
    try:
        main()
    except BrokenPipeError:
        pass  # the daemon has gone
    except Exception:
        log.exception("the camera process failed")
    os._exit(1)  # an orderly exit would wait for threads that are blocked in reads
