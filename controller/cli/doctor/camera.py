"""The doctor's look through the camera, with the tracker that the table runs."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from controller.cli.doctor import advice
from controller.cli.doctor.findings import Finding
from controller.cli.doctor.ports import access_advice, user_name
from controller.devices.camera.controls import AUTOMATIC, load_controls
from controller.devices.camera.layout import load_layout
from controller.devices.camera.reading import Deck, Reader
from controller.devices.camera.sources import DEFAULT_SIZE, Frame, Recording, Source, open_source
from controller.devices.camera.tracker import BLIND_SECONDS, Tracker
from controller.devices.camera.view import View
from controller.errors import CannotRun
from controller.game.felt import Felt

PICTURE_SECONDS = 10
SETTLE_SECONDS = 2  # a camera's first pictures are dark, until it finds its exposure

FAULTS = {
    "starting": "its picture does not change, or never settles",
    "frozen": "its picture has stopped changing",
    "dark": "it is too dark",
    "blurred": "it is too blurred",
    "colourless": "its picture has no colour",
    "moved": "the camera has moved",
}


def look(name: str, profile: Path) -> Iterator[Finding]:
    tracker, controls = None, AUTOMATIC
    try:
        controls = load_controls(profile)
        tracker = Tracker(View(*load_layout(profile)), Reader(Deck.load(profile)), Felt(()))
    except CannotRun as error:
        yield Finding("camera", "fault", str(error), advice.set_up_camera(profile))
    device = f"/dev/video{name}" if name.isdecimal() else name
    if device.startswith("/dev/") and Path(device).exists() and not os.access(device, os.W_OK):
        detail = f"{user_name()} may not open {device}"
        yield Finding("camera", "fault", detail, access_advice(Path(device)))
        return
    size = tracker.view.layout.size if tracker else DEFAULT_SIZE
    with closing(open_source(name, size, controls=controls)) as source:
        frame = _picture(source, PICTURE_SECONDS)
        if frame is None:
            detail, _, remedy = (source.fault or "no picture came").partition(": ")
            yield Finding("camera", "fault", detail, remedy or advice.camera("absent", profile))
        elif tracker:
            yield _judge(tracker, frame, source, profile)
        if source.knobs and source.knobs.refused:
            detail = f"cannot set {', '.join(source.knobs.refused)}"
            yield Finding("camera", "fault", detail, advice.set_up_camera(profile))


def _picture(source: Source, seconds: float) -> Frame | None:
    deadline = time.monotonic() + seconds
    while not source.fault and time.monotonic() < deadline:
        if frame := source.next(0.2):
            return frame
    return None


def _judge(tracker: Tracker, first: Frame, source: Source, profile: Path) -> Finding:
    """It must stay `ok` for longer than any fault can go unreported."""
    frame: Frame | None = first
    faulty_at = first.seconds
    while frame:
        tracker.see(frame)
        if tracker.health != "ok":
            faulty_at = frame.seconds
        if (
            faulty_at - first.seconds > SETTLE_SECONDS + BLIND_SECONDS
            or frame.seconds - faulty_at > BLIND_SECONDS
        ):
            break
        frame = _picture(source, BLIND_SECONDS)
        if frame is None and not isinstance(source, Recording):
            tracker.go_blind("frozen", "its pictures stopped coming")
    if tracker.health == "ok":
        size = "{}x{}".format(*tracker.view.layout.size)
        return Finding("camera", "ok", f"its {size} picture matches the table's layout")
    detail = tracker.why or FAULTS[tracker.health]
    return Finding("camera", "fault", detail, advice.camera(tracker.health, profile))
