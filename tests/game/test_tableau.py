"""Every cell of the tableau, against the rules written out afresh."""

from itertools import product

import pytest

from controller.game.tableau import (
    banker_draws,
    breach,
    hands_of,
    lay_out,
    next_slot,
    player_draws,
    winner_of,
)

# D draws and S stands. By Player's two-card total:
PLAYER = "DDDDDDSSSS"
# A row for each of Banker's two-card totals: when Player stood, then against a third card of 0-9.
BANKER = [
    ("D", "DDDDDDDDDD"),
    ("D", "DDDDDDDDDD"),
    ("D", "DDDDDDDDDD"),
    ("D", "DDDDDDDDSD"),
    ("D", "SSDDDDDDSS"),
    ("D", "SSSSDDDDSS"),
    ("S", "SSSSSSDDSS"),
    ("S", "SSSSSSSSSS"),
    ("S", "SSSSSSSSSS"),
    ("S", "SSSSSSSSSS"),
]
TOTALS = list(product(range(10), repeat=2))


def card(points):
    return "KA23456789"[points] + "S"


def hand(total, third=None):
    """Most of these sum past ten."""
    return ["7H", card((total + 3) % 10)] + ([] if third is None else [card(third)])


def player_must(player, banker):
    return banker < 8 and PLAYER[player] == "D"


def banker_must(player, banker, third):
    stood, drew = BANKER[banker]
    return player < 8 and (stood if third is None else drew[third]) == "D"


def test_every_legal_draw():
    for (player, banker), fifth in product(TOTALS, range(10)):
        third = fifth if player_must(player, banker) else None
        assert player_draws(player, banker) == (third is not None)
        assert banker_draws(player, banker, third) == banker_must(player, banker, third)

        (p1, p2), (b1, b2) = hand(player), hand(banker)
        expected = {"player_1": p1, "banker_1": b1, "player_2": p2, "banker_2": b2}
        rest = [card(fifth), "4D", "9C"]
        shoe = [*expected.values(), *rest]
        if third is not None:
            expected["player_3"] = rest.pop(0)
        if banker_must(player, banker, third):
            expected["banker_3"] = rest.pop(0)

        assert list(lay_out(shoe).items()) == list(expected.items())
        for dealt, slot in enumerate([*expected, None]):
            so_far = hands_of(lay_out(shoe[:dealt]))
            assert next_slot(*so_far) == slot
            assert breach(*so_far, final=False) is None
            found = breach(*so_far)
            assert (found and found.reason) == (slot and "missing-card")


def test_every_finished_coup_legal_or_not():
    cells = product(TOTALS, [None, *range(10)], [None, 4])
    for (player, banker), third, bankers_third in cells:
        player_has, banker_has = third is not None, bankers_third is not None
        if player_has and not player_must(player, banker):
            misplaced = banker_must(player, banker, None) and not banker_has
            expected = ("wrong-hand" if misplaced else "overdraw", "player_3")
        elif player_must(player, banker) and not player_has:
            expected = ("wrong-hand", "banker_3") if banker_has else ("missing-card", "player_3")
        elif banker_has != banker_must(player, banker, third):
            expected = ("overdraw" if banker_has else "missing-card", "banker_3")
        else:
            expected = None

        hands = hand(player, third), hand(banker, bankers_third)
        found = breach(*hands)
        assert (found and found[:2]) == expected, hands
        may_yet_come = expected and expected[0] == "missing-card"
        assert breach(*hands, final=False) == (None if may_yet_come else found), hands


@pytest.mark.parametrize(
    ("player", "banker", "rule"),
    [
        (hand(8), hand(3, 1), "no card is drawn after a natural 8"),
        (hand(6, 1), hand(7), "Player stands on 6"),
        (hand(5), hand(7), "Player draws on 5"),
        (hand(2, 8), hand(3, 1), "Banker stands on 3 against a third card worth 8"),
        (hand(7), hand(5), "Banker draws on 5 when Player stands"),
        (["2S"], hand(5), "each hand takes two cards"),
    ],
)
def test_a_breach_states_its_rule(player, banker, rule):
    assert breach(player, banker).rule == rule


def test_the_higher_total_wins():
    for low, high in ((low, high) for low, high in TOTALS if low < high):
        assert (winner_of(high, low), winner_of(low, high)) == ("player", "banker")
    assert {winner_of(total, total) for total in range(10)} == {"tie"}
