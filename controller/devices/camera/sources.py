"""Where frames come from: a USB camera, a network stream, the Pi's camera or a video file."""

import contextlib
import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
from cv2.typing import MatLike

from controller.devices.camera.controls import (
    AUTOMATIC,
    Controls,
    read_pi,
    read_usb,
    set_pi,
    set_usb,
)

log = logging.getLogger(__name__)

DEFAULT_SIZE = (1280, 720)
REOPEN_SECONDS = 0.5
TIMEOUT_MS = 5000
WEDGED_SECONDS = 20.0
MOST_EMPTY_FRAMES = 30  # in a row, before the source is opened again
# How long the very same picture may last before it counts as frozen. A sensor's noise changes
# every frame, but H.264 repeats a still scene exactly until its next key frame.
SAME_SECONDS_RAW = 1.5
SAME_SECONDS_CODED = 5.0
_PI = re.compile(r"picamera2(?::(\d+))?")
_MJPEG = cv2.VideoWriter.fourcc(*"MJPG")


class Frame(NamedTuple):
    image: MatLike
    seconds: float  # on the source's own clock
    same_seconds: float


class Unavailable(Exception):
    """Says why and what to do. Never holds a URL, which may hold a password."""


@dataclass
class Knobs:
    """A local camera's controls."""

    wanted: Controls
    refused: list[str] = field(default_factory=list)  # by the camera, when it was last opened
    read: Callable[[], dict[str, float]] = dict  # the values in use

    def note(self, refused: list[str]) -> None:
        if refused and refused != self.refused:
            log.warning("camera: cannot set %s", ", ".join(refused))
        self.refused = refused


class Source(Protocol):
    fault: str | None  # why there are no frames
    knobs: Knobs | None
    position: int

    def next(self, timeout: float) -> Frame | None:
        """A frame not given before, or `None` if none comes in time."""

    def wedged(self) -> bool:
        """Stuck in a driver, so that only a new process can help."""

    def close(self) -> None: ...


def is_recording(name: str) -> bool:
    return not (
        _PI.fullmatch(name) or name.isdecimal() or name.startswith("/dev/") or "://" in name
    )


def open_source(
    name: str,
    size: tuple[int, int] = DEFAULT_SIZE,
    position: int = 0,
    controls: Controls = AUTOMATIC,
) -> Source:
    """`size` and `controls` are for a local camera. A video file is taken up at `position`."""
    # FFmpeg's own messages quote the URL.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    if is_recording(name):
        return Recording(Path(name), position)
    knobs = Knobs(controls)
    if pi := _PI.fullmatch(name):
        return Live(lambda: _pi_frames(int(pi[1] or 0), size, knobs), knobs)
    if name.isdecimal() or name.startswith("/dev/"):
        device = f"/dev/video{name}" if name.isdecimal() else name
        return Live(lambda: _usb_frames(device, size, knobs), knobs)
    return Live(lambda: _stream_frames(name))


Frames = Generator[Frame, None, None]


class Live:
    """A thread drains the device, so whoever asks gets the newest frame, and never a queue."""

    position = 0

    def __init__(self, connect: Callable[[], Frames], knobs: Knobs | None = None) -> None:
        self.fault: str | None = None
        self.knobs = knobs
        self._newest: Frame | None = None
        self._arrival = threading.Condition()
        self._closing = threading.Event()
        self._alive = time.monotonic()
        self._thread = threading.Thread(target=self._drain, args=(connect,), daemon=True)
        self._thread.start()

    def next(self, timeout: float) -> Frame | None:
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest is not None, timeout)
            frame, self._newest = self._newest, None
        return frame

    def wedged(self) -> bool:
        return time.monotonic() - self._alive > WEDGED_SECONDS

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2 * TIMEOUT_MS / 1000)

    def _drain(self, connect: Callable[[], Frames]) -> None:
        while not self._closing.is_set():
            try:
                with contextlib.closing(connect()) as frames:
                    for frame in frames:
                        with self._arrival:
                            self._newest, self.fault = frame, None
                            self._alive = time.monotonic()
                            self._arrival.notify()
                        if self._closing.is_set():
                            return
            except Unavailable as error:
                self.fault = str(error)
            except Exception as error:  # whatever a driver raises, opening it again may mend
                self.fault = f"the camera's driver failed ({type(error).__name__})"
            self._alive = time.monotonic()
            self._closing.wait(REOPEN_SECONDS)


