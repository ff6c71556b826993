"""Real cards and real cloth, cut out of the optional photos."""

import csv
from functools import cache

import cv2
import numpy as np

from tests.support.shared import SHARED

PHOTOS = SHARED / "photos"
CARD_MM = (63, 88)
DOTS = 3  # to the millimetre

# Each deck's folder, and how its photos are named.
DECKS = {
    "four-corner": ("njegovanovic-mat", "enrol_"),
    "jumbo": ("abeleda-felt", "enrol_"),
    "standard": ("edje-clutter", "enrol_"),
    "held-out": ("foltys-singles", "test_"),
}
# A photo, and the bare cloth in it as shares of its size: left, top, right, bottom.
_FELT = ("abeleda-felt/enrol_club1.jpg", (0.13, 0.66, 0.3, 0.92))
_WEAVE = ("edje-clutter/enrol_2407.jpg", (0.05, 0.02, 0.95, 0.27))
# The photos show only two cloths, so the others are the felt, dyed.
CLOTHS = {
    "green": (*_FELT, None),
    "blue": (*_WEAVE, None),
    "red": (*_FELT, (45, 35, 140)),
    "beige": (*_FELT, (105, 140, 155)),
    "black": (*_FELT, (48, 45, 42)),
}
BACK_INKS = ((140, 60, 35), (40, 35, 170))


@cache
def deck(name):
    """Each card whose outline can be found, upright, by its code."""
    folder, prefix = DECKS[name]
    faces = {}
    with (PHOTOS / folder / "labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            if row["file"].startswith(prefix):
                photo, cards = cv2.imread(str(PHOTOS / folder / row["file"])), row["cards"].split()
                outlines = _outlines(photo, len(cards))
                if len(outlines) == len(cards):
                    faces |= {c: _upright(photo, o) for c, o in zip(cards, outlines, strict=True)}
    return faces


def cloth(name, size):
    """Mirrored until it fills `size`."""
    file, (left, top, right, bottom), dye = CLOTHS[name]
    photo = cv2.imread(str(PHOTOS / file))
    height, width = photo.shape[:2]
    piece = photo[int(top * height) : int(bottom * height), int(left * width) : int(right * width)]
    piece = cv2.resize(piece, None, fx=2, fy=2)
    if dye:
        grey = piece.mean(axis=2, keepdims=True)
        piece = cv2.convertScaleAbs(grey / grey.mean() * dye)
    return np.pad(piece, ((0, size[1]), (0, size[0]), (0, 0)), "symmetric")[: size[1], : size[0]]


def back(ink):
    """Drawn, since the photos show none: a lattice in a white border."""
    y, x = np.mgrid[: CARD_MM[1] * DOTS, : CARD_MM[0] * DOTS]
    lattice = ((x + y) % 12 < 3) | ((x - y) % 12 < 3)
    picture = np.where(lattice[..., None], (215, 205, 200), ink).astype(np.uint8)
    return cv2.rectangle(picture, (0, 0), picture.shape[1::-1], (220, 222, 222), 8 * DOTS)


def _outlines(photo, count):
    """The `count` pale four-sided shapes, row by row."""
    scale = min(1, (400 if count == 1 else 1280) / max(photo.shape))
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    edges = cv2.dilate(cv2.Canny(cv2.GaussianBlur(small, (3, 3), 0), 15, 45), None)
    masks = [cv2.inRange(small, (level,) * 3, (255,) * 3) for level in range(80, 220, 15)]
    for mask in (*masks, edges):
        found = []
        for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            short, long = sorted(cv2.minAreaRect(contour)[1])
            area = cv2.contourArea(contour)
            fits = 0.03 / count < area / mask.size < 0.85 / count and area > 0.78 * short * long
            height, width = mask.shape
            x, y, across, down = cv2.boundingRect(contour)
            inside = x > 0 and y > 0 and x + across < width and y + down < height
            if fits and inside and short > 0.55 * long and cv2.contourArea(contour, True) < 0:
                found.append(cv2.approxPolyN(cv2.convexHull(contour), 4).reshape(4, 2) / scale)
        if len(found) == count:
            found.sort(key=lambda corners: corners[:, 1].mean())
            rows = (found[at : at + 5] for at in range(0, count, 5))
            return [one for row in rows for one in sorted(row, key=lambda c: c[:, 0].mean())]
    return []


def _upright(photo, corners):
    middle = corners.mean(axis=0)
    corners = corners[np.argsort(np.arctan2(*(corners - middle).T[::-1]))]
    if np.linalg.norm(corners[0] - corners[1]) > 1.25 * np.linalg.norm(corners[1] - corners[2]):
        corners = np.roll(corners, 1, axis=0)
    width, height = (side * DOTS * 2 for side in CARD_MM)
    flat = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    onto = cv2.getPerspectiveTransform(np.float32(corners), flat)
    face = cv2.warpPerspective(photo, onto, (width, height), flags=cv2.INTER_CUBIC)
    face = cv2.resize(face, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # The photos were exposed differently, and one table's cards are all as bright.
    return cv2.convertScaleAbs(face, alpha=215 / np.percentile(face.max(axis=2), 80))
