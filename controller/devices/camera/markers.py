"""ArUco markers on the felt, by which the boxes are found again after the camera is nudged."""

from collections.abc import Iterable

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.layout import Layout, Quad, carry, points, quad

MARKER_IDS = (0, 1, 2, 3)
FEWEST_MARKERS = 3  # two would fix the picture only near themselves
MARKER_CELLS = 6  # along a side, with the black border
MOST_ERROR = 2.5  # pixels in a picture 1280 wide


def _dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def marker_cells(marker_id: int) -> MatLike:
    """One pixel a cell, 0 for black."""
    return _dictionary().generateImageMarker(marker_id, MARKER_CELLS)


def find_markers(image: MatLike) -> dict[int, Quad]:
    """An id that shows twice could be either, and is left out."""
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, ids, _ = cv2.aruco.ArucoDetector(_dictionary(), parameters).detectMarkers(image)
    seen = [] if ids is None else [int(marker_id) for marker_id in ids.ravel()]
    return {
        marker_id: quad(found)
        for marker_id, found in zip(seen, corners, strict=True)
        if marker_id in MARKER_IDS and seen.count(marker_id) == 1
    }


def follow_markers(layout: Layout, image: MatLike) -> tuple[Layout, MatLike] | None:
    """The layout as it lies in `image`, and the homography that takes it there.

    `None` if too few markers show, if one was moved by itself, or if a box is out of view.
    """
    found = find_markers(image)
    common = sorted(found.keys() & layout.markers.keys())
    if len(common) < FEWEST_MARKERS:
        return None
    before = np.concatenate([points(layout.markers[marker_id]) for marker_id in common])
    after = np.concatenate([points(found[marker_id]) for marker_id in common])
    homography, _ = cv2.findHomography(before, after)
    if homography is None:
        return None
    error = np.linalg.norm(cv2.perspectiveTransform(before[None], homography)[0] - after, axis=1)
    if error.max() > MOST_ERROR * layout.size[0] / 1280:
        return None
    boxes = {slot: carry(box, homography) for slot, box in layout.boxes.items()}
    zoom = (_area(boxes.values()) / _area(layout.boxes.values())) ** 0.5
    try:
        moved = Layout(
            version=1,
            size=layout.size,
            card_length=layout.card_length * zoom,
            boxes=boxes,
            markers={key: carry(corners, homography) for key, corners in layout.markers.items()},
        )
    except ValueError:
        return None
    return moved, homography


def _area(quads: Iterable[Quad]) -> float:
    return sum(cv2.contourArea(points(corners)) for corners in quads)
