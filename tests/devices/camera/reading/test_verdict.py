import numpy as np
import pytest

from controller.devices.camera.reading.networks import Look
from controller.devices.camera.reading.verdict import corner_chances, sure_card, with_pips
from controller.game.cards import DECK, RANKS


def corners(*each):
    return np.array([[chances.get(card, 0) for card in DECK] for chances in each])


@pytest.mark.parametrize(
    ("seen", "card"),
    [
        (corners({"6S": 0.999}), "6S"),
        (corners({"6S": 0.9}), None),
        (corners({"6S": 0.97}), None),
        (corners({"6S": 0.9}, {"6S": 0.8}), "6S"),
        (corners({"6S": 0.8}, {"6S": 0.8}), None),
        (corners({"6S": 0.97, "6C": 0.03}, {"6S": 0.97, "6C": 0.03}), None),
        (corners({"6S": 0.999}, {}), "6S"),
        (corners({"6S": 0.999}, {"6C": 0.8}), None),
        (corners({"6S": 0.6, "6C": 0.4}, {"6S": 0.6, "6C": 0.4}), None),
        (corners({}), None),
    ],
)
def test_what_is_sure(seen, card):
    assert sure_card(seen) == card


@pytest.mark.parametrize(
    ("seen", "pips", "card"),
    [
        ({"AS": 0.7, "AC": 0.3}, "S", "AS"),
        ({"AS": 0.03, "AC": 0.97}, "C", "AC"),
        ({"AS": 0.03, "AC": 0.97}, "S", None),
        ({"AS": 0.7, "4S": 0.3}, "S", None),
        ({"AS": 0.7, "AH": 0.3}, "S", None),
    ],
)
def test_the_large_pips_settle_only_a_doubt_between_the_black_suits(seen, pips, card):
    assert sure_card(with_pips(corners(seen, seen), pips)) == card


def read_with(likeness, chance=0.9):
    """A corner that the classifier takes for the three of spades, or else the eight."""
    ranks = np.zeros(15)
    ranks[[RANKS.index("3"), RANKS.index("8")]] = chance, 1 - chance
    look = Look(ranks, np.eye(4)[0], np.zeros(6), np.ones(2), 1)
    templates = np.array([likeness.get(rank, np.nan) for rank in RANKS]), np.full(4, np.nan)
    return corner_chances([look], templates)


def test_templates_settle_a_doubt_between_two_enrolled_ranks():
    assert sure_card(read_with({})[None]) is None
    assert sure_card(read_with({"3": 0.96, "8": 0.85})[None]) == "3S"


def test_templates_that_disagree_raise_a_doubt_and_no_more():
    for chance in (0.55, 0.98):
        assert sure_card(read_with({"3": 0.8, "8": 0.97}, chance)[None]) is None


@pytest.mark.parametrize("likeness", [{"8": 0.97}, {"3": 0.5, "8": 0.7}])
def test_a_gap_in_the_deck_or_another_deck_changes_nothing(likeness):
    assert read_with(likeness) == pytest.approx(read_with({}))
