import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil

import pytest

from controller.game.bets import BETS, VARIANTS, exposure, pay_table, play_out, returned
from controller.game.cards import total
from controller.game.tableau import breach, hands_of, lay_out

USUAL = {bet: pay_table(bet, "commission", {}) for bet in BETS}


def back(bet, coup, stake=100, *, variant="commission", rounding="down", **overrides):
    player, banker = (hand.split() for hand in coup.split("/"))
    assert breach(player, banker) is None
    return returned(bet, stake, pay_table(bet, variant, overrides), player, banker, rounding)


# Player's cards / Banker's, and what 100 returns on each bet that does not lose.
COUPS = {
    "AH JS / JH 8D": {"banker": 195, "banker_dragon_bonus": 200, "small": 250},
    "4H 5S / JH 8D": {"player": 200, "player_dragon_bonus": 200, "small": 250},
    "KH 8S / QH 8D": {"player": 100, "banker": 100, "tie": 900, "small": 250}
    | {"player_dragon_bonus": 100, "banker_dragon_bonus": 100},
    "KH 7S / QH 7D": {"player": 100, "banker": 100, "tie": 900, "small": 250},
    "KH QS 8D / KS 2D 6C": {"player": 100, "banker": 100, "tie": 900, "big": 154},
    "KH QS 7D / KS 2D 5C": {"player": 100, "banker": 100, "tie": 900, "big": 154},
    "KH 6S / QH 6D": {"player": 100, "banker": 100, "tie": 900, "small": 250},
    "KH 6S / QH 2D 5C": {"banker": 195, "dragon_7": 4100, "big": 154},
    "KH 6S / QH 7D": {"banker": 195, "small": 250},
    "KH 2S 6D / QH 7D": {"player": 200, "panda_8": 2600, "big": 154},
    "KH 2S 3D / QH 6D": {"banker": 195, "lucky_6": 1300, "super_6": 1300, "big": 154},
    "KH 2S TD / QH AD 5C": {"banker": 195, "lucky_6": 2100, "super_6": 1300, "big": 154}
    | {"banker_dragon_bonus": 200},
    "KH KS 9D / QH JD TC": {"player": 200, "player_pair": 1200, "either_pair": 600, "big": 154}
    | {"player_dragon_bonus": 3100},
    "KH 9S / 2H 2H": {"player": 200, "banker_pair": 1200, "either_pair": 600, "small": 250}
    | {"player_dragon_bonus": 200, "perfect_pair": 2600},
    "3H 3H / 8D 8D": {"player": 100, "banker": 100, "tie": 900, "small": 250}
    | {"player_pair": 1200, "banker_pair": 1200, "either_pair": 600, "perfect_pair": 2600},
}


@pytest.mark.parametrize("coup", COUPS)
def test_what_every_bet_returns(coup):
    assert {bet: paid for bet in BETS if (paid := back(bet, coup))} == COUPS[coup]


def test_dragon_bonus_pays_by_the_margin():
    by_margin = [0, 0, 0, 200, 300, 500, 700, 1100, 3100]
    for rank, expected in zip("A23456789", by_margin, strict=True):
        assert back("player_dragon_bonus", f"KH QS {rank}D / QH JD TC") == expected
        assert back("banker_dragon_bonus", f"KH QS TD / QH JD {rank}C") == expected
        assert back("banker_dragon_bonus", f"KH QS {rank}D / QH JD TC") == 0


ON_8, ON_6, ON_THREE_CARD_7 = "AH JS / JH 8D", "KH 2S 3D / QH 6D", "KH 6S / QH 2D 5C"
ON_TWO_CARD_7, TIE_ON_6 = "KH 6S / QH 7D", "KH 6S / QH 6D"


