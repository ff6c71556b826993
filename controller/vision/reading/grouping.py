"""Decides which indices are corners of the same physical card."""

from itertools import combinations

import numpy as np

from controller.vision.reading.index import Floats, pitch
from controller.vision.reading.networks import UNREADABLE
from controller.vision.reading.search import Sighting

Corners = list[Sighting]

# Limits on `_misfit`. Corners that read alike are joined on slight evidence, since counting one
# card twice is a wrong card. Corners that read differently must fit closely.
_ALIKE_FIT = 0.55
_UNLIKE_FIT = 0.22


def group(sightings: list[Sighting]) -> list[Corners]:
    centres = [one.card_centre for one in sightings]
    diagonals = [one.card_diagonal for one in sightings]
    links = []
    for a, b in combinations(range(len(sightings)), 2):
        gap = np.hypot(*(centres[a] - centres[b])) * 2 / (diagonals[a] + diagonals[b])
        if gap < _ALIKE_FIT:
            misfit = gap + _mismatch(sightings[a], sightings[b])
            alike = _alike(sightings[a], sightings[b])
            if misfit < (_ALIKE_FIT if alike else _UNLIKE_FIT):
                links.append((not alike, misfit, a, b))
    cards = [[one] for one in sightings]
    for _, _, a, b in sorted(links):
        if cards[a] is not cards[b] and not _share_a_corner(cards[a], cards[b]):
            first, second = cards[a], cards[b]
            first += second
            cards = [first if card is second else card for card in cards]
    return list({id(card): card for card in cards}.values())


def centre(corners: Corners) -> Floats:
    return np.asarray(np.mean([one.card_centre for one in corners], axis=0))


def may_be_one_card(lesser: Corners, greater: Corners) -> bool:
    """Whether two groups that read the same could be one card that `group` failed to join."""
    diagonal = max(one.card_diagonal for one in lesser + greater)
    gap = np.hypot(*(centre(lesser) - centre(greater))) / diagonal
    # Some decks print a small index beside a large one.
    if gap < 0.15 or (gap < 0.6 and _size_ratio(lesser[0], greater[0]) > 1.4):
        return True
    if len(lesser) == 1 and len(greater) == 1:
        return bool(gap < 1.1 and not _share_a_corner(lesser, greater))
    return bool(gap < 0.6 and not _share_a_corner(lesser, greater))


def _cosine(a: Sighting, b: Sighting) -> float:
    return float(a.pose[:, 1] @ b.pose[:, 1]) / (pitch(a.pose) * pitch(b.pose))


def _size_ratio(a: Sighting, b: Sighting) -> float:
    small, large = sorted((pitch(a.pose), pitch(b.pose)))
    return large / small


def _mismatch(a: Sighting, b: Sighting) -> float:
    """How far two indices are from parallel and of one size."""
    angle = np.arccos(min(1.0, abs(_cosine(a, b))))
    return float(0.6 * angle**2 + 0.15 * angle + 0.6 * np.log(_size_ratio(a, b)) ** 2)


def _alike(a: Sighting, b: Sighting) -> bool:
    ranks_a, ranks_b = a.look.ranks[:UNREADABLE], b.look.ranks[:UNREADABLE]
    same_rank = ranks_a @ ranks_b / (ranks_a.sum() * ranks_b.sum())
    return bool(same_rank * (a.look.suits @ b.look.suits) > 0.1)


def _share_a_corner(first: Corners, second: Corners) -> bool:
    """A card has one index at most in each corner, so two in the same corner are two cards."""
    return any(a.on_left == b.on_left and _cosine(a, b) > 0 for a in first for b in second)
