from controller.devices.camera.settling import AGREEING_FRAMES, STILL_SECONDS, TRIES, Settling
from controller.game.felt import Box, Felt
from controller.game.tableau import SLOTS

CLEARED = Felt(())
COUP = {"player_1": "AS", "banker_1": "2H", "player_2": "3D", "banker_2": "4C"}


def up(slot, card=None, guesses=()):
    return Box(slot, "up", card, guesses)


def felt(**cards):
    return Felt(tuple(up(slot, cards[slot]) for slot in SLOTS if slot in cards))


def show(settling, **holds):
    """Disturb these boxes and let them settle. Each holds a card, "empty" or "covered"."""
    news = []
    for slot in holds:
        settling.disturb(slot, 0)
    for _ in range(AGREEING_FRAMES):
        for slot, held in holds.items():
            settling.look(slot, held if held in ("empty", "covered") else up(slot, held), 1)
        news += settling.news()
    return news


def table(**cards):
    settling = Settling(CLEARED)
    assert show(settling, **dict.fromkeys(SLOTS, "empty") | cards) == [felt(**cards)]
    return settling


def looks(settling, slot, seen):
    settling.disturb(slot, 0)
    news = []
    for look in seen:
        settling.look(slot, look, 1)
        news.append(settling.news())
    return news


def test_a_box_is_looked_at_only_once_it_is_still():
    settling = table()
    settling.disturb("banker_1", 5)
    assert settling.due(5 + STILL_SECONDS / 2) == []
    assert settling.due(5 + STILL_SECONDS) == ["banker_1"]


def test_a_card_needs_three_frames_that_agree():
    assert looks(table(), "player_1", [up("player_1", "AS")] * 3) == [[], [], [felt(player_1="AS")]]


def test_a_reader_that_changes_its_mind_is_never_believed():
    seen = [up("player_1", card) for card in ["5C", *["5S"] * 20]]
    news = [one for each in looks(table(), "player_1", seen) for one in each]
    assert news == [Felt((up("player_1", None, ("5S", "5C")),))]


def test_an_unsure_card_is_reported_once_and_again_when_it_is_read():
    seen = [up("player_1", None, ("5S", "5C"))] * TRIES + [up("player_1", None, ("5C",))] * TRIES
    news = looks(table(), "player_1", seen + [up("player_1", "5S")] * 3)
    assert [one for each in news for one in each] == [Felt((seen[0],)), felt(player_1="5S")]


def test_a_box_under_a_hand_keeps_its_card():
    settling = table(player_1="AS")
    assert show(settling, player_1="covered") == []
    assert show(settling, banker_1="AS") == [felt(player_1="AS", banker_1="AS")]


def test_nothing_is_said_after_blindness_until_every_box_is_seen():
    settling = table()
    settling.blind(0)
    assert show(settling, **dict.fromkeys(SLOTS, "empty") | {"banker_3": "covered"}) == []
    assert show(settling, banker_3="empty") == [CLEARED]


def test_a_clearing_is_noticed_though_an_arm_never_left_the_felt():
    settling = table(**COUP)
    show(settling, player_1="empty", player_2="empty", banker_1="covered", banker_2="covered")
    assert show(settling, player_1="AS") == []
    assert show(settling, banker_1="empty", banker_2="empty") == [CLEARED, felt(player_1="AS")]


def test_a_clearing_is_noticed_though_the_first_box_was_never_seen_empty():
    settling = table(**COUP)
    assert show(settling, **dict.fromkeys(COUP, "covered") | {"player_1": "9H"}) == []
    rest = dict.fromkeys(SLOTS[1:], "empty")
    assert show(settling, **rest) == [CLEARED, felt(player_1="9H")]


def test_a_clearing_is_noticed_across_a_restart():
    settling = Settling(felt(**COUP))
    now = {"player_1": "KS", "banker_1": "QS"}
    assert show(settling, **dict.fromkeys(SLOTS, "empty") | now) == [CLEARED, felt(**now)]


def test_lifting_one_hand_is_no_clearing():
    settling = table(**COUP)
    show(settling, player_1="empty", player_2="empty", banker_1="covered", banker_2="covered")
    assert show(settling, player_1="AS", player_2="3D") == []
    assert show(settling, banker_1="2H") == [felt(**COUP)]


def test_putting_a_misdeal_right_is_no_clearing():
    swapped = {"player_1": "2H", "banker_1": "AS", "player_2": "4C", "banker_2": "3D"}
    assert show(table(**COUP), **swapped) == [felt(**swapped)]
    assert show(table(banker_1="AS"), banker_1="empty", player_1="AS") == [felt(player_1="AS")]