@pytest.mark.parametrize(
    ("variant", "overrides", "expected"),
    [
        ("commission", {}, [195, 195, 195, 195, 100]),
        ("no-commission", {}, [200, 150, 200, 200, 100]),
        ("ez", {}, [200, 200, 100, 200, 100]),
        ("commission", {"win": "0.96"}, [196, 196, 196, 196, 100]),
        ("no-commission", {"win_on_6": "0"}, [200, 100, 200, 200, 100]),
        ("ez", {"win": "0.99"}, [199, 199, 100, 199, 100]),
    ],
)
def test_bankers_variants(variant, overrides, expected):
    coups = [ON_8, ON_6, ON_THREE_CARD_7, ON_TWO_CARD_7, TIE_ON_6]
    assert [back("banker", coup, variant=variant, **overrides) for coup in coups] == expected


def test_a_variant_changes_no_other_bet():
    for bet, variant in product(BETS.keys() - {"banker"}, VARIANTS):
        assert pay_table(bet, variant, {}) == USUAL[bet]


def test_perfect_pair_in_both_hands_pays_as_one_unless_it_has_its_own_line():
    coups = ["KH 9S / 2H 2H", "3H 3H / 8D 8D"]
    assert [back("perfect_pair", coup, win="30") for coup in coups] == [3100, 3100]
    assert [back("perfect_pair", coup, both_hands="250") for coup in coups] == [2600, 25100]


@pytest.mark.parametrize(
    ("bet", "coup", "expected"),
    [
        ("player_pair", "0? 0? / 0? 9?", 100),
        ("banker_pair", "0? 0? / 0? 9?", 0),
        ("either_pair", "0? 0? / 4? 4?", 600),
        ("banker_pair", "2? 3? / 4? 4?", 1200),
        ("perfect_pair", "2? 3? / 4? 4?", 100),
        ("perfect_pair", "2? 3? / 4? 5?", 0),
        ("perfect_pair", "0H 0S / 4? 5?", 0),
        ("banker", "0? 0? / 0? 9?", 195),
    ],
)
def test_a_bet_that_partly_known_cards_cannot_decide_is_returned(bet, coup, expected):
    assert back(bet, coup) == expected


def test_an_undecided_tier_pays_what_is_surely_won():
    assert back("perfect_pair", "2H 2H / 4? 4?", both_hands="250") == 2600


@pytest.mark.parametrize(
    ("stake", "down", "nearest", "up"),
    [
        (0, 0, 0, 0),
        (1, 1, 2, 2),
        (20, 39, 39, 39),
        (110, 214, 215, 215),
        (130, 253, 254, 254),
        (111, 216, 216, 217),
        (10**20 + 11, 195 * 10**18 + 21, 195 * 10**18 + 21, 195 * 10**18 + 22),
    ],
)
def test_rounding(stake, down, nearest, up):
    paid = [back("banker", ON_8, stake, rounding=way) for way in ("down", "nearest", "up")]
    assert paid == [down, nearest, up]
    assert {type(amount) for amount in paid} == {int}


def test_odds_that_a_float_cannot_hold_are_exact():
    assert back("banker", ON_8, 100, win="0.15") == 115
    assert back("banker", ON_8, 300, win="1/3", rounding="up") == 400


def test_the_stored_names_never_change():
    bonus = "natural_win natural_tie win_by_4 win_by_5 win_by_6 win_by_7 win_by_8 win_by_9"
    plain = "tie player_pair banker_pair either_pair dragon_7 panda_8 super_6 small big"
    assert {bet: " ".join(lines) for bet, lines in BETS.items()} == {
        "player": "win tie",
        "banker": "win_on_6 win_on_three_card_7 win tie",
        "perfect_pair": "both_hands win",
        "player_dragon_bonus": bonus,
        "banker_dragon_bonus": bonus,
        "lucky_6": "two_cards three_cards",
    } | dict.fromkeys(plain.split(), "win")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("9", "9"), (" 9:1 ", "9"), ("0.95 to 1", "0.95"), ("3:2", "3/2"), ("1 / 2", "1/2")],
)
def test_odds_are_read_as_people_write_them(typed, stored):
    assert pay_table("tie", "ez", {"win": typed}) == {"win": stored}


