"""Exact odds from a fresh shoe, counted with the rules that settle real bets.

Every count is of ordered six-card sequences, whether or not the coup uses all six.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import perm
from operator import mul

from controller.game.bets import (
    BETS,
    PAIR_BETS,
    Condition,
    Outcome,
    Pair,
    Pays,
    Rounding,
    odds_of,
    paying_line,
    play_out,
    possible_pairs,
    rounded,
)
from controller.game.cards import DECK, Card, points

MOST_STAKES_TRIED = 100_000

_POINTS = range(10)


def _line(bet: str, line: str = "win") -> Condition:
    return BETS[bet][line].when


_PLAY_EVENTS: Mapping[str, Condition] = {
    "banker": _line("banker"),
    "player": _line("player"),
    "tie": _line("tie"),
    "natural": lambda coup: coup.natural,
    "natural_tie": _line("player_dragon_bonus", "natural_tie"),
    "player_draws": lambda coup: coup.player_cards == 3,
    "banker_draws": lambda coup: coup.banker_cards == 3,
    "cards_4": _line("small"),
    "cards_5": lambda coup: coup.cards == 5,
    "cards_6": lambda coup: coup.cards == 6,
    "dragon_7": _line("dragon_7"),
    "panda_8": _line("panda_8"),
    "banker_wins_on_6_with_2_cards": _line("lucky_6", "two_cards"),
    "banker_wins_on_6_with_3_cards": _line("lucky_6", "three_cards"),
    **{
        f"{hand}_{kind}{line}": _line(f"{hand}_dragon_bonus", line)
        for hand in ("player", "banker")
        for kind, line in [("", "natural_win")]
        + [("non_natural_", f"win_by_{margin}") for margin in range(4, 10)]
    },
}
_PAIR_EVENTS: Mapping[str, Condition] = {
    "pair_one_hand": _line("player_pair"),
    "pair_at_least_one_hand": _line("either_pair"),
    "perfect_pair_at_least_one_hand": _line("perfect_pair"),
    "perfect_pair_exactly_one_hand": lambda coup: (
        (coup.player_pair == Pair.PERFECT) != (coup.banker_pair == Pair.PERFECT)
    ),
    "perfect_pair_both_hands": _line("perfect_pair", "both_hands"),
}


def sequences(decks: int) -> int:
    return perm(len(DECK) * decks, 6)


def event_counts(decks: int) -> dict[str, int]:
    """How many of the sequences give each event that published tables list."""
    return {
        name: sum(ways for coup, ways in outcomes.items() if happens(coup))
        for events, outcomes in ((_PLAY_EVENTS, _plays(decks)), (_PAIR_EVENTS, _pairs(decks)))
        for name, happens in events.items()
    }


def line_counts(decks: int, bet: str, pays: Pays) -> Counter[str | None]:
    """How many of the sequences each line of a pay table pays; under `None`, how many lose."""
    counts: Counter[str | None] = Counter()
    for coup, ways in (_pairs(decks) if bet in PAIR_BETS else _plays(decks)).items():
        counts[paying_line(bet, pays, coup)] += ways
    return counts


def edges(decks: int, pays: Mapping[str, Pays]) -> dict[str, Fraction]:
    """The house's mean gain on a unit staked, before rounding. Below zero favours the bettor."""
    return {
        bet: Fraction(
            -sum(odds_of(table, line) * n for line, n in line_counts(decks, bet, table).items()),
            sequences(decks),
        )
        for bet, table in pays.items()
    }


def favoured_stakes(
    decks: int, bet: str, pays: Pays, rounding: Rounding, limits: tuple[int, int]
) -> list[int]:
    """The stakes on which rounding alone turns the house's edge into the bettor's."""
    edge = edges(decks, {bet: pays})[bet]
    if edge < 0 or rounding == "down":
        return []
    lines = [
        (*(1 + odds_of(pays, line)).as_integer_ratio(), ways)
        for line, ways in line_counts(decks, bet, pays).items()
    ]
    # Rounding adds less than one minor unit, which the edge outweighs on any stake past this.
    outweighed = int(1 / edge) if edge else limits[1]
    least, most = limits[0], min(limits[1], outweighed, limits[0] + MOST_STAKES_TRIED)
    return [
        stake
        for stake in range(least, most + 1)
        if sum(rounded(stake * times, over, rounding) * ways for times, over, ways in lines)
        > stake * sequences(decks)
    ]


@lru_cache(maxsize=4)
def _plays(decks: int) -> Counter[Outcome]:
    """The ways to each pair of final totals and numbers of cards."""
    counts: Counter[Outcome] = Counter()
    for totals, openings in _openings(decks).items():
        # One sum over all the openings with these totals serves each fifth and sixth card.
        ways, *left = zip(*openings, strict=True)
        for fifth in _POINTS:
            to_fifth = list(map(mul, ways, left[fifth]))
            for sixth in _POINTS:
                to_sixth = sum(map(mul, to_fifth, left[sixth]))
                if sixth == fifth:
                    to_sixth -= sum(to_fifth)
                counts[play_out(*totals, fifth, sixth)] += to_sixth
    return counts


def _openings(decks: int) -> dict[tuple[int, int], list[tuple[int, ...]]]:
    """By two-card totals, each deal of four cards: its ways, then the cards left of each value."""
    in_a_deck = Counter(map(points, DECK))
    shoe = [in_a_deck[value] * decks for value in _POINTS]
    hands = list(combinations_with_replacement(_POINTS, 2))
    openings = defaultdict(list)
    for player, banker in product(hands, hands):
        # Two unlike values can come in either order.
        ways = len(set(player)) * len(set(banker))
        left = shoe.copy()
        for value in player + banker:
            ways *= left[value]
            left[value] -= 1
        openings[sum(player) % 10, sum(banker) % 10].append((ways, *left))
    return openings


@lru_cache(maxsize=4)
def _pairs(decks: int) -> Counter[Outcome]:
    """The ways to each kind of pair, or none, in the two hands."""
    hands: dict[Pair, list[tuple[Card, Card]]] = defaultdict(list)
    for hand in product(DECK, DECK):
        (kind,) = possible_pairs(hand)
        hands[kind].append(hand)

    def ways(kind: Pair, *gone: Card) -> int:
        left = {card: decks - gone.count(card) for card in DECK}
        return sum(left[one] * (left[other] - (one == other)) for one, other in hands[kind])

    last_two = perm(len(DECK) * decks - 4, 2)
    # By symmetry, any hand of Player's leaves Banker the same chances as another of its kind.
    return Counter(
        {
            Outcome(player_pair=player, banker_pair=banker): (
                ways(player) * ways(banker, *hands[player][0]) * last_two
            )
            for player, banker in product(Pair, Pair)
        }
    )
