"""Runs the two networks. The finder says where indices lie; the classifier reads each one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from controller.devices.camera.reading.index import Floats, Picture, Pose, pitch, upright_pose
from controller.game.cards import RANKS, SUITS

MODELS = Path(__file__).parent

# The finder's grid: a cell every CELL pixels, the first of them centred on CELL_ORIGIN.
CELL = 8
CELL_ORIGIN = 1.5
USUAL_PITCH = 10.0
_FINDER_MULTIPLE = 16
# On a log scale a shadow only adds a constant, which the first layer can ignore.
_LOG_LEVELS = (np.log(np.arange(256) + 20) * 1.5 - 7).astype(np.float32)

# The classifier's outputs. After the ranks come two more classes.
UNREADABLE, NO_INDEX = len(RANKS), len(RANKS) + 1
RANK = slice(0, NO_INDEX + 1)
SUIT = slice(RANK.stop, RANK.stop + len(SUITS))
CHANGE = slice(SUIT.stop, SUIT.stop + 6)
LOG_REACH = slice(CHANGE.stop, CHANGE.stop + 2)
ON_LEFT = LOG_REACH.stop
OUTPUTS = ON_LEFT + 1
USUAL_REACH = np.array([2.3, 3.0])
# Trained on renders, it takes a printed spade for a club far more often than the reverse.
_SUIT_BIAS = np.log([2 if suit == "S" else 1 for suit in SUITS])


def finder_input(images: Sequence[Picture]) -> Floats:
    planes = [cv2.LUT(plane, _LOG_LEVELS) for image in images for plane in cv2.split(image)]
    return np.stack(planes).reshape(len(images), 3, *images[0].shape[:2])


def classifier_input(patches: Sequence[Picture]) -> Floats:
    """Patches with the light's colour and strength, judged on the index itself, taken out."""
    batch = np.stack(patches).transpose(0, 3, 1, 2).astype(np.float32, order="C")
    batch -= batch[:, :, 8:40, 18:30].mean(axis=(2, 3), keepdims=True)
    batch /= batch[:, :, 8:40, 18:30].std(axis=(1, 2, 3), keepdims=True) + 3
    return np.asarray(batch.clip(-4, 4))


def _run(net: cv2.dnn.Net, batch: Floats) -> Floats:
    net.setInput(batch)
    return np.array(net.forward())


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits.astype(float) - logits.max())
    return np.asarray(odds / odds.sum())


class Finder:
    def __init__(self, folder: Path = MODELS) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.fromfile(folder / "finder.onnx", np.uint8))

    def find(self, image: Picture, least: float) -> list[tuple[float, Pose]]:
        """Likely indices with their scores, best first."""
        below, beside = (-side % _FINDER_MULTIPLE for side in image.shape[:2])
        padded = cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        grid = _run(self._net, finder_input([padded]))[0]
        found = []
        for row, column in np.argwhere(grid[0] > np.log(least / (1 - least))):
            logit, right, down, down_x, down_y, log_pitch = grid[:, row, column].tolist()
            stretch = USUAL_PITCH * math.exp(log_pitch) / (math.hypot(down_x, down_y) + 1e-9)
            x, y = (column + right) * CELL + CELL_ORIGIN, (row + down) * CELL + CELL_ORIGIN
            pose = upright_pose(x, y, down_x * stretch, down_y * stretch)
            found.append((1 / (1 + math.exp(-logit)), pose))
        found.sort(key=lambda one: -one[0])
        return [found[at] for at in distinct([pose for _, pose in found])]


def distinct(poses: Sequence[Pose]) -> list[int]:
    """Which poses to keep, so that none lies on an earlier one."""
    kept: dict[int, tuple[list[float], float]] = {}
    for at, pose in enumerate(poses):
        middle = pose[:, 2].tolist()
        if all(math.dist(middle, other) > reach for other, reach in kept.values()):
            kept[at] = middle, 0.65 * pitch(pose)
    return list(kept)


@dataclass(frozen=True)
class Look:
    """What the classifier makes of one patch."""

    ranks: Floats  # probabilities: RANKS, UNREADABLE, NO_INDEX
    suits: Floats
    change: Floats  # what would centre the patch better
    reach: Floats  # how far across and down the card's centre lies, in pitches
    on_left: float  # the probability that this is a left-hand corner

    @cached_property
    def chances(self) -> Floats:
        """Of each card, in the order of DECK."""
        return np.outer(self.suits, self.ranks[:UNREADABLE]).ravel()

    @property
    def legible(self) -> float:
        return float(self.ranks[:UNREADABLE].sum())


class Classifier:
    def __init__(self, folder: Path = MODELS) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.fromfile(folder / "classifier.onnx", np.uint8))

    def look(self, patches: Sequence[Picture]) -> list[Look]:
        if not patches:
            return []
        return [
            Look(
                _softmax(row[RANK]),
                _softmax(row[SUIT] + _SUIT_BIAS),
                row[CHANGE].clip(-0.45, 0.45),
                USUAL_REACH * np.exp(row[LOG_REACH]),
                float(1 / (1 + np.exp(-row[ON_LEFT]))),
            )
            for row in _run(self._net, classifier_input(patches))
        ]