@pytest.mark.parametrize(
    "typed", ["", "-1", "1/0", "1e999999", "nan", "0,95", "95%", "٨", "100001", "9" * 100_000]
)
def test_bad_odds_are_refused_briefly(typed):
    with pytest.raises(ValueError, match="tie's line win cannot pay") as refusal:
        pay_table("tie", "ez", {"win": typed})
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("lucky_7", "ez", {}), "no bet 'lucky_7'.*lucky_6"),
        (("tie", "easy", {}), "no variant 'easy'.*ez"),
        (("lucky_6", "ez", {"win": "1"}), "no line 'win'; it has two_cards, three_cards"),
    ],
)
def test_unknown_names_are_refused_with_the_known_ones(arguments, words):
    with pytest.raises(ValueError, match=words):
        pay_table(*arguments)


@pytest.mark.parametrize(
    ("stakes", "expected"),
    [
        ({}, 0),
        ({"player": 1000}, 1000),
        ({"banker": 1001}, 951),
        ({"player": 1000, "banker": 1000}, 1000),
        ({"player": 3000, "banker": 1000}, 3000),
        ({"player": 1000, "banker": 1000, "tie": 100}, 1000),
        ({"player": 1000, "player_pair": 100}, 2100),
        ({"dragon_7": 100, "panda_8": 100}, 4000),
        ({"small": 100, "player_pair": 100, "banker": 100}, 1345),
    ],
)
def test_exposure(stakes, expected):
    assert exposure(stakes, USUAL) == expected


def test_exposure_counts_no_losing_stake_and_needs_every_pay_table():
    mean = {bet: pay_table(bet, "ez", {"win": "0.1"}) for bet in ("small", "big")}
    assert exposure({"small": 100, "big": 100}, mean) == 10
    assert exposure({}, {}) == 0
    with pytest.raises(ValueError, match="no pay table for tie"):
        exposure({"tie": 1}, mean)


def card(points, suit="S"):
    return "KA23456789"[points] + suit


@cache
def every_kind_of_coup():
    """One real coup for each way that totals, numbers of cards and pairs can fall together."""
    plays = {}
    for player, banker, fifth, sixth in product(range(10), repeat=4):
        hands = hands_of(
            lay_out(["QS", "QS", card(player), card(banker), card(fifth), card(sixth)])
        )
        play = (*map(total, hands), *map(len, hands))
        assert play_out(player, banker, fifth, sixth)[:4] == play
        plays[play, player % 2, banker % 2] = hands

    def with_pairs(hand):
        yield hand
        for points, suit in product(range(5), "SH"):
            if 2 * points == total(hand[:2]):
                yield (card(points), card(points, suit), *hand[2:])

    return [coup for hands in plays.values() for coup in product(*map(with_pairs, hands))]


@pytest.mark.parametrize("seed", range(3))
def test_exposure_is_the_dearest_settlement_of_any_coup(seed):
    chance = random.Random(seed)
    pays = {
        bet: pay_table(bet, "ez", {line: f"{chance.randrange(60)}/6" for line in BETS[bet]})
        if seed
        else USUAL[bet]
        for bet in BETS
    }
    unit = 300  # settles with no rounding
    gains = {
        tuple(max(0, returned(bet, unit, pays[bet], *coup, "down") - unit) for bet in BETS)
        for coup in every_kind_of_coup()
    }
    for _ in range(40):
        staked = [chance.choice([0, chance.randrange(10 ** chance.randrange(6))]) for _ in BETS]
        dearest = max(sum(a * b for a, b in zip(staked, gain, strict=True)) for gain in gains)
        expected = ceil(Fraction(dearest, unit))
        assert exposure(dict(zip(BETS, staked, strict=True)), pays) == expected
