"""Which boxes changed. This is all the work that a still frame costs."""

import cv2
from cv2.typing import MatLike

from controller.devices.camera.layout import Layout, points
from controller.game.tableau import Slot

CARD_PIXELS = 36  # a card's length in the thumbnail
LEAST_CHANGE = 24  # grey levels
LEAST_SHARE = 0.012  # of a box


class Motion:
    """Each box is compared with itself when it last changed, so a slow creep adds up."""

    def __init__(self, layout: Layout) -> None:
        self._scale = CARD_PIXELS / layout.card_length
        self._windows = {slot: cv2.boundingRect(points(box)) for slot, box in layout.boxes.items()}
        self._anchors: dict[Slot, MatLike] = {}

    def moved(self, frame: MatLike) -> set[Slot]:
        moved = set()
        for slot, (x, y, width, height) in self._windows.items():
            window = frame[y : y + height, x : x + width]
            thumbnail = cv2.resize(window, None, fx=self._scale, fy=self._scale)
            if slot not in self._anchors or _differ(thumbnail, self._anchors[slot]):
                self._anchors[slot] = thumbnail
                moved.add(slot)
        return moved


def _differ(one: MatLike, other: MatLike) -> bool:
    changed = cv2.threshold(cv2.absdiff(one, other), LEAST_CHANGE, 1, cv2.THRESH_BINARY)[1]
    return bool(sum(cv2.sumElems(changed)) > LEAST_SHARE * changed.size)
