"""Searches a picture for corner indices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from controller.devices.camera.reading.index import Floats, Picture, Pose, Pyramid, moved, pitch
from controller.devices.camera.reading.networks import NO_INDEX, Classifier, Finder, Look, distinct

Candidate = tuple[float, Pose]  # with the finder's score

_FIRST_AREA = 640 * 360
_LARGEST_AREA = 4_000_000
# The finder knows pitches from 4.5 to 24 pixels, so scales three times apart overlap well.
_COARSER = 3
_TOO_LARGE = 20
_CARD_PIXELS = 90  # at this length every deck's pitch is one that it knows
_SMALLEST_SIDE = 32
_LEAST_SCORE = 0.2
_MOST_CANDIDATES = 400
_MOST_LOOKS = 4
_LEAST_PITCH = 5.5
# Below this contrast the classifier would be reading noise.
_LEAST_CONTRAST = 16


@dataclass(frozen=True)
class Sighting:
    """One index, and the classifier's look at it once centred."""

    pose: Pose
    look: Look
    contrast: float  # grey levels between its paper and its ink

    @property
    def on_left(self) -> bool:
        return self.look.on_left > 0.5

    @cached_property
    def card_centre(self) -> Floats:
        across, down = self.look.reach
        return np.asarray(self.pose @ (across if self.on_left else -across, down, 1))

    @cached_property
    def card_diagonal(self) -> float:
        return 2 * float(np.hypot(*(self.card_centre - self.pose[:, 2])))


def search(
    pyramid: Pyramid, finder: Finder, classifier: Classifier, card_length: float | None = None
) -> Iterator[tuple[float, list[Sighting]]]:
    """Ever finer searches, for as long as the caller asks: each scale, and all found so far."""
    if card_length:
        scale = min(1.0, _CARD_PIXELS / card_length)
        yield scale, _centred(pyramid, classifier, _candidates(pyramid, finder, scale), [])
        return
    height, width = pyramid.level(0).shape[:2]
    scale, finest = (
        min(1.0, (area / (height * width)) ** 0.5) for area in (_FIRST_AREA, _LARGEST_AREA)
    )
    candidates, coarser = _candidates(pyramid, finder, scale), scale / _COARSER
    while min(height, width) * coarser >= _SMALLEST_SIDE:
        large = _candidates(pyramid, finder, coarser)
        candidates += [one for one in large if pitch(one[1]) * coarser > _TOO_LARGE / _COARSER]
        coarser /= _COARSER
    found = _centred(pyramid, classifier, candidates, [])
    yield scale, found
    while scale < finest:
        scale = min(finest, scale * 2)
        found = _centred(pyramid, classifier, _candidates(pyramid, finder, scale), found)
        yield scale, found


def _candidates(pyramid: Pyramid, finder: Finder, scale: float) -> list[Candidate]:
    height, width = pyramid.level(0).shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image = cv2.resize(pyramid.level(int(np.log2(1 / scale) + 1e-6)), size)
    found = finder.find(image, _LEAST_SCORE)[:_MOST_CANDIDATES]
    for _, pose in found:
        pose /= scale
        pose[:, 2] += (1 / scale - 1) / 2
    return found


def _centred(
    pyramid: Pyramid, classifier: Classifier, candidates: list[Candidate], known: list[Sighting]
) -> list[Sighting]:
    """`known`, and the candidates that prove to be indices as the classifier homes in on them."""
    found = list(known)
    poses = [pose for _, pose in sorted(candidates, key=lambda one: -one[0])]
    for number in range(1, _MOST_LOOKS + 1):
        if not poses:
            break
        clear = [one.pose for one in found if one.look.legible > 0.9]
        fresh = [poses[at - len(clear)] for at in distinct(clear + poses) if at >= len(clear)]
        cuts = [(pose, pyramid.patch(pose)) for pose in fresh]
        cuts = [(pose, patch) for pose, patch in cuts if _contrast(patch) >= _LEAST_CONTRAST]
        looks = classifier.look([patch for _, patch in cuts])
        poses = []
        for (pose, patch), look in zip(cuts, looks, strict=True):
            if look.ranks[NO_INDEX] > (0.98 if number == 1 else 0.7):
                continue
            better = moved(pose, look.change)
            near_enough = 0.2 if look.chances.max() > 0.99 else 0.08
            if np.abs(look.change).max() > near_enough and number < _MOST_LOOKS:
                poses.append(better)
            elif pitch(better) >= _LEAST_PITCH:
                found.append(Sighting(better, look, _contrast(patch)))
    found.sort(key=lambda one: -one.look.chances.max())
    return [found[at] for at in distinct([one.pose for one in found])]


def _contrast(patch: Picture) -> float:
    darkest, lightest, _, _ = cv2.minMaxLoc(patch[8:40, 19:29, 1])
    return lightest - darkest
