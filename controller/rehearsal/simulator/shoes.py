"""Shoes for the simulator to deal: shuffled, or made whole from a recording."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from random import Random
from typing import Literal, NamedTuple

from controller.game.cards import DECK, Card, burn_count, points
from controller.rehearsal.recordings.coups import Coup, Part, coups_of
from controller.rehearsal.recordings.items import Cut, Draw, Item, NewShoe

Burn = Literal["first-card", "none"]

BEHIND_THE_CUT = 16
_MOST_COUPS = 8 * 52 // 4


class Shoe(NamedTuple):
    burnt: tuple[Card, ...]
    coups: list[Coup]
    spare: list[Card]  # in the decks but never dealt, so an overdraw can take one


def shuffled(
    seed: int, *, shoes: int | None = 1, decks: int = 8, burn: Burn = "first-card"
) -> Iterator[Item]:
    """Shoes as a text recording would hold them; for ever, if `shoes` is `None`."""
    random = Random(seed)
    for number in count(1) if shoes is None else range(1, shoes + 1):
        place = f"shoe {number}"
        cards = list(DECK * decks)
        random.shuffle(cards)
        burnt = 1 + burn_count(cards[0]) if burn == "first-card" else 0
        yield NewShoe(place, tuple(cards[:burnt]))
        yield from (Draw(place, card) for card in cards[burnt:-BEHIND_THE_CUT])
        yield Cut(place)
        yield from (Draw(place, card) for card in cards[-BEHIND_THE_CUT:])


def shoes_of(items: Iterable[Item], decks: int = 8) -> Iterator[Shoe]:
    """Every card gets a rank and a suit, since no scanner can send less."""
    for burnt, coups in _grouped(coups_of(items, decks), decks):
        stock = Counter(DECK * decks)
        stock.subtract(burnt)
        stock.subtract(card for coup in coups for card in coup.laid.values())
        yield Shoe(
            tuple(_whole(card, stock) for card in burnt),
            [
                coup._replace(laid={slot: _whole(card, stock) for slot, card in coup.laid.items()})
                for coup in coups
            ],
            list(stock.elements()),
        )


def _grouped(parts: Iterable[Part], decks: int) -> Iterator[tuple[tuple[Card, ...], list[Coup]]]:
    """Unrelated rows fill one shoe after another, so that a live table's deck count holds."""
    burnt: tuple[Card, ...] = ()
    coups: list[Coup] = []
    stock = Counter(DECK * decks)
    related = False
    for part in parts:
        if isinstance(part, NewShoe):
            if coups or burnt:
                yield burnt, coups
            burnt, coups, related = part.burnt, [], part.counted
        elif isinstance(part, Coup):
            runs_out = not related and not _take(part, stock)
            if coups and (runs_out or len(coups) == _MOST_COUPS):
                yield burnt, coups
                burnt, coups, stock = (), [], Counter(DECK * decks)
                _take(part, stock)
            coups.append(part)
    if coups or burnt:
        yield burnt, coups


def _take(coup: Coup, stock: Counter[Card]) -> bool:
    """Whether the stock had every card of this coup."""
    stock.subtract(coup.laid.values())
    return all(stock[_whole(card, stock)] >= 0 for card in coup.laid.values())


def _whole(card: Card, stock: Counter[Card]) -> Card:
    """Of the cards that this one could be, take the one with most copies in stock."""
    if card[1] != "?":
        return card
    could_be = (one for one in DECK if one[0] == card[0] or (card[0] == "0" and not points(one)))
    chosen = max(could_be, key=stock.__getitem__)
    stock[chosen] -= 1
    return chosen
