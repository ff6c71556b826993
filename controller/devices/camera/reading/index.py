"""A corner index (a rank above a suit): where it lies, and its upright patch.

A pose is a 2×3 affine map from the index's own frame into the image. That frame has its origin
midway between rank and suit, x to the right and y down the card. Its unit is the *pitch*, the
distance from the middle of the rank to the middle of the suit.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[Any]
Floats = NDArray[Any]
Pose = NDArray[Any]

PATCH = 48
PATCH_PITCH = 17
_MIDDLE = (PATCH - 1) / 2
_FROM_PATCH = np.array([[1, 0, -_MIDDLE], [0, 1, -_MIDDLE], [0, 0, PATCH_PITCH]]) / PATCH_PITCH
# Above this pitch a patch is cut from a halved image, so that thin strokes are not skipped.
_FINEST_PITCH = 25


def upright_pose(x: float, y: float, down_x: float, down_y: float) -> Pose:
    return np.array([[down_y, down_x, x], [-down_x, down_y, y]])


def pitch(pose: Pose) -> float:
    return math.hypot(pose[0, 1], pose[1, 1])


def moved(pose: Pose, change: Floats) -> Pose:
    """The pose after a change of six numbers, given in its own frame. Zeros change nothing."""
    step = np.eye(3)
    step[:2] += np.reshape(change, (2, 3))
    return np.asarray(pose @ step)


def in_frame(pose: Pose, point: Floats) -> Floats:
    """Where a point of the image lies in the index's own frame."""
    return np.linalg.solve(pose[:, :2], point - pose[:, 2])


class Pyramid:
    """An image and its halvings, made when first needed."""

    def __init__(self, image: Picture) -> None:
        self._levels = [image]

    def level(self, halvings: int) -> Picture:
        while len(self._levels) <= halvings:
            last = self._levels[-1]
            if min(last.shape[:2]) > 1:
                last = cv2.resize(last, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(last)
        return self._levels[halvings]

    def patch(self, pose: Pose) -> Picture:
        halvings = max(0, math.ceil(math.log2(pitch(pose) / _FINEST_PITCH)))
        shrink = 0.5**halvings
        warp = pose @ _FROM_PATCH * shrink
        warp[:, 2] += (shrink - 1) / 2
        return cv2.warpAffine(
            self.level(halvings),
            warp,
            (PATCH, PATCH),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_CONSTANT,
        )
