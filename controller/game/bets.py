"""The bets, their pay tables, and what a stake returns. All arithmetic is exact.

A pay table is stored with each slip, so the names of bets and lines, their conditions and their
order are a frozen format: add to them, never alter them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from math import lcm
from operator import ge, mul
from typing import Literal, NamedTuple

from controller.game.cards import Card, is_pair, total
from controller.game.tableau import banker_draws, player_draws

# From the name of a line to its odds to one, as exact text: "0.95", "11", "1/2". "0" is a push.
Pays = Mapping[str, str]
Rounding = Literal["down", "nearest", "up"]
Variant = Literal["commission", "no-commission", "ez"]

LOSS = Fraction(-1)
LONGEST_ODDS = 100_000


class Pair(IntEnum):
    NONE = 0
    RANK = 1
    PERFECT = 2


class Outcome(NamedTuple):
    """All that any bet needs to know of a finished coup."""

    player_total: int = 0
    banker_total: int = 0
    player_cards: int = 2
    banker_cards: int = 2
    player_pair: Pair = Pair.NONE
    banker_pair: Pair = Pair.NONE

    @property
    def lead(self) -> int:
        """Player's margin; below zero when Banker wins."""
        return self.player_total - self.banker_total

    @property
    def cards(self) -> int:
        return self.player_cards + self.banker_cards

    @property
    def natural(self) -> bool:
        return self.cards == 4 and max(self.player_total, self.banker_total) >= 8

    def banker_wins_on(self, points: int) -> bool:
        return self.player_total < self.banker_total == points


Condition = Callable[[Outcome], bool]


class Line(NamedTuple):
    usual: str | None  # `None`: not in the pay table unless a variant or the operator adds it
    when: Condition


def _dragon_bonus(side: Literal[1, -1]) -> dict[str, Line]:
    def wins_by(margin: int) -> Condition:
        return lambda coup: not coup.natural and coup.lead * side == margin

    usual = {4: "1", 5: "2", 6: "4", 7: "6", 8: "10", 9: "30"}
    return {
        "natural_win": Line("1", lambda coup: coup.natural and coup.lead * side > 0),
        "natural_tie": Line("0", lambda coup: coup.natural and coup.lead == 0),
    } | {f"win_by_{margin}": Line(odds, wins_by(margin)) for margin, odds in usual.items()}


def _three_card_7(coup: Outcome) -> bool:
    return coup.banker_wins_on(7) and coup.banker_cards == 3


def _three_card_8(coup: Outcome) -> bool:
    return coup.lead > 0 and coup.player_total == 8 and coup.player_cards == 3


# These look at the pairs alone, and every other bet only at totals and numbers of cards.
PAIR_BETS: Mapping[str, Mapping[str, Line]] = {
    "player_pair": {"win": Line("11", lambda coup: bool(coup.player_pair))},
    "banker_pair": {"win": Line("11", lambda coup: bool(coup.banker_pair))},
    "either_pair": {"win": Line("5", lambda coup: bool(coup.player_pair or coup.banker_pair))},
    "perfect_pair": {
        "both_hands": Line(None, lambda coup: coup.player_pair == coup.banker_pair == Pair.PERFECT),
        "win": Line("25", lambda coup: max(coup.player_pair, coup.banker_pair) == Pair.PERFECT),
    },
}

# A bet is paid by the first of its lines that is met and is in the pay table, or else it loses.
BETS: Mapping[str, Mapping[str, Line]] = {
    "player": {
        "win": Line("1", lambda coup: coup.lead > 0),
        "tie": Line("0", lambda coup: coup.lead == 0),
    },
    "banker": {
        "win_on_6": Line(None, lambda coup: coup.banker_wins_on(6)),
        "win_on_three_card_7": Line(None, _three_card_7),
        "win": Line("0.95", lambda coup: coup.lead < 0),
        "tie": Line("0", lambda coup: coup.lead == 0),
    },
    "tie": {"win": Line("8", lambda coup: coup.lead == 0)},
    **PAIR_BETS,
    "dragon_7": {"win": Line("40", _three_card_7)},
    "panda_8": {"win": Line("25", _three_card_8)},
    "player_dragon_bonus": _dragon_bonus(1),
    "banker_dragon_bonus": _dragon_bonus(-1),
    "lucky_6": {
        "two_cards": Line("12", lambda coup: coup.banker_wins_on(6) and coup.banker_cards == 2),
        "three_cards": Line("20", lambda coup: coup.banker_wins_on(6) and coup.banker_cards == 3),
    },
    "super_6": {"win": Line("12", lambda coup: coup.banker_wins_on(6))},
    "small": {"win": Line("1.5", lambda coup: coup.cards == 4)},
    "big": {"win": Line("0.54", lambda coup: coup.cards > 4)},
}

