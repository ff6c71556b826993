"""Finds the card boxes from six cards laid where they are dealt, so any felt will do."""

import contextlib
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike
from pydantic import ValidationError

from controller.devices.camera.layout import Layout, Point, Quad, points, quad, size_of
from controller.devices.camera.markers import find_markers
from controller.devices.camera.reading import Reader
from controller.devices.camera.survey import (
    difference,
    is_card_shaped,
    outlines,
    shapes,
    shrink,
    square,
)
from controller.game.tableau import SLOTS, Slot

SEARCH_WIDTH = 640
SMALLEST_CARD = 9  # pixels long, at that width
MARGINS = (0.13, 0.1, 0.07, 0.04, 0.0)  # of a card's length; the widest that fits is taken
ASKEW_DEGREES = 12  # a card this near to square was meant to be square


class Lying(NamedTuple):
    centre: Point
    width: float  # across the picture, give or take `degrees`
    height: float
    degrees: float


def find_cards(frame: MatLike, empty: MatLike) -> list[Lying]:
    scale = min(1.0, SEARCH_WIDTH / frame.shape[1])
    cards = []
    for outline in shapes(difference(shrink(frame, scale), shrink(empty, scale))[0]):
        (x, y), (width, height), degrees = cv2.minAreaRect(outline)
        if is_card_shaped(outline) and max(width, height) >= SMALLEST_CARD:
            turns = round(degrees / 90)
            if turns % 2:
                width, height = height, width
            centre = ((x + 0.5) / scale, (y + 0.5) / scale)
            cards.append(Lying(centre, width / scale, height / scale, degrees - 90 * turns))
    return [card for card in cards if 0.7 < card_length([card]) / card_length(cards) < 1.4]


def seems_to_hold_cards(frame: MatLike, reader: Reader) -> bool:
    """With no empty table to compare with: an index, or a solid shape like a card's back."""
    if any(found.legible > 0.9 for found in reader.read(frame)):
        return True
    scale = min(1.0, SEARCH_WIDTH / frame.shape[1])
    small = shrink(frame, scale)
    felt = np.median(small[::8, ::8].reshape(-1, 3), axis=0)
    unlike = np.abs(small - felt).max(axis=2) > 45
    # Opening rubs out the lines of printed boxes.
    solid = cv2.morphologyEx(unlike.astype(np.uint8), cv2.MORPH_OPEN, square(5))
    # Seen at a slant, a marker has a card's shape.
    markers = [(points(one).mean(axis=0) * scale).tolist() for one in find_markers(frame).values()]
    for outline in outlines(solid):
        if any(cv2.pointPolygonTest(outline, centre, False) > 0 for centre in markers):
            continue
        short, long = sorted(cv2.minAreaRect(outline)[1])
        if is_card_shaped(outline) and short < 0.85 * long and 30 < long < SEARCH_WIDTH / 3:
            return True
    return False


def card_length(cards: list[Lying]) -> float:
    return round(median(max(card.width, card.height) for card in cards), 1)


def boxes_around(cards: list[Lying], frame: MatLike) -> Layout:
    """From exactly six cards. Raises `ValidationError` if even the tightest boxes will not do."""
    named, length = _name(cards), card_length(cards)

    def layout(margin: float) -> Layout:
        boxes = {slot: _box(named[slot], margin * length, frame) for slot in SLOTS}
        return Layout(version=1, size=size_of(frame), card_length=length, boxes=boxes)

    for margin in MARGINS[:-1]:
        with contextlib.suppress(ValidationError):
            return layout(margin)
    return layout(MARGINS[-1])


def boxes_in_a_row(frame: MatLike) -> Layout:
    """Something to drag, before any card is found."""
    width, height = size_of(frame)
    length = max(40, min(width / 8.5, height / 2))
    upright, sideways = (0.72 * length, length), (length, 0.72 * length)
    across = {"player_3": 0.13, "player_1": 0.28, "player_2": 0.405}
    across |= {"banker_1": 0.595, "banker_2": 0.72, "banker_3": 0.87}
    boxes = {}
    for slot in SLOTS:
        sides = sideways if slot.endswith("3") else upright
        card = Lying((across[slot] * width, height / 2), *sides, 0)
        boxes[slot] = _box(card, MARGINS[0] * length, frame)
    return Layout(version=1, size=(width, height), card_length=length, boxes=boxes)


def _name(cards: list[Lying]) -> dict[Slot, Lying]:
    """Player is taken to be on the left. A third card lies sideways or, failing that, outermost."""
    axis = int(np.argmax(np.ptp([card.centre for card in cards], axis=0)))
    row = sorted(cards, key=lambda card: card.centre[axis])
    named: dict[Slot, Lying] = {}
    for hand, slots, outermost in ((row[:3], SLOTS[0::2], 0), (row[3:], SLOTS[1::2], 2)):
        wide = [card.width > card.height for card in hand]
        odd = next((at for at in range(3) if wide.count(wide[at]) == 1), outermost)
        third = hand.pop(odd)
        named |= dict(zip(slots, [*hand, third], strict=True))
    return named


def _box(card: Lying, margin: float, frame: MatLike) -> Quad:
    degrees = card.degrees if abs(card.degrees) > ASKEW_DEGREES else 0.0
    sides = (card.width + 2 * margin, card.height + 2 * margin)
    return quad(cv2.boxPoints((card.centre, sides, degrees)).clip((0, 0), size_of(frame)))
