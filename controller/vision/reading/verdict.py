"""Weighs what a card's corners show, and decides whether that is enough to act on."""

from dataclasses import dataclass

import numpy as np

from controller.game.cards import DECK, RANKS, Card
from controller.vision.reading.index import Floats
from controller.vision.reading.networks import Look

_ALONE = 0.97
_SECONDED = 0.8


@dataclass(frozen=True)
class Evidence:
    """What one corner shows."""

    looks: list[Look]
    likeness: tuple[Floats, Floats]

    @property
    def chances(self) -> Floats:
        """Of each card in DECK. What is left of 1 is the chance that it cannot be read."""
        each = [np.outer(look.suits, look.ranks[: len(RANKS)]).ravel() for look in self.looks]
        return np.asarray(np.mean(each, axis=0))


def chances(corners: list[Evidence]) -> Floats:
    return np.asarray(np.mean([corner.chances for corner in corners], axis=0))


def sure_card(corners: list[Evidence]) -> Card | None:
    best = int(chances(corners).argmax())
    each = np.array([corner.chances for corner in corners])
    if np.delete(each, best, axis=1).max() > 0.6:
        return None
    support = np.sort(each[:, best])[::-1]
    if len(support) > 1 and support[1] > _SECONDED:
        return DECK[best]
    if support[0] > _ALONE and len(corners[0].looks) > 1:
        return DECK[best]
    return None