# What each variant changes in Banker's table.
VARIANTS: Mapping[str, Pays] = {
    "commission": {},
    "no-commission": {"win": "1", "win_on_6": "0.5"},
    "ez": {"win": "1", "win_on_three_card_7": "0"},
}

_NUMBER = r"([0-9]{1,6}(?:\.[0-9]{1,6})?)"
_ODDS = re.compile(rf"{_NUMBER}(?: ?(?:/|:|to) ?{_NUMBER})?")


def pay_table(bet: str, variant: str, overrides: Mapping[str, str]) -> Pays:
    """The bet's usual pay table under `variant`, with the operator's changes."""
    if bet not in BETS:
        raise ValueError(f"there is no bet {bet[:40]!r}; the bets are {', '.join(BETS)}")
    if variant not in VARIANTS:
        raise ValueError(f"there is no variant {variant[:40]!r}; use {', '.join(VARIANTS)}")
    lines = BETS[bet]
    pays = {name: line.usual for name, line in lines.items() if line.usual is not None}
    if bet == "banker":
        pays |= VARIANTS[variant]
    for name, odds in overrides.items():
        if name not in lines:
            raise ValueError(f"{bet} has no line {name[:40]!r}; it has {', '.join(lines)}")
        pays[name] = _to_one(odds, f"{bet}'s line {name}")
    return pays


def _to_one(text: str, place: str) -> str:
    """Odds as people write them ("8", "8:1", "3 to 2"), in the form that is stored."""
    written = _ODDS.fullmatch(text.strip())
    against = Fraction(written[2] or 1) if written else 0
    if not written or not against:
        raise ValueError(
            f"{place} cannot pay {text[:40]!r}; write odds such as 8, 0.95 or 3/2 (0 is a push), "
            "with at most six digits on each side of the point"
        )
    odds = Fraction(written[1]) / against
    if odds > LONGEST_ODDS:
        raise ValueError(f"{place} cannot pay {text.strip()}; the most is {LONGEST_ODDS} to 1")
    return written[1] if against == 1 else str(odds)


def paying_line(bet: str, pays: Pays, coup: Outcome) -> str | None:
    """The line that pays this bet, or `None` if it loses."""
    for name, line in BETS[bet].items():
        if name in pays and line.when(coup):
            return name
    return None


def odds_of(pays: Pays, line: str | None) -> Fraction:
    """The bettor's gain on each unit staked."""
    return LOSS if line is None else Fraction(pays[line])


def possible_pairs(hand: Sequence[Card]) -> tuple[Pair, ...]:
    """What a hand's first two cards may be: just one thing, unless they are known only in part."""
    same_rank = is_pair(hand)
    if same_rank is False:
        return (Pair.NONE,)
    suits = {hand[0][1], hand[1][1]}
    if "?" in suits:
        kinds: tuple[Pair, ...] = (Pair.RANK, Pair.PERFECT)
    else:
        kinds = (Pair.PERFECT if len(suits) == 1 else Pair.RANK,)
    return kinds if same_rank else (Pair.NONE, *kinds)


def play_out(player_total: int, banker_total: int, fifth: int, sixth: int) -> Outcome:
    """How two-card totals end, pairs aside, given the points of the next two cards in the shoe."""
    if player_draws(player_total, banker_total):
        player = (player_total + fifth) % 10
        if banker_draws(player_total, banker_total, fifth):
            return Outcome(player, (banker_total + sixth) % 10, 3, 3)
        return Outcome(player, banker_total, 3, 2)
    if banker_draws(player_total, banker_total, None):
        return Outcome(player_total, (banker_total + fifth) % 10, 2, 3)
    return Outcome(player_total, banker_total, 2, 2)


