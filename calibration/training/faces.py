"""Invents a card face: any maker's proportions, typeface, pips and court picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from calibration.training.artwork import FOREIGN_RANKS, Artwork, cropped
from controller.devices.camera.reading.index import Floats, Picture
from controller.game.cards import RANKS, SUITS

HEIGHT = 224
T = TypeVar("T")

_SIDES = [(x, y) for x in (-1.0, 1.0) for y in (-1.0, 1.0)]
_SIX = [*_SIDES, (-1, 0), (1, 0)]
_EIGHT = [*_SIDES, *[(x, y / 3) for x, y in _SIDES]]
_PIPS: dict[str, list[tuple[float, float]]] = {
    "2": [(0, -1), (0, 1)],
    "3": [(0, -1), (0, 0), (0, 1)],
    "4": _SIDES,
    "5": [*_SIDES, (0, 0)],
    "6": _SIX,
    "7": [*_SIX, (0, -0.5)],
    "8": [*_SIX, (0, -0.5), (0, 0.5)],
    "9": [*_EIGHT, (0, 0)],
    "T": [*_EIGHT, (0, -0.66), (0, 0.66)],
}


@dataclass(frozen=True)
class Corner:
    """One index of a face. `probes` are points on its rank and suit, to test for cover."""

    pose: Floats
    probes: Floats
    on_left: bool


@dataclass(frozen=True)
class Face:
    picture: Picture  # BGRA
    rank: str
    suit: str
    corners: list[Corner]


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def resized(picture: Picture, width: float, height: float) -> Picture:
    size = (max(2, round(width)), max(2, round(height)))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def stamp(page: Picture, ink: Picture, x: float, y: float, colour: Floats) -> Floats:
    """Print `ink` about a point, and return the centre that it landed on."""
    height, width = ink.shape
    left = min(max(0, round(x - width / 2)), page.shape[1] - width)
    top = min(max(0, round(y - height / 2)), page.shape[0] - height)
    area = page[top : top + height, left : left + width]
    area[:] = area + (colour - area) * (ink[..., None] / np.float32(255))
    return np.array([left + (width - 1) / 2, top + (height - 1) / 2])


def invent_back(rng: Generator, art: Artwork) -> Face:
    """A card with no index: a back or a joker."""
    page = resized(pick(rng, art.backs_and_jokers), HEIGHT * rng.uniform(0.63, 0.73), HEIGHT)
    return Face(_cut_out(rng, page[..., rng.permutation(3)]), "", "", [])


def invent_face(rng: Generator, art: Artwork) -> Face:
    rank = pick(rng, FOREIGN_RANKS if rng.random() < 0.02 else RANKS)
    suit = pick(rng, SUITS)
    width = round(HEIGHT * rng.uniform(0.62, 0.74))
    page = np.full((HEIGHT, width, 3), 255, np.uint8)
    if suit in "HD":
        colour = np.array([rng.uniform(10, 80), rng.uniform(0, 65), rng.uniform(165, 255)])
    else:
        colour = rng.uniform(0, 45) + rng.uniform(0, 1, 3) * (28, 10, 10)

    jumbo = rng.random() < 0.3
    tall = HEIGHT * (rng.uniform(0.125, 0.21) if jumbo else rng.uniform(0.068, 0.125))
    wide = tall * rng.uniform(0.44, 0.88)
    glyph = _rank_glyph(rng, art, rank, wide, tall)
    pip = _pip(rng, art, suit)
    pip_tall = tall * rng.uniform(0.52, 1 if jumbo else 1.15)
    pip_shape = rng.uniform(0.68, 0.92) if suit == "D" else rng.uniform(0.75, 1.08)
    small_pip = resized(pip, pip_tall * pip_shape, pip_tall)
    column = max(glyph.shape[1], small_pip.shape[1])
    x = column / 2 + HEIGHT * rng.uniform(0.01, 0.06)
    rank_y = tall / 2 + HEIGHT * rng.uniform(0.025, 0.065)
    suit_y = rank_y + (tall + pip_tall) / 2 + tall * rng.uniform(0.03, 0.42)

    inset = min(x + column / 2 + rng.uniform(-3 if jumbo else 0, 6), width * 0.3)
    top = HEIGHT * (rng.uniform(0.14, 0.24) if jumbo else rng.uniform(0.06, 0.13))
    body_pip = pip if rng.random() < 0.7 else _pip(rng, art, suit)
    _draw_middle(rng, art, page, rank, suit, body_pip, pip_shape, colour, (inset, top))

    corners: list[Corner] = []
    on_lefts = (True, False) if rng.random() < 0.3 else (True,)
    for turned in (False, True):
        view = page[::-1, ::-1] if turned else page
        for on_left in on_lefts:
            across = x if on_left else width - x
            view[int(rank_y) : int(suit_y + pip_tall / 2 + 2), _span(across, column)] = 255
            above = stamp(view, glyph, across, rank_y, colour)
            below = stamp(view, small_pip, across, suit_y, colour)
            grid = np.array([(i, j) for i in (-0.36, 0, 0.36) for j in (-0.38, 0, 0.38)])
            probes = np.vstack(
                [above + grid * glyph.shape[::-1], below + grid * small_pip.shape[::-1] * 0.7]
            )
            middle, pitch = (above + below) / 2, below[1] - above[1]
            if turned:
                far = np.array([width - 1, HEIGHT - 1])
                middle, probes, pitch = far - middle, far - probes, -pitch
            pose = np.array([[pitch, 0, middle[0]], [0, pitch, middle[1]]])
            corners.append(Corner(pose, probes, on_left))
    return Face(_cut_out(rng, page), rank, suit, corners)


def _span(middle: float, width: float) -> slice:
    return slice(max(0, int(middle - width / 2)), int(middle + width / 2 + 1))


def _rank_glyph(rng: Generator, art: Artwork, rank: str, wide: float, tall: float) -> Picture:
    font = pick(rng, art.font_ranks)
    if rank in RANKS and rng.random() < 0.38:
        ink = pick(rng, art.deck_ranks)[rank]
    elif rank == "T":
        one = pick(rng, [font["1"], font["I"], np.full((8, 8), 255, np.uint8)])
        one_wide = rng.uniform(7, 12) if one.min() else rng.uniform(0.6, 1) * one.shape[1]
        gap = np.zeros((64, rng.integers(4, 13)), np.uint8)
        ink = np.hstack([resized(one, one_wide, 64), gap, resized(font["0"], 42, 64)])
    else:
        ink = font[rank]
    slim = min(1, ink.shape[1] / ink.shape[0] * rng.uniform(1.3, 2))
    stretch = {"T": rng.uniform(1.05, 1.55), "J": slim, "1": slim}.get(rank, 1)
    ink = _reshaped(rng, resized(ink, 64 * stretch * wide / tall, 64))
    thicken = pick(rng, [(1, 1), (1, 1), (1, 1), (2, 1), (2, 2), (3, 3), (3, 1), (4, 3)])
    if rng.random() < 0.15 and ink.mean() > 75:
        ink = cv2.addWeighted(ink, 0.25, cv2.erode(ink, np.ones((3, 3), np.uint8)), 0.75, 0)
    elif ink.mean() < 110:
        ink = cv2.dilate(ink, np.ones(thicken[::-1], np.uint8))
    return resized(cropped(ink), wide * stretch, tall)


def _pip(rng: Generator, art: Artwork, suit: str) -> Picture:
    return cropped(_reshaped(rng, resized(pick(rng, art.pips[suit]), 60, 64)))


def _reshaped(rng: Generator, ink: Picture) -> Picture:
    """Move the waist and square off the curves a little, as one maker differs from another."""
    ink = np.pad(ink, 4)
    height, width = ink.shape
    x, y = np.meshgrid(
        np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32)
    )
    waist, taper, square = rng.normal(0, 0.06), rng.normal(0, 0.05), rng.uniform(-0.05, 0.2)
    from_x = x * (1 + taper * y - square * y * y) + rng.normal(0, 0.035) * y
    from_y = y * (1 - square * x * x) + waist * (1 - y * y)
    return cv2.remap(
        ink, (from_x + 1) * (width - 1) / 2, (from_y + 1) * (height - 1) / 2, cv2.INTER_LINEAR
    )


def _draw_middle(
    rng: Generator,
    art: Artwork,
    page: Picture,
    rank: str,
    suit: str,
    pip: Picture,
    pip_shape: float,
    colour: Floats,
    margins: tuple[float, float],
) -> None:
    height, width = page.shape[:2]
    left, top = round(margins[0]), round(margins[1])
    inner = page[top : height - top, left : width - left]
    inner_height, inner_width = inner.shape[:2]
    pip_wide = inner_width * rng.uniform(0.24, 0.37)
    pip = resized(pip, pip_wide, min(pip_wide / pip_shape * 1.1, inner_height * 0.25))
    reach_x = (inner_width - pip_wide) / 2 - rng.uniform(0, 5)
    reach_y = (inner_height - pip.shape[0]) / 2 - rng.uniform(0, 8)
    framed = rng.random() < (0.7 if rank not in _PIPS and rank != "A" else 0.2)
    if framed and rng.random() < 0.3:
        inner[:] = (rng.uniform(150, 240), rng.uniform(230, 250), 252)
    if rank in _PIPS:
        for x, y in _PIPS[rank]:
            ink = pip[::-1, ::-1] if y > 0 else pip
            stamp(page, ink, width / 2 + x * reach_x, height / 2 + y * reach_y, colour)
    elif rank in "A1":
        grown = rng.uniform(1, 2.6) if rng.random() < 0.4 else 1
        ink = resized(pip, pip.shape[1] * grown, pip.shape[0] * grown)
        stamp(page, ink, width / 2, height / 2, colour)
    else:
        inner[:] = resized(pick(rng, art.courts[suit]), inner_width, inner_height)
        if rng.random() < 0.7:
            x = pick(rng, [pip_wide / 2 + 2, pip_wide / 2 + 2, inner_width - pip_wide / 2 - 2])
            for view in (inner, inner[::-1, ::-1]):
                view[: pip.shape[0] + 5, _span(x, pip_wide + 4)] = 255
                stamp(view, pip, x, pip.shape[0] / 2 + 3, colour)
    if framed:
        line = pick(rng, [(20, 20, 20), (140, 60, 30), (220, 190, 170), tuple(colour)])
        cv2.rectangle(page, (left, top), (width - 1 - left, height - 1 - top), line, 1)


def _cut_out(rng: Generator, page: Picture) -> Picture:
    """Round the corners, and leave a clear pixel all round so that edges warp smoothly."""
    height, width = page.shape[:2]
    radius = int(rng.integers(6, 15))
    alpha = np.zeros((height, width), np.uint8)
    alpha[radius + 1 : -radius - 1, radius + 1 : -radius - 1] = 255
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
    if rng.random() < 0.3:
        shade = float(rng.uniform(60, 220))
        page = np.ascontiguousarray(page)
        cv2.rectangle(page, (1, 1), (width - 2, height - 2), (shade, shade, shade), 1)
    return np.dstack([page, cv2.dilate(alpha, disc)])
