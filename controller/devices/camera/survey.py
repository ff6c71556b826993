"""What lies in each box of one frame, short of reading it.

A hand is known by its arm, which leads away from the boxes; no colour of skin or glove is assumed.
"""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.layout import CARD_ASPECT, Layout, points, size_of
from controller.game.tableau import SLOTS, Slot

CARD_PIXELS = 44  # a card's length in the small picture that is surveyed
CROP_PIXELS = 260  # and at most in a crop for the reader
LEAST_CHANGE = 20  # grey levels
DEEPEST_SHADOW = 0.55
# Over printing of its own colour a thing cannot be seen, which can cut a card in two, or a hand
# from its arm. This is the widest such cut, in the small picture.
WIDEST_CUT = 7
BRIGHTEST_GLINT = 80  # grey levels; more could hide a card

# Areas, in cards.
LARGEST_LITTER = 0.3  # a chip, or the corner of the next card
LEAST_CARD = 0.55
MOST_CARD = 1.5
MOST_CLIPPED_CARD = 1.25
LEAST_ARM = 0.15
LEAST_COVER = 0.04

# The share of a card, inside its border, that is bare paper.
MOST_PAPER_ON_BACK = 0.08
LEAST_PAPER_ON_FACE = 0.2

_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Sight:
    """A "muddle" is free of hands but is not the shape of one card."""

    kind: Literal["empty", "covered", "card", "muddle"]
    outline: MatLike | None = None  # in the frame's pixels


@dataclass(frozen=True)
class Crop:
    """One card with all else painted out."""

    image: MatLike
    outline: MatLike

    @property
    def length(self) -> float:
        return float((cv2.contourArea(self.outline) / CARD_ASPECT) ** 0.5)

    def inside(self) -> MatLike:
        """A mask of the card within its border."""
        return cv2.erode(_filled(self.image.shape, self.outline), _square(0.14 * self.length))

    def holds(self, point: tuple[float, float]) -> bool:
        return cv2.pointPolygonTest(self.outline, (float(point[0]), float(point[1])), False) >= 0

    def paper(self) -> float:
        """The share that is bare white. A back is printed all over, bar a border or a badge."""
        card = _filled(self.image.shape, self.outline)
        darkest = np.minimum.reduce(cv2.split(self.image))
        brightest = np.maximum.reduce(cv2.split(self.image))
        white = np.percentile(darkest[card > 0], 95)
        bare = ((darkest > 0.75 * white) & (darkest > 0.62 * brightest)).astype(np.uint8)
        bare_patches = cv2.morphologyEx(bare, cv2.MORPH_OPEN, _square(0.045 * self.length))
        return float(cv2.mean(bare_patches, self.inside())[0])


def difference(small: MatLike, empty: MatLike) -> MatLike:
    """How far each pixel is from the empty table, allowing for exposure and for shadows."""
    now, unscaled = small.astype(np.float32), empty.astype(np.float32)
    ratios = (now[::6, ::6] + 4) / (unscaled[::6, ::6] + 4)
    then = cv2.transform(unscaled, np.diag(np.median(ratios.reshape(-1, 3), axis=0)))
    lit = cv2.cvtColor(now, cv2.COLOR_BGR2GRAY) / (cv2.cvtColor(then, cv2.COLOR_BGR2GRAY) + 0.5)
    shade = cv2.cvtColor(np.clip(lit, DEEPEST_SHADOW, 1), cv2.COLOR_GRAY2BGR)
    # Printing may be a pixel out of place, so any neighbour's colour is allowed too.
    least, most = cv2.erode(then, _SQUARE) * shade, cv2.dilate(then, _SQUARE) * shade
    apart = cv2.split(cv2.convertScaleAbs(now - cv2.min(cv2.max(now, least), most)))
    return cv2.max(cv2.max(apart[0], apart[1]), apart[2])


def shapes(apart: MatLike) -> list[MatLike]:
    """The outlines of the things on the table, from their `difference`."""
    mask = cv2.threshold(apart, LEAST_CHANGE, 255, cv2.THRESH_BINARY)[1]
    # Filling comes first, for a black pip on a dark felt; opening then drops specks.
    cv2.drawContours(mask, _outlines(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _SQUARE)), -1, 255, -1)
    return _outlines(cv2.morphologyEx(mask, cv2.MORPH_OPEN, _square(5)))


def is_card_shaped(outline: MatLike) -> bool:
    short, long = sorted(cv2.minAreaRect(outline)[1])
    return cv2.contourArea(outline) > 0.85 * short * long > 0 and short > long / 2


def shrink(image: MatLike, scale: float) -> MatLike:
    """Halving is several times quicker than one area resize, and as free of aliasing."""
    size = (round(image.shape[1] * scale), round(image.shape[0] * scale))
    while image.shape[1] >= 2 * size[0]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cv2.resize(image, size)


