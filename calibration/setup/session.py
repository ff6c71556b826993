"""One installer's set-up, from the first picture to the saved profile."""

import base64
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
from cv2.typing import MatLike

from calibration.setup.boxes import (
    boxes_around,
    boxes_in_a_row,
    card_length,
    find_cards,
    seems_to_hold_cards,
)
from calibration.setup.checks import Check, Shown, check_all, check_controls, edge_width, hopeless
from calibration.setup.feed import Camera, Refused, Video, open_feed
from controller.devices.camera.controls import AUTOMATIC, CONTROLS_FILE, Controls, load_controls
from controller.devices.camera.layout import (
    LAYOUT_FILE,
    SHORTEST_CARD,
    Layout,
    Quad,
    box_name,
    load_layout,
    save_layout,
    size_of,
)
from controller.devices.camera.markers import find_markers
from controller.devices.camera.reading import Deck, Reader
from controller.devices.camera.sources import Frame, Knobs
from controller.devices.camera.survey import shrink
from controller.devices.camera.tracker import Tracker
from controller.devices.camera.view import View
from controller.errors import CannotRun
from controller.game.cards import DECK, Card
from controller.game.felt import Box, Felt
from controller.game.tableau import SLOTS, Slot

Json = dict[str, Any]


def watch(
    layout: Layout, empty: MatLike, frames: list[Frame], reader: Reader
) -> tuple[Tracker, dict[Slot, Shown]]:
    """The table's own tracker after these frames, and the face-up card that it sees in each box."""
    tracker = Tracker(View(layout, empty), reader, Felt(()))
    for frame in frames:
        tracker.see(frame)
    faces, view = {}, tracker.view
    for slot in SLOTS if tracker.health == "ok" else ():
        for seen in tracker.cards():
            if seen.face == "up" and view.areas.in_box(slot, seen.centre):
                box = Box(slot, "up", seen.card, () if seen.card else seen.guesses)
                faces[slot] = Shown(box, view.crop(seen), view.pixels(seen))
    return tracker, faces


