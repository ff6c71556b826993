"""The doctor's look through the camera."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from controller.cli.doctor import advice
from controller.cli.doctor.findings import Finding
from controller.cli.doctor.ports import access_advice, user_name
from controller.devices.camera.layout import load_layout, size_of
from controller.devices.camera.reading import Deck
from controller.devices.camera.sources import DEFAULT_SIZE, Frame, Source, open_source
from controller.devices.camera.view import View
from controller.errors import CannotRun

PICTURE_SECONDS = 10
SETTLE_SECONDS = 2  # a camera's first pictures are dark, until it finds its exposure


def look(name: str, profile: Path) -> Iterator[Finding]:
    view = None
    try:
        view = View(*load_layout(profile))
        Deck.load(profile)
    except CannotRun as error:
        yield Finding("camera", "fault", str(error), advice.set_up_camera(profile))
    device = f"/dev/video{name}" if name.isdecimal() else name
    if device.startswith("/dev/") and Path(device).exists() and not os.access(device, os.W_OK):
        detail = f"{user_name()} may not open {device}"
        yield Finding("camera", "fault", detail, access_advice(Path(device)))
        return
    with closing(open_source(name, view.layout.size if view else DEFAULT_SIZE)) as source:
        frame = _picture(source)
        if frame is None:
            detail = source.fault or "no picture came"
            yield Finding("camera", "fault", detail, advice.camera("absent", profile))
        elif view:
            yield _judge(view, frame, source, profile)


def _picture(source: Source) -> Frame | None:
    deadline = time.monotonic() + PICTURE_SECONDS
    while not source.fault and time.monotonic() < deadline:
        if frame := source.next(0.2):
            return frame
    return None


def _judge(view: View, frame: Frame, source: Source, profile: Path) -> Finding:
    size, wanted = ("{}x{}".format(*sides) for sides in (size_of(frame.image), view.layout.size))
    if size != wanted:
        detail = f"the picture is {size}, and the table was set up at {wanted}"
        return Finding("camera", "fault", detail, advice.set_up_camera(profile))
    deadline = time.monotonic() + SETTLE_SECONDS
    while (condition := view.inspector.inspect(frame.image)) != "ok":
        if condition == "moved" and view.after_nudge(frame.image):
            break
        if time.monotonic() > deadline or source.fault:
            detail = "the camera has moved" if condition == "moved" else f"it is too {condition}"
            return Finding("camera", "fault", detail, advice.camera(condition, profile))
        frame = source.next(0.2) or frame
    return Finding("camera", "ok", f"its {size} picture matches the table's layout")
