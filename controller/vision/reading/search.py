"""Searches a picture, at as many scales as it needs, for corner indices."""

from dataclasses import dataclass

import cv2
import numpy as np

from controller.vision.reading.index import (
    Floats,
    Picture,
    Pose,
    Pyramid,
    moved,
    pitch,
)
from controller.vision.reading.networks import NO_INDEX, Classifier, Finder, Look, distinct

_FIRST_AREA = 640 * 360
_LARGEST_AREA = 4_000_000
# The finder knows pitches from 4.5 to 24 pixels, so scales three times apart overlap well.
_COARSER = 3
_SMALLEST_SIDE = 32
_EASY_PITCH = 6.0
_LEGIBLE_PITCH = 5.0
_LEAST_SCORE = 0.2
_MOST_CANDIDATES = 400
_MOST_LOOKS = 4
_SETTLED = 0.09


@dataclass(frozen=True)
class Sighting:
    """One index, and the classifier's look at it once centred."""

    pose: Pose
    patch: Picture
    look: Look

    @property
    def on_left(self) -> bool:
        return self.look.on_left > 0.5

    @property
    def card_centre(self) -> Floats:
        across, down = self.look.reach
        return np.asarray(self.pose @ (across if self.on_left else -across, down, 1))

    @property
    def card_diagonal(self) -> float:
        return 2 * float(np.hypot(*(self.card_centre - self.pose[:, 2])))


def search(pyramid: Pyramid, finder: Finder, classifier: Classifier) -> list[Sighting]:
    height, width = pyramid.level(0).shape[:2]
    first = min(1.0, (_FIRST_AREA / (height * width)) ** 0.5)
    poses: list[Pose] = []
    scale = first
    while min(height, width) * scale >= _SMALLEST_SIDE:
        poses += _candidates(pyramid, finder, scale)
        scale /= _COARSER
    found = _centred(pyramid, classifier, poses, [])

    scale, finest = first, min(1.0, (_LARGEST_AREA / (height * width)) ** 0.5)
    while scale < finest and _may_hide_more(found, scale):
        scale = min(finest, scale * 2)
        found = _centred(pyramid, classifier, _candidates(pyramid, finder, scale), found)
    return found


def _may_hide_more(found: list[Sighting], scale: float) -> bool:
    return min((pitch(one.pose) for one in found), default=0) * scale < _EASY_PITCH


def _candidates(pyramid: Pyramid, finder: Finder, scale: float) -> list[Pose]:
    height, width = pyramid.level(0).shape[:2]
    image = pyramid.level(int(np.log2(1 / scale) + 1e-6))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    poses = [pose / scale for _, pose in finder.find(image, _LEAST_SCORE)[:_MOST_CANDIDATES]]
    for pose in poses:
        pose[:, 2] += (1 / scale - 1) / 2
    return poses


def _centred(
    pyramid: Pyramid, classifier: Classifier, poses: list[Pose], known: list[Sighting]
) -> list[Sighting]:
    """`known`, and the candidates that prove to be indices as the classifier homes in on them."""
    found = list(known)
    for number in range(1, _MOST_LOOKS + 1):
        fresh = distinct([*(one.pose for one in found), *poses]) if number > 1 else None
        if fresh is not None:
            poses = [poses[at - len(found)] for at in fresh if at >= len(found)]
        patches = [pyramid.patch(pose) for pose in poses]
        unsettled = []
        for pose, patch, look in zip(poses, patches, classifier.look(patches), strict=True):
            if look.ranks[NO_INDEX] > (0.98 if number == 1 else 0.7):
                continue
            if np.abs(look.change).max() > _SETTLED and number < _MOST_LOOKS:
                unsettled.append(moved(pose, look.change))
            elif pitch(pose) >= _LEGIBLE_PITCH:
                found.append(Sighting(moved(pose, look.change), patch, look))
        poses = unsettled
    found.sort(key=lambda one: one.look.ranks[NO_INDEX])
    return [found[at] for at in distinct([one.pose for one in found])]
