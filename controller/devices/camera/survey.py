"""What lies on the felt in one frame, short of reading it.

Cards are told from hands and chips by their straight edges; no colour of skin or glove is assumed.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from controller.devices.camera.layout import CARD_ASPECT, Layout, size_of
from controller.devices.camera.reading import has_colour
from controller.devices.camera.reading.index import Picture

CARD_PIXELS = 44  # a card's length in the small picture that is surveyed
CARD_AREA = CARD_PIXELS**2 * CARD_ASPECT
LEAST_CHANGE = 20  # grey levels
DEEPEST_SHADOW = 0.35
DIM = 0.7  # darker felt than this may be a dark sleeve
# Felt may be this far on its way to white: the empty table may have been taken in shadow.
MOST_BRIGHTENING = 0.3
MOST_FLICKER = 1.35
LEAST_LIT = 0.15  # of the picture, so that cards do not pass for it
LEAST_EDGE = 0.1  # a step in brightness, as a share of that brightness
BRIGHTEST_GLINT = 80  # grey levels; more could hide a card

# Areas, in cards.
LEAST_MARKS = 0.04
LEAST_CARD = 0.5
MOST_CARDS = 6.5

_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Survey:
    """Masks and outlines in the small picture."""

    picture: Picture
    things: Picture  # all that is not felt
    marked: Picture  # those, and whatever else may bear an index
    dim: Picture
    cards: list[Picture]  # the outlines of cards, single or overlapping

    @cached_property
    def in_colour(self) -> bool:
        return has_colour(self.picture)


def difference(small: Picture, empty: Picture) -> tuple[Picture, Picture]:
    """How far each pixel is from the empty table, and how much light it has beside it.

    Allows for exposure, white balance, flicker bands and shadows.
    """
    ratios = (small[::6, ::6] + np.float32(2)) / (empty[::6, ::6] + np.float32(2))
    gains = _gains(ratios.reshape(-1, 3))
    now, then = small.astype(np.float32), cv2.transform(empty.astype(np.float32), np.diag(gains))
    grey = cv2.cvtColor(then, cv2.COLOR_BGR2GRAY) + 0.5
    lit = cv2.cvtColor(now, cv2.COLOR_BGR2GRAY) / grey
    # Cards can fill half of a row, so its band is judged by its darker part.
    columns = np.sort(lit[:, ::6], axis=1)
    bands = columns[:, columns.shape[1] // 3, None].clip(1, MOST_FLICKER)
    brightest = bands * cv2.max(1 + MOST_BRIGHTENING * (220 / grey - 1), 1.0).clip(1, 2)
    light = cv2.min(cv2.max(lit, DEEPEST_SHADOW), brightest)
    shade = cv2.cvtColor(light, cv2.COLOR_GRAY2BGR)
    # Printing may be a pixel out of place, so any neighbour's colour is allowed too.
    least, most = cv2.erode(then, _SQUARE) * shade, cv2.dilate(then, _SQUARE) * shade
    apart = cv2.split(cv2.convertScaleAbs(cv2.max(cv2.max(now - most, least - now), 0.0)))
    # In the dark, colours differ by less: this tells a black sleeve from a shadow.
    furthest = cv2.max(cv2.max(apart[0], apart[1]), apart[2])
    return cv2.divide(furthest, light.clip(0.55, 1), dtype=cv2.CV_8U), lit


def _gains(ratios: Picture) -> Picture:
    """The exposure of the lit felt in each colour, though a shadow may cover most of it."""
    usual = np.median(ratios, axis=0)
    blue, green, red = (ratios / usual).T
    is_felt = (abs(blue / green - 1) < 0.1) & (abs(red / green - 1) < 0.1)
    lit = green[is_felt & (green > MOST_FLICKER) & (green < 1 / DEEPEST_SHADOW)]
    return np.asarray(usual * np.median(lit) if len(lit) > LEAST_LIT * len(green) else usual)


def shapes(apart: Picture) -> list[Picture]:
    """The outlines of the things on the table, from their `difference`."""
    mask = cv2.threshold(apart, LEAST_CHANGE, 255, cv2.THRESH_BINARY)[1]
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _SQUARE)
    # Filling comes first, for a black pip on a dark felt; opening then drops specks.
    cv2.drawContours(mask, outlines(mask), -1, 255, -1)
    return outlines(cv2.morphologyEx(mask, cv2.MORPH_OPEN, square(5)))


def is_card_shaped(outline: Picture) -> bool:
    short, long = sorted(cv2.minAreaRect(outline)[1])
    return cv2.contourArea(outline) > 0.8 * short * long > 0 and short > long / 2


def shrink(image: Picture, scale: float) -> Picture:
    """Halving is several times quicker than one area resize, and as free of aliasing."""
    size = (round(image.shape[1] * scale), round(image.shape[0] * scale))
    while image.shape[1] >= 2 * size[0]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if size == size_of(image) else cv2.resize(image, size)


class Surveyor:
    def __init__(self, layout: Layout, empty: Picture, known: Picture | None = None) -> None:
        """`known` masks the part of `empty` that is a true picture."""
        self.scale = CARD_PIXELS / layout.card_length
        self._empty = shrink(empty, self.scale)
        self.size = size_of(self._empty)
        detail = self._pattern(empty)
        self._felt_pattern = cv2.dilate(detail, _SQUARE)
        self._new_edge = 1.3 * cv2.dilate(_relative(detail, self._empty), _SQUARE) + LEAST_EDGE
        self._known: Picture = np.full(self._empty.shape[:2], 255, np.uint8)
        if known is not None:
            self._known = cv2.compare(shrink(known, self.scale), self._known, cv2.CMP_EQ)

    def survey(self, frame: Picture) -> Survey:
        small = shrink(frame, self.scale)
        colour, lit = difference(small, self._empty)
        detail = self._pattern(frame)
        # A grey back has the colour of a shadow, but a shadow has no pattern.
        pattern = cv2.addWeighted(detail, 1, self._felt_pattern, -1.3, 0)
        pattern = cv2.morphologyEx(pattern, cv2.MORPH_OPEN, square(5))
        apart = cv2.bitwise_and(cv2.max(colour, pattern), self._known)
        edges = cv2.morphologyEx(apart, cv2.MORPH_GRADIENT, _SQUARE)
        things: Picture = np.zeros_like(apart)
        cards = []
        for outline in shapes(apart):
            mask = filled(apart.shape, outline)
            if not _is_only_light(apart[mask > 0], edges[mask > 0]):
                things |= mask
                cards += _cards_in(outline, mask)
        marked = self._marked(things, _relative(detail, small))
        return Survey(small, things, marked, as_mask(lit < DIM), cards)

    def _marked(self, things: Picture, edges: Picture) -> Picture:
        """In a shadow a white card has the colour of a pale felt, but its ink stays sharp."""
        new = cv2.bitwise_and(as_mask(edges > self._new_edge), self._known)
        new = cv2.subtract(new, cv2.dilate(things, square(5)))
        if cv2.countNonZero(new) < LEAST_MARKS * CARD_AREA:
            return things
        marked = cv2.morphologyEx(cv2.max(things, new), cv2.MORPH_CLOSE, square(0.2 * CARD_PIXELS))
        return cv2.drawContours(marked, outlines(marked), -1, 255, -1)

    def _pattern(self, image: Picture) -> Picture:
        grey = shrink(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), min(1.0, 4 * self.scale))
        detail = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _SQUARE)
        return cv2.resize(shrink(detail, 0.25), self.size)


def _relative(pattern: Picture, small: Picture) -> Picture:
    return np.asarray(pattern / (cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) + np.float32(12)))


def _is_only_light(apart: Picture, edges: Picture) -> bool:
    """A glint has no edges, and a card has."""
    faint = np.count_nonzero(apart > BRIGHTEST_GLINT) < 0.1 * apart.size
    return bool(faint and np.count_nonzero(edges > LEAST_CHANGE) < 0.5 * apart.size**0.5)


def _cards_in(outline: Picture, mask: Picture) -> list[Picture]:
    """The whole shape if it is made of cards; otherwise any card that stands out from it."""
    area = cv2.contourArea(outline)
    if area < LEAST_CARD * CARD_AREA:
        return []
    corners = cv2.approxPolyDP(outline, 0.042 * CARD_PIXELS, True).reshape(-1, 2).astype(float)
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.hypot(*sides.T)
    before = np.roll(sides, 1, axis=0)
    # Contours run anticlockwise, so this is 1 at a right angle that points outwards.
    turns = (
        (before[:, 1] * sides[:, 0] - before[:, 0] * sides[:, 1]) / lengths / np.roll(lengths, 1)
    )
    long = lengths > 0.4 * CARD_PIXELS
    square_corners = (turns > 0.9) & (np.minimum(lengths, np.roll(lengths, 1)) > 0.2 * CARD_PIXELS)
    x, y, width, height = cv2.boundingRect(outline)
    at_rim = min(x, y, mask.shape[1] - x - width, mask.shape[0] - y - height) <= 0
    window = mask[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1]
    thickness = 2 * cv2.distanceTransform(window, cv2.DIST_L2, 3).max() / CARD_PIXELS
    if (
        area < MOST_CARDS * CARD_AREA
        and 0.5 < thickness < 1.35
        and square_corners.sum() >= (4 if at_rim else 3)
        and lengths[long].sum() > 0.65 * lengths.sum()
        and area > 0.72 * cv2.contourArea(cv2.convexHull(outline))
        and not (at_rim and area > 1.3 * CARD_AREA)
    ):
        return [outline]
    # Three square corners in a row, a card's width and length apart: fingers rest on the fourth.
    for at in np.flatnonzero(
        square_corners & np.roll(square_corners, 1) & np.roll(square_corners, -1)
    ):
        short, length = sorted((lengths[at - 1] / CARD_PIXELS, lengths[at] / CARD_PIXELS))
        if abs(short - CARD_ASPECT) < 0.12 and abs(length - 1) < 0.15:
            a, b, c = corners[at - 1], corners[at], corners[(at + 1) % len(corners)]
            return [np.rint([a, b, c, a + c - b]).astype(np.int32)]
    return []


def bare_paper(picture: Picture, mask: Picture) -> float:
    """The share of `mask` that is plain white. A back is printed nearly all over."""
    darkest = np.minimum.reduce(cv2.split(picture))
    brightest = np.maximum.reduce(cv2.split(picture))
    white = np.percentile(darkest[mask > 0], 95)
    bare = ((darkest > 0.72 * white) & (darkest > 0.62 * brightest)).astype(np.uint8)
    length = (cv2.countNonZero(mask) / CARD_ASPECT) ** 0.5
    patches = cv2.morphologyEx(bare, cv2.MORPH_OPEN, square(0.045 * length))
    inside = cv2.erode(mask, square(0.16 * length), borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return float(cv2.mean(patches, inside)[0])


def outlines(mask: Picture) -> list[Picture]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def filled(shape: tuple[int, ...], outline: Picture) -> Picture:
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.rint(outline).astype(np.int32)], 255)


def as_mask(where: Picture) -> Picture:
    return where.astype(np.uint8) * np.uint8(255)


def share(mask: Picture, within: Picture) -> float:
    return float(cv2.mean(mask, within)[0]) / 255


def square(side: float) -> Picture:
    return np.ones((int(side) | 1,) * 2, np.uint8)
