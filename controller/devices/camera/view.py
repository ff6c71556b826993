"""The table as the camera sees it now: from a frame to what each box holds."""

from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.health import Inspector
from controller.devices.camera.layout import Layout
from controller.devices.camera.markers import follow_markers
from controller.devices.camera.motion import Motion
from controller.devices.camera.reading import Reader
from controller.devices.camera.settling import Look
from controller.devices.camera.survey import LEAST_PAPER_ON_FACE, MOST_PAPER_ON_BACK, Crop, Surveyor
from controller.game.felt import Box
from controller.game.tableau import Slot


class View:
    def __init__(self, layout: Layout, empty: MatLike, known: MatLike | None = None) -> None:
        self.layout = layout
        self.inspector = Inspector(layout, empty, known)
        self.motion = Motion(layout)
        self.crops: dict[Slot, Crop] = {}  # of the single card last seen in each box
        self.empty = empty
        self._surveyor = Surveyor(layout, empty, known)

    def after_nudge(self, frame: MatLike) -> Self | None:
        """The view that fits `frame`, if the markers give one and the felt's printing agrees."""
        followed = follow_markers(self.layout, frame)
        if followed is None:
            return None
        layout, homography = followed
        empty = cv2.warpPerspective(
            self.empty, homography, layout.size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
        )
        everything = np.full(empty.shape[:2], 255, np.uint8)
        view = type(self)(layout, empty, cv2.warpPerspective(everything, homography, layout.size))
        return view if view.inspector.inspect(frame) == "ok" else None

    def look(self, frame: MatLike, slots: Sequence[Slot], reader: Reader) -> dict[Slot, Look]:
        sights = self._surveyor.survey(frame)
        looks: dict[Slot, Look] = {}
        for slot in slots:
            sight = sights[slot]
            self.crops.pop(slot, None)
            if sight.outline is None:
                looks[slot] = "empty" if sight.kind == "empty" else "covered"
                continue
            crop = self._surveyor.crop(frame, sight.outline)
            if sight.kind == "card":
                self.crops[slot] = crop
            looks[slot] = _read(slot, crop, reader, single=sight.kind == "card")
        return looks


def _read(slot: Slot, crop: Crop, reader: Reader, *, single: bool) -> Look:
    paper = crop.paper()
    not_a_face: Look = Box(slot, "down") if single else "covered"
    if paper < MOST_PAPER_ON_BACK:
        return not_a_face
    findings = [found for found in reader.read(crop.image) if crop.holds(found.centre)]
    sure = sorted({found.card for found in findings if found.card})
    # In a muddle, a further index may be a second card.
    if len(sure) == 1 and (single or len(findings) == 1):
        return Box(slot, "up", sure[0])
    if not sure and paper < LEAST_PAPER_ON_FACE:
        return not_a_face
    guesses = [*sure, *(card for found in findings for card in found.guesses)]
    return Box(slot, "up", None, tuple(dict.fromkeys(guesses)))
