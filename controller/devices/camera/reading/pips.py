"""Tells a spade from a club by a card's large pips, which outlast the blur that spoils an index."""

from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from controller.devices.camera.reading.grouping import Corners
from controller.devices.camera.reading.index import Picture, Pyramid, pitch

# The part of the card that is cut out, and where its indices lie, in pixels from its middle.
_HALF_SIZE, _TO_INDEX = np.array([76, 130]), np.array([81, 96])
_LEAST_AREA = 600
_INK = 0.68  # of the paper's brightness; the hatching of an ornate ace is darker
# Notches, as a share of the pip's width. Both suits have two beside the stem; a club has two more.
# Blur fills all four alike, so a pip that has lost its stem's notches says nothing.
_STEM_NOTCH, _CLUB_NOTCH, _MOST_CURVE = 0.1, 0.07, 0.045


def black_suit(pyramid: Pyramid, corners: Corners) -> str | None:
    """The suit of every clear pip between two opposite corners, if they all agree."""
    face = _face(pyramid, corners)
    suits = set() if face is None else set(map(_suit, _pips(face))) - {None}
    return suits.pop() if len(suits) == 1 else None


def _face(pyramid: Pyramid, corners: Corners) -> Picture | None:
    for a, b in combinations((one.pose for one in corners), 2):
        if a[:, 1] @ b[:, 1] > -0.8 * pitch(a) * pitch(b):
            continue
        axes, middle = (a[:, :2] - b[:, :2]) / 2, (a[:, 2] + b[:, 2]) / 2
        across, down = np.linalg.solve(axes, middle - a[:, 2])
        if abs(across) > 0.3 * down > 0:
            step = axes * (abs(across), down) / _TO_INDEX
            warp = np.column_stack([step, middle - step @ _HALF_SIZE])
            size, flags = (2 * _HALF_SIZE).tolist(), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(pyramid.level(0), warp, size, flags=flags)[..., 1]
    return None


def _pips(face: Picture) -> Iterator[Picture]:
    face = cv2.GaussianBlur(face, (3, 3), 0)
    ink = (face < _INK * np.percentile(face, 75)).astype(np.uint8)
    for outline in cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        whole = min(x, y, face.shape[1] - x - width, face.shape[0] - y - height) > 0
        if whole and cv2.contourArea(outline) > _LEAST_AREA and 0.55 < width / height < 1.2:
            yield outline


def _suit(outline: Picture) -> str | None:
    second, third, fourth = _notches(outline)[1:4]
    if second > _STEM_NOTCH and third < _MOST_CURVE:
        return "S"
    return "C" if fourth > _CLUB_NOTCH else None


def _notches(outline: Picture) -> list[float]:
    """How far the outline falls inside each side of its hull, deepest first."""
    hull = np.sort(cv2.convexHull(outline, returnPoints=False).ravel())
    ring = np.concatenate([outline, outline]).reshape(-1, 2).astype(float)
    depths = [0.0] * 4
    for start, end in zip(hull, [*hull[1:], hull[0] + len(outline)], strict=True):
        (right, down), stretch = ring[end] - ring[start], ring[start:end] - ring[start]
        depths.append(np.abs(stretch @ (down, -right)).max() / max(1, np.hypot(right, down)))
    return [depth / cv2.boundingRect(outline)[2] for depth in sorted(depths, reverse=True)]
