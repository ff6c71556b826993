"""Whether a frame can be believed, judged against the picture of the empty table."""

from typing import Literal, NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.layout import Layout, points
from controller.devices.camera.reading.colour import LEAST_COLOUR, colourfulness

Condition = Literal["ok", "dark", "blurred", "colourless", "moved"]

CARD_PIXELS = 150  # lengths below are at the scale where a card is this long
PATCH = 14  # half the side of a landmark
SLACK = 7  # how far a landmark may shift: a sway of 3 pixels, from one end to the other
MOST_LANDMARKS = 32
FEWEST_LANDMARKS = 6
LEAST_LIKENESS = 0.7
LEAST_IN_PLACE = 0.34  # of the landmarks; arms and cards hide the rest
LEAST_LIGHT = 0.45  # of the empty table's
LEAST_SHARPNESS = 0.5  # likewise
LEAST_COLOUR_KEPT = 0.2  # likewise; an encoder leaves traces of colour after a change to grey


class Landmark(NamedTuple):
    x: int
    y: int
    patch: MatLike
    sharpness: float


class Inspection(NamedTuple):
    condition: Condition
    sway: tuple[int, int] = (0, 0)  # how far the picture lies to the right and down, in pixels


class Inspector:
    """Landmarks are corners of whatever is printed on the felt, markers included."""

    def __init__(self, layout: Layout, empty: MatLike, known: MatLike | None = None) -> None:
        """`known` masks the part of `empty` that is a true picture."""
        self._scale = CARD_PIXELS / layout.card_length if layout.card_length > 200 else 1.0
        grey = self._grey(empty)
        self._light = _light(grey)
        colour = colourfulness(empty)
        in_colour = colour > 2 * LEAST_COLOUR  # by a margin, so that dimmer light is no fault
        self._least_colour = max(LEAST_COLOUR, LEAST_COLOUR_KEPT * colour) if in_colour else 0
        self._edges = _strongest_edges(grey)
        self._landmarks = _landmarks(grey, self._clear_of_cards(layout, grey, known))

    @property
    def landmarks(self) -> int:
        return len(self._landmarks)

    def inspect(self, frame: MatLike) -> Inspection:
        grey = self._grey(frame)
        if _light(grey) < LEAST_LIGHT * self._light:
            return Inspection("dark")
        padded = cv2.copyMakeBorder(grey, *(SLACK + 1,) * 4, cv2.BORDER_REPLICATE)
        enough = max(1, LEAST_IN_PLACE * self.landmarks)
        found = []
        for mark in self._landmarks:
            window = _around(padded, mark.x + SLACK + 1, mark.y + SLACK + 1, PATCH + SLACK + 1)
            likeness = cv2.matchTemplate(window, mark.patch, cv2.TM_CCOEFF_NORMED)
            _, best, _, (x, y) = cv2.minMaxLoc(likeness)
            if best >= LEAST_LIKENESS and min(x, y) > 0 and max(x, y) <= 2 * SLACK + 1:
                patch = _around(window, x + PATCH, y + PATCH, PATCH)
                found.append((x - SLACK - 1, y - SLACK - 1, _sharpness(patch) / mark.sharpness))
                if len(found) >= enough:
                    break
        else:
            sharp = _strongest_edges(grey) >= LEAST_SHARPNESS * self._edges
            return Inspection("moved" if sharp else "blurred")
        right, down, sharpness = np.median(found, axis=0).tolist()
        if sharpness < LEAST_SHARPNESS:
            return Inspection("blurred")
        if colourfulness(frame) < self._least_colour:
            return Inspection("colourless")
        return Inspection("ok", (round(right / self._scale), round(down / self._scale)))

    def _grey(self, image: MatLike) -> MatLike:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        if self._scale < 1:
            grey = cv2.resize(grey, None, fx=self._scale, fy=self._scale)
        return grey

    def _clear_of_cards(self, layout: Layout, grey: MatLike, known: MatLike | None) -> MatLike:
        """Where a landmark may be: outside the boxes, with its window inside the picture."""
        shape = (grey.shape[1], grey.shape[0])
        allowed = np.full_like(grey, 255) if known is None else cv2.resize(known, shape)
        reach = np.ones((2 * (PATCH + 4) + 1,) * 2, np.uint8)
        allowed = cv2.erode(allowed, reach, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        for box in layout.boxes.values():
            outline = (points(box) * self._scale).astype(np.int32)
            cv2.fillConvexPoly(allowed, outline, 0)
            cv2.polylines(allowed, [outline], True, 0, PATCH)
        return allowed


def _landmarks(grey: MatLike, allowed: MatLike) -> list[Landmark]:
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.5)
    corners = cv2.goodFeaturesToTrack(smooth, MOST_LANDMARKS, 0.02, 3 * PATCH, mask=allowed)
    found = []
    for x, y in [] if corners is None else points(corners).astype(int).tolist():
        if _around(smooth, x, y, PATCH).std() >= 8:  # more than noise or weave
            patch = _around(grey, x, y, PATCH).copy()
            found.append(Landmark(x, y, patch, _sharpness(patch)))
    return found


def _around(grey: MatLike, x: int, y: int, reach: int) -> MatLike:
    return grey[y - reach : y + reach + 1, x - reach : x + reach + 1]


def _light(grey: MatLike) -> float:
    return float(np.sort(grey[::16, ::16], axis=None, kind="stable")[-grey.size // 1024])


def _sharpness(patch: MatLike) -> float:
    """Fine detail for each unit of contrast, so that a change of light does not alter it."""
    detail = cv2.Laplacian(cv2.GaussianBlur(patch, (3, 3), 0), cv2.CV_32F)
    return float(cv2.meanStdDev(detail)[1][0, 0] / (cv2.meanStdDev(patch)[1][0, 0] + 1))


def _strongest_edges(grey: MatLike) -> float:
    detail = cv2.Laplacian(cv2.GaussianBlur(grey, (3, 3), 0), cv2.CV_16S)
    return float(np.percentile(np.abs(detail[::3, ::3]), 99.8)) / (_light(grey) + 1)
