"""Decides which indices are corners of the same physical card.

Counting one card twice is a wrong card. So corners that read alike are one card unless their
places prove otherwise, while corners that read differently must fit closely to be joined.
"""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from controller.devices.camera.reading.index import Floats, in_frame, pitch
from controller.devices.camera.reading.search import Sighting

Corners = list[Sighting]

_ALIKE_MISFIT = 0.5
_UNLIKE_MISFIT = 0.2
# In card diagonals. Corners that put their cards' centres farther apart are never compared.
_NEAR = 2.0
# Some decks print a small index beside a large one.
_TWO_SIZES = 1.4
# Two left corners, or two right ones, this many card widths apart are on different cards.
_TOO_WIDE = 1.6
# In card lengths. A card's left and right indices are about half a length apart.
_TOO_NARROW = 0.36
_CLEAR = 0.9


def group(sightings: list[Sighting], card_length: float | None = None) -> list[Corners]:
    """`card_length` is known for an overhead camera, and tells equal cards in a fan apart."""
    pairs = sorted(
        (_misfit(sightings[a], sightings[b]), a, b)
        for a, b in combinations(range(len(sightings)), 2)
        if _gap(sightings[a], sightings[b]) < _NEAR
    )
    cards = [[one] for one in sightings]

    def join(links: list[tuple[int, int]], allowed: Callable[[Corners, Corners], bool]) -> None:
        for a, b in links:
            first, second = cards[a], cards[b]
            if first is not second and allowed(first, second):
                first += second
                cards[:] = [first if card is second else card for card in cards]

    def could_be_one(first: Corners, second: Corners) -> bool:
        if card_length and any(_are_twins(a, b, card_length) for a, b in product(first, second)):
            return False
        return _could_be_one_card(first, second)

    alike = [(misfit, a, b) for misfit, a, b in pairs if _alike(sightings[a], sightings[b])]
    join([(a, b) for misfit, a, b in alike if misfit < _ALIKE_MISFIT], _in_different_corners)
    join([(a, b) for _, a, b in alike], could_be_one)
    join([(a, b) for misfit, a, b in pairs if misfit < _UNLIKE_MISFIT], _in_different_corners)
    return list({id(card): card for card in cards}.values())


def centre(corners: Corners) -> Floats:
    weights = np.array([one.look.legible + 0.01 for one in corners])
    return np.asarray(weights @ [one.card_centre for one in corners] / weights.sum())


def _cosine(a: Sighting, b: Sighting) -> float:
    return float(a.pose[:, 1] @ b.pose[:, 1]) / (pitch(a.pose) * pitch(b.pose))


def _size_ratio(a: Sighting, b: Sighting) -> float:
    small, large = sorted((pitch(a.pose), pitch(b.pose)))
    return large / small


def _gap(a: Sighting, b: Sighting) -> float:
    apart = float(np.hypot(*(a.card_centre - b.card_centre)))
    return apart / max(a.card_diagonal, b.card_diagonal)


def _misfit(a: Sighting, b: Sighting) -> float:
    """Zero for two corners that are parallel, of one size, and point to the same centre."""
    angle = np.arccos(min(1.0, abs(_cosine(a, b))))
    return float(_gap(a, b) + 0.6 * angle**2 + 0.15 * angle + 0.6 * np.log(_size_ratio(a, b)) ** 2)


def _alike(a: Sighting, b: Sighting) -> bool:
    return bool(a.look.chances @ b.look.chances > 0.08)


def _in_different_corners(first: Corners, second: Corners) -> bool:
    return not any(a.on_left == b.on_left and _cosine(a, b) > 0 for a, b in product(first, second))


def _are_twins(a: Sighting, b: Sighting, card_length: float) -> bool:
    """Two clear indices, the same way up, that cannot be one card's left and right."""
    clear = min(a.look.legible, b.look.legible) > _CLEAR
    if not (clear and _cosine(a, b) > 0.7 and _size_ratio(a, b) < _TWO_SIZES):
        return False
    least, most = sorted((a.look.on_left, b.look.on_left))
    apart = float(np.hypot(*(a.pose[:, 2] - b.pose[:, 2])))
    return max(least, 1 - most) > _CLEAR or apart < _TOO_NARROW * card_length


def _could_be_one_card(first: Corners, second: Corners) -> bool:
    """Judged by places alone, since the classifier can misjudge a corner's side and card's size."""
    for corners in (first, second):
        for a, b in combinations(corners, 2):
            across, down = in_frame(a.pose, b.pose[:, 2]) + in_frame(b.pose, a.pose[:, 2])
            if _cosine(a, b) < 0 and abs(across) > 0.3 * down:
                return _fit_diagonal(first + second, a.pose[:, 2], b.pose[:, 2])
    return all(_could_share_a_card(a, b) for a, b in product(first, second))


def _fit_diagonal(corners: Corners, start: Floats, end: Floats) -> bool:
    """Whether each index has a corner to itself, on the card that has this diagonal."""
    middle, radius = (start + end) / 2, np.hypot(*(end - start)) / 2
    sides = []
    for one in corners:
        across, down = in_frame(one.pose, middle)
        if down < 0 or np.hypot(*(one.pose[:, 2] - middle)) > 2.2 * radius:
            return False
        sides.append(across > 0)
    return not any(
        a_side == b_side and _cosine(a, b) > 0 and _size_ratio(a, b) < _TWO_SIZES
        for (a, a_side), (b, b_side) in combinations(zip(corners, sides, strict=True), 2)
    )


def _could_share_a_card(a: Sighting, b: Sighting) -> bool:
    cosine = _cosine(a, b)
    if _size_ratio(a, b) > _TWO_SIZES and _gap(a, b) < 0.8:
        return True
    # Each one's place as the other sees it, in pitches.
    seen = in_frame(a.pose, b.pose[:, 2]), in_frame(b.pose, a.pose[:, 2])
    if cosine > 0:
        across, down = np.abs(seen[0] - seen[1]) / 2
        widest = _TOO_WIDE * (a.look.reach[0] + b.look.reach[0]) if a.on_left == b.on_left else 11
        return bool(cosine > 0.7 and 1.8 < across < min(11, widest) and down < 0.5 * across)
    across, down = (seen[0] + seen[1]) / 2
    return bool(cosine < -0.5 and 0 < down < 15 and abs(across) < 11)
