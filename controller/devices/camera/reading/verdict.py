"""Weighs what a card's corners show, and decides whether that is enough to act on.

Each corner brings a row of chances, one for each card in DECK. What a row lacks of 1 is the chance
that the corner cannot be read.
"""

import numpy as np

from controller.devices.camera.reading.index import Floats
from controller.devices.camera.reading.networks import Look
from controller.game.cards import DECK, RANKS, SUITS, Card

_BEYOND_DOUBT = 0.99
_LEADING, _SUPPORT = 0.85, 0.7
_RIVAL_SHARE = 0.14

# Correlations with the enrolled deck. Below the first, this is another deck, or too poor a picture
# to compare; at the second the templates have their full say.
_UNLIKE, _LIKE = 0.8, 0.9
_ODDS_PER_LIKENESS = 40
_MOST_SWAY = 4.0
_PIP_ODDS = 200  # enough to settle a doubt, and too little to overturn a clear index


def corner_chances(looks: list[Look], likeness: tuple[Floats, Floats] | None) -> Floats:
    """The classifier's view of one corner, swayed by its likeness to the enrolled deck."""
    ranks = _pooled([look.ranks for look in looks])
    suits = _pooled([look.suits for look in looks])
    if likeness:
        ranks, suits = _swayed(ranks, likeness[0]), _swayed(suits, likeness[1])
    return np.outer(suits, ranks[: len(RANKS)]).ravel()


def _pooled(chances: list[Floats]) -> Floats:
    """The geometric mean: one poor cut, which can only say "unreadable", does not decide."""
    if len(chances) == 1:
        return chances[0]
    odds = np.prod(chances, axis=0) ** (1 / len(chances)) + 1e-12
    return np.asarray(odds / odds.sum())


def _swayed(chances: Floats, likeness: Floats) -> Floats:
    """Templates only count against what they know, so a gap in the deck costs nothing."""
    if np.isnan(likeness).all():
        return chances
    best = np.nanmax(likeness)
    # The classes after the signs, for what cannot be read, lose only to a very close match.
    behind = np.full(len(chances), max(0, best - _LIKE))
    behind[: len(likeness)] = np.nan_to_num(best - likeness)
    say = np.clip((best - _UNLIKE) / (_LIKE - _UNLIKE), 0, 1)
    odds = chances * np.exp(-say * np.minimum(behind * _ODDS_PER_LIKENESS, _MOST_SWAY))
    if odds.argmax() != chances.argmax() and chances.argmax() < len(likeness):
        # Templates may raise a doubt, but never settle on a sign that the classifier did not.
        return np.asarray((odds / odds.sum() + chances) / 2)
    return np.asarray(odds / odds.sum())


def is_black_with_pips(corners: Floats) -> bool:
    card = DECK[int(corners.sum(axis=0).argmax())]
    return card[1] in "SC" and card[0] not in "JQK"


def with_pips(corners: Floats, suit: str) -> Floats:
    """The chances once the large pips have been seen. They weigh only spades against clubs."""
    by_suit = corners.reshape(len(corners), len(SUITS), len(RANKS)).copy()
    seen, other = SUITS.index(suit), SUITS.index("C" if suit == "S" else "S")
    black = by_suit[:, seen] + by_suit[:, other]
    by_suit[:, other] *= black / (by_suit[:, seen] * _PIP_ODDS + by_suit[:, other] + 1e-12)
    by_suit[:, seen] = black - by_suit[:, other]
    return by_suit.reshape(corners.shape)


def is_plain(corners: Floats) -> bool:
    """Whether two corners are beyond doubt at first look, so that no closer look is needed."""
    return bool(((corners > _BEYOND_DOUBT).sum(axis=0) >= 2).any())


def supporting(corners: Floats, card: Card) -> Floats:
    return corners[:, DECK.index(card)] > _SUPPORT


def sure_card(corners: Floats) -> Card | None:
    # Squared, so that a smudged corner's guess does not outvote clear ones.
    votes = np.square(corners).sum(axis=0)
    rival, best = np.argsort(votes)[-2:]
    if votes[rival] > _RIVAL_SHARE * votes[best]:
        return None
    card = DECK[int(best)]
    clear = corners[supporting(corners, card)]
    # A second corner shows that the first is whole and is an index. It says little of which card
    # that is, since the blur that makes a club of one spade does the same to the other.
    chances = clear[:, best] / (clear.sum(axis=1) if len(clear) > 1 else 1)
    return card if ((chances > _BEYOND_DOUBT) & (clear[:, best] > _LEADING)).any() else None
