"""The set-up's pictures: the last moments of a camera, or of a video that can be paused."""

import math
import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

import cv2

from controller.devices.camera.controls import Controls
from controller.devices.camera.sources import Frame, Source, is_recording, open_source
from controller.errors import CannotRun

STALE_SECONDS = 2.0
KEPT_FRAMES, KEPT_EVERY_SECONDS = 22, 0.09  # longer than a fault takes to show


class Refused(Exception):
    """Tells the installer what to do first."""


class Camera:
    def __init__(self, name: str, size: tuple[int, int], controls: Controls) -> None:
        self._name, self._size = name, size
        self._start(controls)

    def adjust(self, controls: Controls) -> None:
        """By opening it again, just as the table will."""
        self.close()
        self._start(controls)

    def recent(self) -> list[Frame]:
        with self._lock:
            if time.monotonic() - self._arrived < STALE_SECONDS:
                return list(self._frames)
        fault = self.source.fault or "waiting for the camera"
        raise Refused(f"{fault[0].upper()}{fault[1:]}")

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _start(self, controls: Controls) -> None:
        self._frames: deque[Frame] = deque(maxlen=KEPT_FRAMES)
        self._arrived = -math.inf
        self._lock, self._closing = threading.Lock(), threading.Event()
        self.source: Source = open_source(self._name, self._size, controls=controls)
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def _follow(self) -> None:
        while not self._closing.is_set():
            if frame := self.source.next(0.2):
                with self._lock:
                    if time.monotonic() - self._arrived > STALE_SECONDS:
                        self._frames.clear()
                    self._arrived = time.monotonic()
                    last = self._frames[-1].seconds if self._frames else -math.inf
                    if frame.seconds - last >= KEPT_EVERY_SECONDS:
                        self._frames.append(frame)
        self.source.close()


class Video:
    """It waits on its first picture until it is played, and stays on its last."""

    def __init__(self, path: Path) -> None:
        self._capture = cv2.VideoCapture()
        if path.is_file():
            self._capture.open(str(path.resolve()), cv2.CAP_FFMPEG)
        found, image = self._capture.read()
        if not found:
            raise CannotRun(f"--source: {path} is not a video file that can be read")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._rate = rate if 1 <= rate <= 240 else 25
        self._length = max(1, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        self._position = 0
        self._frames = deque([Frame(image, 0, math.inf)], maxlen=KEPT_FRAMES)
        self._began: float | None = None  # when the first frame would have been, while playing
        self._lock = threading.Lock()

    def state(self) -> dict[str, Any]:
        with self._lock:
            self._catch_up()
            seconds, length = self._position / self._rate, (self._length - 1) / self._rate
            return {"playing": self._began is not None, "seconds": seconds, "length": length}

    def play(self, playing: bool, seconds: float | None = None) -> None:
        with self._lock:
            self._catch_up()
            if seconds is not None:
                position = min(round(seconds * self._rate), self._length - 1)
                self._capture.set(cv2.CAP_PROP_POS_FRAMES, position)
                found, image = self._capture.read()
                if found:
                    self._position = position
                    self._frames.clear()
                    self._frames.append(Frame(image, position / self._rate, math.inf))
            self._began = time.monotonic() - self._position / self._rate if playing else None

    def recent(self) -> list[Frame]:
        with self._lock:
            self._catch_up()
            if self._began is not None:
                return list(self._frames)
            image = self._frames[-1].image
            return [Frame(image, at * KEPT_EVERY_SECONDS, math.inf) for at in range(KEPT_FRAMES)]

    def close(self) -> None:
        self._capture.release()

    def _catch_up(self) -> None:
        while self._began is not None:
            if self._position >= (time.monotonic() - self._began) * self._rate:
                return
            found, image = self._capture.read()
            if not found:
                self._began, self._length = None, self._position + 1
                return
            self._position += 1
            if self._position / self._rate - self._frames[-1].seconds >= KEPT_EVERY_SECONDS:
                self._frames.append(Frame(image, self._position / self._rate, math.inf))


def open_feed(name: str, size: tuple[int, int], controls: Controls) -> Camera | Video:
    return Video(Path(name)) if is_recording(name) else Camera(name, size, controls)