def returned(
    bet: str,
    stake: int,
    pays: Pays,
    player: Sequence[Card],
    banker: Sequence[Card],
    rounding: Rounding,
) -> int:
    """What goes back to the bettor, stake included."""
    times, over = _multiplier(bet, tuple(pays.items()), tuple(player), tuple(banker))
    return rounded(stake * times, over, rounding)


def rounded(amount: int, over: int, rounding: Rounding) -> int:
    """The fraction, in whole minor units. With "nearest", an exact half goes up."""
    whole, left = divmod(amount, over)
    if rounding == "down" or not left:
        return whole
    return whole + (rounding == "up" or 2 * left >= over)


_Lines = tuple[tuple[str, str], ...]  # a pay table that can be a cache's key


@lru_cache(maxsize=256)
def _multiplier(
    bet: str, lines: _Lines, player: tuple[Card, ...], banker: tuple[Card, ...]
) -> tuple[int, int]:
    pays = dict(lines)
    play = (total(player), total(banker), len(player), len(banker))
    gains = {
        odds_of(pays, paying_line(bet, pays, Outcome(*play, *pairs)))
        for pairs in product(possible_pairs(player), possible_pairs(banker))
    }
    # Cards known only in part may leave a pair bet undecided. It then gets what it has surely
    # won, and at least its stake.
    gain = min(gains) if len(gains) == 1 else max(min(gains), Fraction(0))
    return (1 + gain).as_integer_ratio()


def exposure(stakes: Mapping[str, int], pays: Mapping[str, Pays]) -> int:
    """The most that the table can pay in winnings on one coup.

    Losing stakes are not set against it, since they can be cancelled at the last moment.
    `stakes` are summed over the table. Pass the same `pays` each time, for every bet on offer:
    only the first call with it is slow.
    """
    scale, coups = _worst_coups(tuple([(bet, tuple(pays[bet].items())) for bet in pays]))
    if unpriced := stakes.keys() - pays.keys():
        raise ValueError(f"no pay table for {', '.join(sorted(unpriced))}")
    staked = [stakes.get(bet, 0) for bet in pays]
    worst: int = max([sum(map(mul, staked, gains)) for gains in coups])
    return -(-worst // scale)


@lru_cache(maxsize=16)
def _worst_coups(tables: tuple[tuple[str, _Lines], ...]) -> tuple[int, list[tuple[int, ...]]]:
    """A scale, and each bet's gain times that scale on every coup that could be the dearest."""
    pays = {bet: dict(lines) for bet, lines in tables}
    scale = lcm(*(Fraction(odds).denominator for _, lines in tables for _, odds in lines))
    scaled = [
        {line: max(0, int(odds_of(table, line) * scale)) for line in (*table, None)}
        for table in pays.values()
    ]
    distinct = {
        tuple(
            gain[paying_line(bet, pays[bet], coup)] for bet, gain in zip(pays, scaled, strict=True)
        )
        for coup in _possible_outcomes()
    }
    worst: list[tuple[int, ...]] = []
    for gains in sorted(distinct, reverse=True):
        # No stake is negative, so a coup that pays no bet better than another never matters.
        if not any(all(map(ge, kept, gains)) for kept in worst):
            worst.append(gains)
    return scale, worst


@cache
def _possible_outcomes() -> frozenset[Outcome]:
    plays = {
        (play_out(player, banker, fifth, sixth)[:4], player % 2, banker % 2)
        for player, banker, fifth, sixth in product(range(10), repeat=4)
    }
    # A pair makes an even total.
    pairs = {0: tuple(Pair), 1: (Pair.NONE,)}
    return frozenset(
        Outcome(*play, *both)
        for play, player_parity, banker_parity in plays
        for both in product(pairs[player_parity], pairs[banker_parity])
    )
