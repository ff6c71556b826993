"""One installer's set-up, from the first picture to the saved profile."""

import base64
import threading
import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
from cv2.typing import MatLike

from calibration.setup.boxes import boxes_around, boxes_in_a_row, card_length, find_cards
from calibration.setup.checks import Check, box_name, check_all, edge_width
from controller.devices.camera.layout import (
    LAYOUT_FILE,
    Layout,
    Quad,
    load_layout,
    save_layout,
    size_of,
)
from controller.devices.camera.markers import find_markers
from controller.devices.camera.reading import Deck, Reader
from controller.devices.camera.settling import Look
from controller.devices.camera.sources import Source
from controller.devices.camera.survey import Crop, shrink
from controller.devices.camera.view import View
from controller.errors import CannotRun
from controller.game.cards import DECK, Card
from controller.game.felt import Box
from controller.game.tableau import SLOTS, Slot

STALE_SECONDS = 2.0

Json = dict[str, Any]


class Refused(Exception):
    """Tells the installer what to do first."""


class Session:
    """`picture` may be called from any thread; the rest from one at a time."""

    def __init__(self, source: Source, profile: Path) -> None:
        self.report: list[Check] = []
        self.passed = False
        self._source = source
        self._profile = profile
        self._deck = Deck.load(profile)
        self._reader = Reader(self._deck)
        self._view: View | None = None
        self._shown: dict[Slot, Crop] = {}
        self._newest: tuple[MatLike, float] | None = None
        if (profile / LAYOUT_FILE).exists():
            try:
                self._view = View(*load_layout(profile))
            except CannotRun as error:
                print(f"Starting afresh. {error}")
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def picture(self) -> bytes:
        return _jpeg(self._frame())

    def state(self) -> Json:
        layout = self._view and self._view.layout.model_dump()
        return {"layout": layout, "known": sorted(self._deck.known)}

    def aim(self) -> Json:
        frame = self._frame()
        return {
            "size": size_of(frame),
            "markers": list(find_markers(frame).values()),
            "edge_width": edge_width(shrink(frame, min(1.0, 1280 / frame.shape[1]))),
        }

    def take_empty(self) -> Json:
        frame = self._frame()
        fits = self._view is not None and self._view.layout.size == size_of(frame)
        layout = self._view.layout if self._view and fits else boxes_in_a_row(frame)
        self._view = View(layout.model_copy(update={"markers": find_markers(frame)}), frame)
        return self.state()

    def find_boxes(self) -> Json:
        view, frame = self._view_and_frame()
        cards = find_cards(frame, view.empty)
        if len(cards) != len(SLOTS):
            raise Refused(
                f"Six cards are needed, and the camera finds {len(cards)}. Lay them apart from "
                "each other and take your hands away, or drag the boxes into place."
            )
        found = boxes_around(cards, frame)
        self._alter(view, boxes=found.boxes, card_length=found.card_length)
        return self.state()

    def move_boxes(self, boxes: Mapping[Slot, Quad]) -> Json:
        self._alter(self._measured()[0], boxes=boxes)
        return self.state()

    def check(self) -> Json:
        view, frame = self._measured()
        looks = view.look(frame, SLOTS, self._reader)
        checks = check_all(view, frame, looks, len(self._deck.known))
        return _report(checks, looks)

    def show_cards(self) -> Json:
        """The face-up cards in the boxes, kept as they are now for `learn`."""
        view, frame = self._measured()
        looks = view.look(frame, SLOTS, self._reader)
        faces = [box for box in looks.values() if isinstance(box, Box) and box.face == "up"]
        self._shown = {box.slot: view.crops[box.slot] for box in faces if box.slot in view.crops}
        if not self._shown:
            raise Refused("No card is face up in a box. Lay some, and take your hands away.")
        cards = [
            asdict(box) | {"jpeg": base64.b64encode(_jpeg(self._shown[box.slot].image)).decode()}
            for box in faces
            if box.slot in self._shown
        ]
        return {"cards": cards}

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
        if report["passed"]:
            view = self._view_and_frame()[0]
            self._alter(view)  # validates: the measured card may not fit a box
            save_layout(self._profile, view.layout, view.empty)
        self.report = [Check(**check) for check in report["checks"]]
        self.passed = report["passed"]
        return report | {"profile": str(self._profile.resolve())}

    def _follow(self) -> None:
        while not self._closing.is_set():
            if frame := self._source.next(0.2):
                self._newest = (frame.image, time.monotonic())
        self._source.close()

    def _frame(self) -> MatLike:
        newest = self._newest
        if newest is None or time.monotonic() - newest[1] > STALE_SECONDS:
            fault = self._source.fault or "waiting for the camera"
            raise Refused(f"{fault[0].upper()}{fault[1:]}")
        return newest[0]

    def _view_and_frame(self) -> tuple[View, MatLike]:
        frame = self._frame()
        if self._view is None or self._view.layout.size != size_of(frame):
            raise Refused("Take a picture of the empty table first, in step 1.")
        return self._view, frame

    def _measured(self) -> tuple[View, MatLike]:
        """With the size of a card taken from those on the table, if there are any."""
        view, frame = self._view_and_frame()
        if cards := find_cards(frame, view.empty):
            layout = view.layout.model_copy(update={"card_length": card_length(cards)})
            view = self._view = View(layout, view.empty)
        return view, frame

    def _alter(self, view: View, **changes: object) -> None:
        self._view = View(Layout.model_validate(view.layout.model_dump() | changes), view.empty)


def _report(checks: list[Check], looks: Mapping[Slot, Look]) -> Json:
    return {
        "passed": all(check.verdict != "fail" for check in checks),
        "checks": [asdict(check) for check in checks],
        "cards": {slot: box.card for slot, box in looks.items() if isinstance(box, Box)},
    }


def _jpeg(image: MatLike) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