class Recording:
    """Played once, at its own pace. A slow machine plays it late rather than skip a card."""

    knobs: Knobs | None = None

    def __init__(self, path: Path, position: int) -> None:
        self.position = position
        self.fault: str | None = None
        self._capture = cv2.VideoCapture()
        if not (path.is_file() and self._capture.open(str(path.resolve()), cv2.CAP_FFMPEG)):
            self.fault = f"{path} is not a video file that can be read"
        if position:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, position)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._step = 1 / rate if 1 <= rate <= 240 else 1 / 25
        self._due = time.monotonic()

    def next(self, timeout: float) -> Frame | None:
        wait = self._due - time.monotonic()
        if self.fault or wait > timeout:
            time.sleep(timeout)
            return None
        time.sleep(max(0.0, wait))
        self._due = max(self._due + self._step, time.monotonic())
        found, image = self._capture.read()
        if not found:
            self.fault = "the video has ended"
            return None
        self.position += 1
        return Frame(image, self.position * self._step, SAME_SECONDS_CODED)

    def wedged(self) -> bool:
        return False

    def close(self) -> None:
        self._capture.release()


def _usb_frames(device: str, size: tuple[int, int], knobs: Knobs) -> Frames:
    capture = cv2.VideoCapture(os.path.realpath(device), cv2.CAP_V4L2)
    # USB 2 cannot carry raw frames of this size at a useful rate.
    capture.set(cv2.CAP_PROP_FOURCC, _MJPEG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    fault = f"no picture from {device}: is it plugged in, and free of other programs?"
    with contextlib.closing(_captured(capture, SAME_SECONDS_RAW, fault)) as frames:
        next(frames)  # some cameras reset their controls as the picture starts
        knobs.note(set_usb(device, knobs.wanted))
        knobs.read = lambda: read_usb(device)
        yield from frames


def _stream_frames(url: str) -> Frames:
    # TCP, as a lost UDP packet smears the picture. A long probe would be frames of the past.
    options = "rtsp_transport;tcp|analyzeduration;500000"
    os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", options)
    capture = cv2.VideoCapture(
        url,
        cv2.CAP_FFMPEG,
        [
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS),
            *(cv2.CAP_PROP_N_THREADS, 1),  # each further thread holds a frame back
        ],
    )
    if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0 and not url.lower().startswith("rtsp"):
        # Reconnecting at its end would deal the same cards again.
        capture.release()
        raise Unavailable("the address is that of a recording; give a video file by its path")
    coded = capture.get(cv2.CAP_PROP_FOURCC) != _MJPEG
    fault = "no picture from the stream: check its address, its password and the network"
    yield from _captured(capture, SAME_SECONDS_CODED if coded else SAME_SECONDS_RAW, fault)


def _captured(capture: cv2.VideoCapture, same_seconds: float, fault: str) -> Frames:
    try:
        empty = 0
        while empty < MOST_EMPTY_FRAMES:
            try:
                found, image = capture.read()
            except cv2.error:  # an empty Motion JPEG frame
                empty += 1
                continue
            if not found:
                break
            empty = 0
            yield Frame(image, time.monotonic(), same_seconds)
        raise Unavailable(fault)
    finally:
        capture.release()


def _pi_frames(number: int, size: tuple[int, int], knobs: Knobs) -> Frames:
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        raise Unavailable("picamera2 is not installed: apt install python3-picamera2") from error
    except ValueError as error:
        raise Unavailable(
            "picamera2 cannot load, because the system's simplejpeg was built for an older numpy: "
            f"run {sys.executable} -m pip install --ignore-installed --no-deps simplejpeg"
        ) from error
    try:
        with contextlib.closing(Picamera2(number)) as camera:
            # libcamera's "RGB888" lies in memory as blue, green, red, which is OpenCV's order.
            main = {"size": size, "format": "RGB888"}
            camera.configure(camera.create_video_configuration(main=main))
            knobs.note(set_pi(camera, knobs.wanted))
            knobs.read = lambda: read_pi(camera.capture_metadata())
            camera.start()
            while True:
                yield Frame(camera.capture_array(), time.monotonic(), SAME_SECONDS_RAW)
    except (IndexError, OSError, RuntimeError) as error:
        raise Unavailable(
            f"no picture from the Pi's camera {number} ({error}): check its cable"
        ) from error