class Session:
    """`picture` and `video` may be called from any thread; the rest from one at a time."""

    def __init__(self, source: str, size: tuple[int, int], profile: Path) -> None:
        self.report: list[Check] = []
        self.passed = False
        self.saved = False  # by any pass in this session
        self._profile = profile
        self._deck = Deck.load(profile)
        self._reader = Reader(self._deck)
        self._table: tuple[Layout, MatLike] | None = None  # with the empty table's picture
        self._controls = AUTOMATIC
        self._shown: dict[Slot, Shown] = {}
        if (profile / LAYOUT_FILE).exists():
            try:
                self._table, self._controls = load_layout(profile), load_controls(profile)
            except CannotRun as error:
                print(f"Starting afresh. {error}")
        self._feed = open_feed(source, size, self._controls)

    def close(self) -> None:
        self._feed.close()

    def picture(self) -> bytes:
        return _jpeg(self._frame())

    def state(self) -> Json:
        return {
            "layout": self._table and self._table[0].model_dump(),
            "known": sorted(self._deck.known),
            "controls": self._knobs() and self._controls.model_dump(exclude={"version"}),
            "video": isinstance(self._feed, Video),
        }

    def video(self, playing: bool | None, seconds: float | None) -> Json:
        if not isinstance(self._feed, Video):
            raise Refused("Only a video can be paused.")
        if playing is not None:
            self._feed.play(playing, seconds)
        return self._feed.state()

    def aim(self) -> Json:
        frame, knobs = self._frame(), self._knobs()
        fault = check_controls(knobs) if knobs and knobs.refused else hopeless(frame, None)
        return {
            "size": size_of(frame),
            "markers": list(find_markers(frame).values()),
            "edge_width": edge_width(shrink(frame, min(1.0, 1280 / frame.shape[1]))),
            "advice": f"{fault.found} {fault.advice}" if fault else "",
        }

    def adjust(self, controls: Controls) -> Json:
        if not (isinstance(self._feed, Camera) and self._knobs()):
            raise Refused("Set a network camera's controls on its own page.")
        self._controls = controls
        self._feed.adjust(controls)
        return self.state()

    def lock(self) -> Json:
        """Keeps the values that the camera has chosen by itself."""
        self._frame()
        knobs = self._knobs()
        if not (values := knobs and knobs.read()):
            raise Refused("The camera does not tell its values. For USB, install v4l-utils.")
        return self.adjust(Controls.model_validate(self._controls.model_dump() | values))

    def take_empty(self, *, anyway: bool = False) -> Json:
        frame = self._frame()
        _refuse_if_hopeless(frame, None)
        if not anyway and seems_to_hold_cards(frame, self._reader):
            return self.state() | {"occupied": True}
        fits = self._table and self._table[0].size == size_of(frame)
        layout = self._table[0] if self._table and fits else boxes_in_a_row(frame)
        self._table = layout.model_copy(update={"markers": find_markers(frame)}), frame
        if isinstance(self._feed, Video):
            self._feed.play(True)
        return self.state()

    def find_boxes(self) -> Json:
        frame = self._frame()
        layout, empty = self._table_for(frame)
        cards = find_cards(frame, empty)
        _refuse_if_hopeless(frame, card_length(cards) if len(cards) > 2 else None)
        if len(cards) != len(SLOTS):
            raise Refused(
                f"Six cards are needed, and the camera finds {len(cards)}. Lay them apart from "
                "each other and take your hands away, or drag the boxes into place."
            )
        found = boxes_around(cards, frame)
        self._table = _altered(layout, boxes=found.boxes, card_length=found.card_length), empty
        return self.state()

    def move_boxes(self, boxes: Mapping[Slot, Quad]) -> Json:
        layout, empty = self._measured(self._frame())
        self._table = _altered(layout, boxes=boxes), empty
        return self.state()

    def check(self) -> Json:
        frames = self._feed.recent()
        _, empty = self._table_for(frames[-1].image)
        cards = find_cards(frames[-1].image, empty)
        if fault := hopeless(frames[-1].image, card_length(cards) if len(cards) > 2 else None):
            return _report([fault], {})
        tracker, faces = watch(*self._measured(frames[-1].image), frames, self._reader)
        checks = check_all(tracker, faces, len(self._deck.known))
        if knobs := self._knobs():
            checks.append(check_controls(knobs))
        return _report(checks, faces)

    def show_cards(self) -> Json:
        """The face-up cards in the boxes, kept as they are now for `learn`."""
        frames = self._feed.recent()
        _, self._shown = watch(*self._measured(frames[-1].image), frames, self._reader)
        if not self._shown:
            raise Refused("No card is face up in a box. Lay some, and take your hands away.")
        return {
            "cards": [
                asdict(shown.box) | {"jpeg": base64.b64encode(_jpeg(shown.image)).decode()}
                for shown in self._shown.values()
            ]
        }

    def learn(self, names: Mapping[Slot, Card]) -> Json:
        for slot, card in names.items():
            if slot not in self._shown or card not in DECK:
                raise Refused(f"{box_name(slot)}: read the cards first, and name each one.")
        missed = [
            box_name(slot)
            for slot, card in names.items()
            if not self._reader.enrol(self._shown[slot].image, [card])
        ]
        self._shown = {}
        self._deck.save(self._profile)
        return self.state() | {"missed": missed}

    def forget_deck(self) -> Json:
        self._deck = Deck()
        self._reader = Reader(self._deck)
        self._deck.save(self._profile)
        return self.state()

    def finish(self) -> Json:
        """Only a pass is saved, so a failed attempt leaves a working layout as it was."""
        report = self.check()
        if report["passed"] and self._table:
            layout, empty = self._table
            # Validated again, since the measured card may not fit a box.
            save_layout(self._profile, _altered(layout), empty, {CONTROLS_FILE: self._controls})
            self.saved = True
        self.report = [Check(**check) for check in report["checks"]]
        self.passed = report["passed"]
        return report | {"profile": str(self._profile.resolve()), "saved": self.saved}

    def _knobs(self) -> Knobs | None:
        return self._feed.source.knobs if isinstance(self._feed, Camera) else None

    def _frame(self) -> MatLike:
        return self._feed.recent()[-1].image

    def _table_for(self, frame: MatLike) -> tuple[Layout, MatLike]:
        if self._table is None or self._table[0].size != size_of(frame):
            raise Refused("Take a picture of the empty table first, in step 1.")
        return self._table

    def _measured(self, frame: MatLike) -> tuple[Layout, MatLike]:
        """With the size of a card taken from those on the table, if there are any."""
        layout, empty = self._table_for(frame)
        if (cards := find_cards(frame, empty)) and card_length(cards) >= SHORTEST_CARD:
            layout = layout.model_copy(update={"card_length": card_length(cards)})
        self._table = layout, empty
        return self._table


def _refuse_if_hopeless(frame: MatLike, length: float | None) -> None:
    if fault := hopeless(frame, length):
        raise Refused(f"{fault.found} {fault.advice}")


def _altered(layout: Layout, **changes: object) -> Layout:
    return Layout.model_validate(layout.model_dump() | changes)


def _report(checks: list[Check], faces: Mapping[Slot, Shown]) -> Json:
    return {
        "passed": all(check.verdict != "fail" for check in checks),
        "checks": [asdict(check) for check in checks],
        "cards": {slot: shown.box.card for slot, shown in faces.items()},
    }


def _jpeg(image: MatLike) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
