"""The Player area and the Banker area, which reach some way beyond each hand's three boxes."""

import math

import cv2
import numpy as np

from controller.devices.camera.layout import Layout, Point, points
from controller.game.tableau import HAND_OF, SLOTS, Hand, Slot

HANDS: tuple[Hand, ...] = ("player", "banker")
SLOTS_OF = {hand: [slot for slot in SLOTS if HAND_OF[slot] == hand] for hand in HANDS}

# Lengths are in cards.
IN_BOX = 0.3  # from a box's centre to that of a card which lies squarely in it
ACROSS = 0.6  # the cosine below which two cards lie crosswise


class Areas:
    def __init__(self, layout: Layout) -> None:
        self._length = layout.card_length
        self._boxes = {slot: points(box) for slot, box in layout.boxes.items()}
        self.outlines = {
            hand: cv2.convexHull(np.concatenate([self._boxes[slot] for slot in SLOTS_OF[hand]]))
            for hand in HANDS
        }

    def centre(self, slot: Slot) -> Point:
        x, y = self._boxes[slot].mean(axis=0).tolist()
        return x, y

    def apart(self, one: Point, other: Point) -> float:
        return math.dist(one, other) / self._length

    def beyond(self, hand: Hand, point: Point) -> float:
        """How far outside this hand's boxes; negative inside them."""
        return -cv2.pointPolygonTest(self.outlines[hand], point, True) / self._length

    def in_box(self, slot: Slot, point: Point) -> bool:
        return self.apart(self.centre(slot), point) < IN_BOX

    def lengthwise(self, slot: Slot) -> Point:
        """The direction of a card's long side, as this box would have it."""
        a, b, c, _ = self._boxes[slot]
        side = max(b - a, c - b, key=lambda side: float(np.hypot(*side)))
        x, y = (side / np.hypot(*side)).tolist()
        return x, y


def crosswise(one: Point, other: Point) -> bool:
    return abs(float(np.dot(one, other))) < ACROSS