class Surveyor:
    def __init__(self, layout: Layout, empty: MatLike, known: MatLike | None = None) -> None:
        """`known` masks the part of `empty` that is a true picture."""
        self._card_length = layout.card_length
        self._scale = CARD_PIXELS / layout.card_length
        self._card_area = layout.card_area * self._scale**2
        self._empty = shrink(empty, self._scale)
        self._felt_pattern = cv2.dilate(self._pattern(empty), _SQUARE)
        shape = self._empty.shape
        self._known = np.full(shape[:2], 255, np.uint8)
        if known is not None:
            self._known = cv2.compare(shrink(known, self._scale), self._known, cv2.CMP_EQ)
        corners = {slot: points(box) * self._scale for slot, box in layout.boxes.items()}
        self._boxes = {slot: _filled(shape, box) for slot, box in corners.items()}
        every_box = _filled(shape, cv2.convexHull(np.concatenate(list(corners.values()))))
        self._beyond = cv2.bitwise_not(cv2.dilate(every_box, _square(0.8 * CARD_PIXELS)))
        inside = cv2.erode(self._known, _SQUARE, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        self._rim = cv2.bitwise_not(inside)
        self._felt_colour = np.median(self._empty[every_box > 0], axis=0)

    def survey(self, frame: MatLike) -> dict[Slot, Sight]:
        colour = difference(shrink(frame, self._scale), self._empty)
        # A grey back has the colour of a shadow, but a shadow has no pattern.
        pattern = cv2.subtract(self._pattern(frame), self._felt_pattern)
        pattern = cv2.morphologyEx(pattern, cv2.MORPH_OPEN, _square(5))
        apart = cv2.bitwise_and(cv2.max(colour, pattern), self._known)
        arms, things = np.zeros_like(apart), []
        for outline in shapes(apart):
            mask = _filled(apart.shape, outline)
            at_rim = self._cards(mask, self._rim) > 0 and not is_card_shaped(outline)
            if at_rim or self._cards(mask, self._beyond) > LEAST_ARM:
                arms = cv2.bitwise_or(arms, mask)
            else:
                things.append((outline, mask))
        near_arms = cv2.dilate(arms, _square(2 * WIDEST_CUT))
        for _, mask in things:
            if self._cards(mask, near_arms) > 0:
                arms = cv2.bitwise_or(arms, mask)
        return {
            slot: Sight("covered")
            if self._cards(arms, self._boxes[slot]) > LEAST_COVER
            else self._sight(self._boxes[slot], things, apart)
            for slot in SLOTS
        }

    def crop(self, frame: MatLike, outline: MatLike) -> Crop:
        margin = round(0.15 * self._card_length)
        x, y, width, height = cv2.boundingRect(outline)
        left, top = max(0, x - margin), max(0, y - margin)
        zoom = min(1.0, CROP_PIXELS / self._card_length)
        image = shrink(frame[top : y + height + margin, left : x + width + margin], zoom)
        outline = ((outline - (left, top)) * zoom).astype(np.float32)
        kept = cv2.dilate(_filled(image.shape, outline), _square(margin * zoom))
        image[kept == 0] = self._felt_colour
        return Crop(image, outline)

    def _sight(self, box: MatLike, things: list[tuple[MatLike, MatLike]], apart: MatLike) -> Sight:
        inside = [(self._cards(mask, box), outline, mask) for outline, mask in things]
        if sum(area for area, _, _ in inside) < LARGEST_LITTER:
            return Sight("empty")
        area, whole, mask = max(inside, key=lambda thing: thing[0])
        part = cv2.bitwise_and(mask, box)
        if _is_only_light(apart, part):
            return Sight("empty")
        clipped = max(_outlines(part), key=cv2.contourArea)
        # A card may be cut by printing, hang out of its box, or touch the next card.
        pieces = [outline for share, outline, mask in inside if share > self._cards(mask, mask) / 2]
        # What fills a box is as square as the box, so a clipped shape must be close in size.
        candidates = [whole] if area >= LEAST_CARD else []
        if LEAST_CARD <= area < MOST_CLIPPED_CARD:
            candidates.append(clipped)
        if len(pieces) > 1:
            joined = cv2.convexHull(np.concatenate(pieces))
            if sum(map(cv2.contourArea, pieces)) > 0.7 * cv2.contourArea(joined):
                candidates.insert(0, joined)
        for outline in candidates:
            cards = cv2.contourArea(outline) / self._card_area
            if is_card_shaped(outline) and LEAST_CARD < cards < MOST_CARD:
                return Sight("card", self._in_frame(outline))
        return Sight("muddle", self._in_frame(clipped)) if area >= LEAST_CARD else Sight("covered")

    def _pattern(self, image: MatLike) -> MatLike:
        grey = shrink(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), min(1.0, 4 * self._scale))
        detail = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _SQUARE)
        return cv2.resize(cv2.blur(detail, (4, 4)), size_of(self._empty))

    def _cards(self, mask: MatLike, within: MatLike) -> float:
        return cv2.countNonZero(cv2.bitwise_and(mask, within)) / self._card_area

    def _in_frame(self, outline: MatLike) -> MatLike:
        return (points(cv2.convexHull(outline)) + 0.5) / np.float32(self._scale)


def _is_only_light(apart: MatLike, mask: MatLike) -> bool:
    """A glint has no edges, and a card has."""
    edges = cv2.morphologyEx(apart, cv2.MORPH_GRADIENT, _SQUARE)[mask > 0]
    faint = np.percentile(apart[mask > 0], 90) < BRIGHTEST_GLINT
    return bool(faint and np.count_nonzero(edges > LEAST_CHANGE) < 2 * CARD_PIXELS)


def _outlines(mask: MatLike) -> list[MatLike]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _filled(shape: tuple[int, ...], outline: MatLike) -> MatLike:
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.rint(outline).astype(np.int32)], 255)


def _square(side: float) -> MatLike:
    return np.ones((int(side) | 1,) * 2, np.uint8)
