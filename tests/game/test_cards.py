import pytest

from controller.game.cards import DECK, burn_count, is_natural, is_pair, points, total

RANKS = "A23456789TJQK0"


def test_a_deck_is_every_rank_in_every_suit():
    assert sorted(DECK) == sorted(rank + suit for rank in "A23456789TJQK" for suit in "CDHS")


@pytest.mark.parametrize("suit", "SHDC?")
def test_points_and_burn_count_of_every_rank(suit):
    cards = [rank + suit for rank in RANKS]
    assert [points(card) for card in cards] == [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0]
    assert [burn_count(card) for card in cards] == [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 10]


@pytest.mark.parametrize(
    ("hand", "expected"), [("", 0), ("KS QH", 0), ("5S 5H", 0), ("7S 8H", 5), ("9S 9H 9D", 7)]
)
def test_a_total_is_the_last_digit_of_the_sum(hand, expected):
    assert total(hand.split()) == expected


@pytest.mark.parametrize(
    ("hand", "expected"),
    [("KS 8H", True), ("9S 9H", True), ("4S 5H", True), ("3S 4H", False), ("2S 3H 4D", False)],
)
def test_a_natural_is_8_or_9_on_two_cards(hand, expected):
    assert is_natural(hand.split()) is expected


@pytest.mark.parametrize(
    ("hand", "expected"),
    [
        ("KS KH", True),
        ("7? 7?", True),
        ("2S 2H 5D", True),
        ("TS KS", False),
        ("2S 3H 2D", False),
        ("0? 5?", False),
        ("0? 0?", None),
        ("KS 0?", None),
    ],
)
def test_a_pair_is_two_first_cards_of_one_rank(hand, expected):
    assert is_pair(hand.split()) is expected
