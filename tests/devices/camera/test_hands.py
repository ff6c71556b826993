"""Places in a hand, from cards given as `name@x`, in card lengths from the left of the picture."""

import pytest

from controller.devices.camera.areas import Areas
from controller.devices.camera.hands import Hands, Seen, Sight
from controller.devices.camera.layout import Layout
from controller.game.felt import Box, Felt

SPOTS = {"player_3": 1, "player_1": 2, "player_2": 3, "banker_1": 5, "banker_2": 6, "banker_3": 7}
COUP = "AS@2 2H@5 3D@3 AC@6"


def box(slot):
    across, down = (50, 40) if slot.endswith("3") else (40, 50)
    x = 100 * SPOTS[slot]
    return [(x + a * across, 200 + b * down) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


LAYOUT = Layout(version=1, size=(800, 400), card_length=100, boxes={s: box(s) for s in SPOTS})


def card(word):
    """`#` is a back, `?` an unsure five, and a final `-` lays the card sideways."""
    name, x = word.removesuffix("-").split("@")
    centre, lengthwise = (100 * float(x), 200), (1, 0) if word.endswith("-") else (0, 1)
    if name == "#":
        return Seen("down", centre, lengthwise)
    if name == "?":
        return Seen("up", centre, lengthwise, None, ("5S", "5C"))
    return Seen("up", centre, lengthwise, name, (name,))


def show(hands, words, cover="bare"):
    felts = hands.see(Sight([card(word) for word in words.split()], (), lambda _: cover))
    marks = {"down": "#", "up": "?"}
    return [
        " ".join(f"{b.slot[0]}{b.slot[-1]}={b.card or marks[b.face]}" for b in felt.boxes)
        for felt in felts
    ]


def table(*sights):
    hands = Hands(Areas(LAYOUT), Felt(()))
    for words in sights:
        show(hands, words)
    return hands


def test_the_order_of_arrival_gives_the_place():
    hands = table("AS@3", "AS@3 2H@5", "AS@3 2H@5 3D@2.7")
    assert show(hands, "AS@3 2H@5 3D@2.7 AC@5.3 9S@2.4") == ["p1=AS b1=2H p2=3D b2=AC p3=9S"]


def test_two_equal_cards_have_a_place_each():
    assert show(table("8S@2"), "8S@2 8S@2.3") == ["p1=8S p2=8S"]


def test_a_pushed_hand_or_a_covered_one_is_no_news():
    hands = table(COUP)
    assert show(hands, "AS@2.6 3D@3.5 2H@5 AC@6") == []
    assert show(hands, "2H@5", cover="hidden") == []


def test_a_third_card_that_cannot_be_told_from_the_second_is_left_to_the_dealer():
    assert show(table("AS@2"), "AS@2 3D@2.3 9S@2.6") == ["p1=AS p2=? p3=?"]
    assert show(table("AS@2"), "AS@2 3D@2.3 9S@2.9-") == ["p1=AS p2=3D p3=9S"]


def test_a_squeezed_hand_comes_back_to_its_places():
    hands = table("#@2 #@5 #@3 #@6", "")
    assert show(hands, "3D@2 AS@3") == ["p1=3D p2=AS"]
    assert show(hands, "3D@2 AS@3 2H@5 AC@6") == ["p1=3D b1=2H p2=AS b2=AC"]


def test_an_unsure_card_is_reported_once_and_again_when_it_is_read():
    hands = table()
    assert [show(hands, word) for word in ("?@2", "?@2", "5S@2", "?@2")] == [
        ["p1=?"], [], ["p1=5S"], [],
    ]  # fmt: skip


def test_a_clearing_is_noticed_though_the_felt_was_never_seen_bare():
    assert show(table(COUP), "9H@2") == ["", "p1=9H"]


def test_a_clearing_is_noticed_across_a_restart():
    told = Felt((Box("player_1", "up", "AS"), Box("banker_1", "up", "2H")))
    assert show(Hands(Areas(LAYOUT), told), "KS@2 QS@5") == ["", "p1=KS b1=QS"]


def test_lifting_one_hand_is_no_clearing():
    hands = table(COUP, "2H@5 AC@6")
    assert show(hands, COUP) == ["p1=AS b1=2H p2=3D b2=AC"]


def test_a_misdealt_card_gives_up_its_place():
    assert show(table("AS@5"), "AS@2")[-1] == "p1=AS"


def test_a_third_card_gives_up_a_place_that_the_tableau_did_not_call_for():
    stands = "4S@2 2H@5 3D@3 AC@6"
    hands = table(stands, f"{stands} 9S@1-")
    assert show(hands, f"{stands} 9S@6.4") == ["p1=4S b1=2H p2=3D b2=AC b3=9S"]


def test_a_squeezed_third_card_may_come_back_by_way_of_the_other_hand():
    hands = table(COUP, f"{COUP} #@1-", COUP, f"{COUP} 9S@7-")
    assert show(hands, f"{COUP} 9S@1-") == ["p1=AS b1=2H p2=3D b2=AC p3=9S"]


@pytest.mark.parametrize("cover", ["bare", "hidden"])
def test_a_card_pushed_over_the_line_is_not_the_other_hands_third(cover):
    hands = table(COUP)
    assert show(hands, "AS@2 3D@3 2H@3.7 AC@6", cover) == []
    assert show(hands, "9S@1- AS@2 3D@3 2H@3.7 AC@6", cover) == ["p1=AS b1=2H p2=3D b2=AC p3=9S"]
    assert not hands.crowded


def test_nor_is_it_one_of_a_hand_that_is_away_for_a_squeeze():
    hands = table("#@2 #@5 #@3 #@6", "", "AS@2 3D@3")
    assert show(hands, "AS@2 3D@4.5") == []


def test_a_card_of_a_pushed_hand_stays_with_those_beside_it():
    assert show(table(COUP), "AS@2 3D@2.5 2H@3.9 AC@4.6") == []


def test_a_third_card_like_one_under_an_arm_waits_until_both_are_seen():
    hands = table(COUP)
    assert show(hands, "AS@2 3D@3 2H@3.3 AC@6", "hidden") == []
    assert show(hands, f"{COUP} 2H@3.3") == ["p1=AS b1=2H p2=3D b2=AC p3=2H"]


def test_a_third_card_that_may_have_come_from_the_other_hand_is_left_to_the_dealer():
    assert show(table(COUP), "2H@1- AS@2 3D@3 AC@6") == ["p1=AS p2=3D b2=AC p3=?"]


def test_a_fourth_card_in_a_hand_is_a_fault():
    hands = table(f"{COUP} 9S@1-")
    assert show(hands, f"{COUP} 9S@1- 4D@2.5") == []
    assert hands.crowded
