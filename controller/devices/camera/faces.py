"""The face-up cards that the reader finds, each believed once several frames agree on it."""

import math
from collections import Counter
from dataclasses import dataclass, field

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from controller.devices.camera.layout import CARD_ASPECT, Point
from controller.devices.camera.reading import Finding
from controller.game.cards import Card

AGREEING_FRAMES = 3
TRIES = 5  # frames without agreement before "unsure"
FRAMES_KEPT = 8
MOST_GUESSES = 3
LEAST_LEGIBLE = 0.9  # for a card that is not read for sure to count as a card

# Lengths are in cards.
TO_CENTRE = (0.27, 0.32)  # from an index, across and down; decks differ by a few millimetres
SAME_CARD = 0.16  # between the centres that two of its indices point to
MOST_DRIFT = 0.03  # of an index between two frames, for the card to be still
LEAST_ON_PAPER = 0.8

# Where a card has paper, across and down from its centre.
_SPOTS = np.array(
    [(x, y) for x in np.linspace(-0.3, 0.3, 5) for y in np.linspace(-0.42, 0.42, 7)]
).T


@dataclass
class Face:
    """In the pixels of the frame."""

    indices: NDArray[np.float64]
    centre: Point
    lengthwise: Point
    on_paper: float  # the share of it that is not felt
    findings: list[Finding]  # a frame each, the newest last
    named: set[Card] = field(default_factory=set)  # for sure, since it came to lie here

    @property
    def card(self) -> Card | None:
        """A reader that was sure of two values for one still card is believed about neither."""
        if len(self.named) != 1 or len(self.findings) < AGREEING_FRAMES:
            return None
        [card] = self.named
        sure = sum(found.card == card for found in self.findings)
        unopposed = all(found.guesses[0] == card for found in self.findings)
        return card if sure >= AGREEING_FRAMES or (sure >= 2 and unopposed) else None

    @property
    def legible(self) -> bool:
        """As against a pip, a picture or half an index, which the reader can take for a card."""
        return bool(self.named) or (
            self.on_paper > LEAST_ON_PAPER
            and float(np.median([found.legible for found in self.findings])) > LEAST_LEGIBLE
        )

    @property
    def decided(self) -> bool:
        return self.card is not None or len(self.findings) >= TRIES

    @property
    def guesses(self) -> tuple[Card, ...]:
        votes: Counter[Card] = Counter()
        for found in self.findings:
            votes.update({card: MOST_GUESSES - at for at, card in enumerate(found.guesses)})
        return tuple(card for card, _ in votes.most_common(MOST_GUESSES))

    def follow(self, earlier: list["Face"], length: float) -> None:
        """Take over the readings of the earlier face that has an index just where this one has."""

        def drift(other: Face) -> float:
            return float(np.linalg.norm(self.indices[:, None] - other.indices, axis=2).min())

        before = min(earlier, key=drift, default=None)
        if before and drift(before) < max(3, MOST_DRIFT * length):
            earlier[:] = [face for face in earlier if face is not before]
            self.findings = [*before.findings, *self.findings][-FRAMES_KEPT:]
            self.named |= before.named


def outline(centre: Point, lengthwise: Point, length: float, margin: float = 0) -> MatLike:
    degrees = float(np.degrees(np.arctan2(lengthwise[1], lengthwise[0])))
    sides = ((1 + 2 * margin) * length, (CARD_ASPECT + 2 * margin) * length)
    return cv2.boxPoints((centre, sides, degrees))


def locate(found: Finding, origin: Point, length: float, things: MatLike, scale: float) -> Face:
    """Where the card lies. An index may be in a left or a right corner, so both are tried.

    `found` was read in a window at `origin`; `things` masks all but felt, at `scale`.
    """
    poses = np.array([corner.pose for corner in found.corners])
    indices = poses[:, :, 2] + origin
    # A row for each index as a left corner, and another for it as a right one.
    units = (poses[:, :, :2] / np.hypot(*poses[:, :, 1].T)[:, None, None]).repeat(2, axis=0)
    inwards = np.tile([TO_CENTRE, (-TO_CENTRE[0], TO_CENTRE[1])], (len(poses), 1))
    centres = indices.repeat(2, axis=0) + length * (units @ inwards[..., None])[..., 0]
    chances = np.ravel([(one.look.on_left, 1 - one.look.on_left) for one in found.corners])
    spots = ((centres[..., None] + length * units @ _SPOTS) * scale).astype(int)
    on_paper = (
        things[
            spots[:, 1].clip(0, things.shape[0] - 1), spots[:, 0].clip(0, things.shape[1] - 1)
        ].mean(axis=1)
        / 255
    )
    agree = np.linalg.norm(centres[:, None] - centres, axis=2) < SAME_CARD * length
    best = int(np.argmax(agree @ (0.5 + chances) + 4 * on_paper))
    x, y = centres[agree[best]].mean(axis=0).tolist()
    down_x, down_y = units[best, :, 1].tolist()
    named = {found.card} if found.card else set()
    return Face(indices, (x, y), (down_x, down_y), float(on_paper[best]), [found], named)


def distinct(faces: list[Face], length: float) -> list[Face]:
    """One face for each card. A second of the same value must prove that it is another card."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: (not face.named, -len(face.indices))):
        if face.legible and not any(_is_part_of(face, other, length) for other in kept):
            kept.append(face)
    return kept


def _is_part_of(face: Face, other: Face, length: float) -> bool:
    apart = math.dist(face.centre, other.centre) / length
    if face.named:
        unproven = apart < SAME_CARD or face.on_paper < LEAST_ON_PAPER
        return unproven and face.guesses[0] == other.guesses[0]
    # What is left of a half-covered index reads as anything, but points to its own card.
    alike = face.guesses[0] in other.guesses or other.guesses[0] in face.guesses
    return apart < (3 * SAME_CARD if alike else SAME_CARD)
