"""Cards and what they count.

A card is two characters, rank then suit. Recordings may know less: `?` is an unknown suit, and
rank `0` is a ten or court card known only by its points.
"""

from collections.abc import Iterable, Sequence

Card = str

RANKS = "A23456789TJQK"
SUITS = "SHDC"
DECK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

_POINTS = {rank: (at + 1 if at < 9 else 0) for at, rank in enumerate(RANKS)} | {"0": 0}


def points(card: Card) -> int:
    return _POINTS[card[0]]


def total(hand: Iterable[Card]) -> int:
    count = 0
    for card in hand:
        count += _POINTS[card[0]]
    return count % 10


def is_natural(hand: Sequence[Card]) -> bool:
    return total(hand[:2]) >= 8


def is_pair(hand: Sequence[Card]) -> bool | None:
    """Whether the first two cards share a rank; `None` if only their points are known."""
    first, second = hand[0][0], hand[1][0]
    if "0" in (first, second) and _POINTS[first] == _POINTS[second]:
        return None
    return first == second


def burn_count(card: Card) -> int:
    """How many more cards are burnt after this one is shown."""
    return points(card) or 10
