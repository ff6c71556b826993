"""A shoe that places the cards and gives its own verdict."""

import pytest

from controller.table.inputs import LinkChanged
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, SIX_CARDS, TIE, shoe_messages
from tests.support.table import Table

either_mode = pytest.mark.parametrize("withheld", [False, True])


def draws(cards, slots=("player_1", "banker_1", "player_2", "banker_2", "player_3", "banker_3")):
    return [m.Drawn(slot, card) for slot, card in zip(slots, cards.split(), strict=False)]


def with_gap(messages, start, count):
    lost = [m.Lost(count % 9)] if count % 9 else []
    return [*messages[:start], *lost, *messages[start + count :]]


@either_mode
def test_a_coup_is_final_on_the_verdict(withheld):
    table = Table()
    *cards, verdict = shoe_messages(SIX_CARDS, withheld)
    table.scan(*cards)
    assert table.results == []
    table.scan(verdict)
    assert table.results == ["AS 3D 6H / 2H 3C 4S"]
    assert len(table.events("card")) == 6
    assert table.reasons() == []
    assert (table.phase, table.view["coup"]) == ("betting", 2)


def test_the_dealer_is_prompted_at_each_step():
    table = Table(result_ms=3000)
    prompts = []
    for message in shoe_messages("6S 2D KH 3C 2H"):
        table.scan(message)
        prompts.append(table.prompt)
    assert prompts == [
        "Card to Banker | Banker's first card",
        "Card to Player | Player's second card",
        "Card to Banker | Banker's second card",
        "Card to Banker | Player stands on 6; Banker draws on 5",
        "No more cards | Waiting for the result to be checked",
        "Banker wins, 7 over 6",
    ]
    table.wait(3)
    table.scan(*draws(NATURAL))
    assert table.prompt.startswith("Natural 9: no more cards")


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ([*draws(NATURAL + " 5H"), m.Verdict("banker")], "overdraw"),
        ([*draws("6S 2D KH 3C 2H"), m.Verdict("player")], "wrong-hand"),
        ([*draws("2S 7D 3H KC"), m.Verdict("banker")], "missing-card"),
        ([*draws("2S 7D"), m.Verdict("banker")], "missing-card"),
        ([*draws(NATURAL), m.Verdict("banker")], "verdict-mismatch"),
        ([*draws(NATURAL), m.Verdict("player", banker_pair=True)], "verdict-mismatch"),
        ([*draws(BANKER_WINS), m.Verdict("banker", on_six=True)], "verdict-mismatch"),
        ([*draws(NATURAL), m.Shown("player_1", "9H"), m.Verdict("player")], "scanner-conflict"),
        ([*draws(NATURAL), m.StandingBy()], "no-verdict"),
    ],
)
def test_a_faulty_coup_is_held_until_the_next_voids_it(messages, reason):
    table = Table()
    table.bet(player=100)
    table.scan(*messages)
    assert (table.phase, table.reasons()[0], table.results) == ("held", reason, [])
    assert table.prompt.startswith("Stop")
    table.deal(TIE)
    assert table.reasons("void") == ["unfinished-coup"]
    assert table.returns == [{"player": 100}]
    assert table.results == ["4D 3S / 5S 2C"]
    assert [event["coup"] for event in table.events("betting-opened")] == [1, 3]
    assert [flag.coup for flag in table.state.flags] == [1]


def test_third_cards_out_of_turn_are_held_though_the_hands_are_legal():
    table = Table()
    *first, player_3, banker_3, verdict = shoe_messages(SIX_CARDS)
    table.scan(*first, banker_3, player_3, verdict)
    assert (table.phase, table.results) == ("held", [])
    table.act("rebuild")
    table.act("confirm")
    assert table.results == ["AS 3D 4S / 2H 3C 6H"]


def test_only_a_supervisor_overrules_the_shoe():
    table = Table()
    table.scan(*draws(NATURAL), m.Verdict("tie"))
    assert table.attempt("confirm", supervisor=False) == "supervisor"
    table.act("confirm")
    assert table.results == ["9S KH / 2D 3C"]


def test_nobody_can_confirm_a_coup_that_breaks_the_tableau():
    table = Table()
    table.scan(*draws(NATURAL + " 5H"), m.Verdict("player"))
    assert table.attempt("confirm") == "not-offered"
    table.act("discard-extra")
    table.act("confirm")
    assert table.results == ["9S KH / 2D 3C"]
    assert table.state.shoe.discarded == 1


@pytest.mark.parametrize("lost", range(6))
def test_a_lost_draw_is_made_good_by_the_burst_of_values(lost):
    table = Table()
    table.scan(*with_gap(shoe_messages(SIX_CARDS, withheld=True), lost, 1))
    assert table.results == ["AS 3D 6H / 2H 3C 4S"]


@pytest.mark.parametrize(
    ("withheld", "lost"), [(True, 7), (True, 11), (False, 1), (False, 4), (False, 5)]
)
def test_a_lost_value_is_asked_for_and_never_guessed(withheld, lost):
    table = Table()
    table.scan(*with_gap(shoe_messages(SIX_CARDS, withheld), lost, 1))
    assert (table.results, table.prompt[:6]) == ([], "Key in")
    table.act("key-card", card=SIX_CARDS.split()[lost % 6])
    table.act("confirm")
    assert table.results == ["AS 3D 6H / 2H 3C 4S"]


@either_mode
@pytest.mark.long
def test_no_visible_gap_splices_two_coups(withheld):
    coups = [NATURAL, "8S 4D KD 3H", SIX_CARDS, "9H 2C QH 4C"]
    messages = [message for cards in coups for message in shoe_messages(cards, withheld)]
    true = Table()
    true.scan(*messages)
    for start in range(len(messages)):
        for count in range(1, len(messages) - start):
            if count % 9:
                table = Table()
                table.scan(*with_gap(messages, start, count))
                assert set(table.results) <= set(true.results), (start, count)


def test_values_that_break_off_for_long_are_doubted_though_the_sequence_runs_on():
    table = Table()
    table.scan(*shoe_messages(NATURAL, withheld=True)[:5])
    table.wait(30)
    table.scan(*shoe_messages("8S 4D KD 3H", withheld=True)[5:])
    assert (table.results, table.phase) == ([], "held")


def test_a_missed_first_card_returns_the_slips():
    table = Table()
    table.bet(player=100)
    table.scan(*with_gap(shoe_messages(NATURAL, withheld=True), 0, 1))
    assert (table.results, table.returns) == (["9S KH / 2D 3C"], [{"player": 100}])


def test_an_overdraw_cleared_on_the_shoe_leaves_the_coup_standing():
    table = Table()
    *cards, verdict = shoe_messages(NATURAL)
    table.scan(*cards, m.Erred(2), m.ExtraDrawn("7D"))
    assert table.prompt == "Clear the shoe's error | Overdraw: one card too many"
    table.scan(m.ExtraDiscarded("7D"), m.Cleared(2), verdict)
    assert (table.reasons(), len(table.results), table.phase) == (["overdraw"], 1, "betting")
    assert "7D" not in str(table.events())


@pytest.mark.parametrize(("value", "answer"), [(None, "accepted"), ("4D", "closed")])
def test_a_kept_card_opens_the_next_coup_without_bets_if_seen(value, answer):
    table = Table(betting_ms=15_000)
    table.wait(15)
    *cards, verdict = shoe_messages(NATURAL)
    table.scan(*cards, m.Erred(2), m.ExtraDrawn(value), m.Cleared(2), verdict)
    assert table.bet(tie=100) == answer
    table.scan(m.ExtraKept("player_1", "4D"), *shoe_messages(TIE)[1:])
    assert table.results[1] == "4D 3S / 5S 2C"
    assert (table.reasons(), table.state.shoe.used) == (["overdraw"], 8)


def test_a_restart_of_the_shoe_voids_only_a_coup_in_play():
    table = Table()
    table.scan(m.Started(), *draws("AS 2S"), m.Started(), m.Started())
    assert table.reasons("void") == ["scanner-restarted"]
    assert (table.phase, table.view["shoe"], table.view["coup"]) == ("betting", 1, 2)


@pytest.mark.parametrize(("blind_ms", "results"), [(10_000, 1), (10_001, 0), (None, 0)])
def test_after_a_long_blindness_the_dealer_confirms(blind_ms, results):
    table = Table()
    messages = shoe_messages(NATURAL, withheld=True)
    table.scan(*messages[:3])
    table.boot(blind_ms)
    table.scan(*messages[3:])
    assert len(table.results) == results
    if not results:
        table.act("confirm")
    assert table.results == ["9S KH / 2D 3C"]


def test_going_blind_closes_betting_and_slips_stand():
    table = Table()
    table.bet(player=100)
    table.give(LinkChanged(up=False))
    table.wait(2)
    table.give(LinkChanged(up=True))
    assert table.bet(player=200) == "closed"
    table.deal(NATURAL)
    assert (table.returns, table.phase) == ([{"player": 200}], "idle")
    table.wait(1)
    assert table.phase == "betting"


@either_mode
def test_a_voided_coup_stays_void_while_the_shoe_deals_it_out(withheld):
    table = Table()
    messages = shoe_messages(NATURAL, withheld)
    table.scan(*messages[:2])
    table.act("void")
    assert table.prompt.startswith("Reset the shoe")
    table.scan(*messages[2:])
    assert (table.results, table.phase, table.view["coup"]) == ([], "betting", 2)


def test_a_late_verdict_against_a_confirmed_result_calls_a_supervisor():
    table = Table()
    table.scan(*draws(NATURAL))
    table.act("confirm")
    table.scan(m.Verdict("banker"))
    assert [flag.reason for flag in table.state.flags] == ["result-disputed"]


def test_hidden_cards_are_turned_by_the_verdict_player_first():
    table = Table(reveal="hands")
    *cards, verdict = shoe_messages(NATURAL)
    table.scan(*cards)
    assert (table.view["player"], table.prompt) == ([None, None], "Turn Player's cards")
    table.scan(verdict)
    assert [event["card"] for event in table.events("card-turned")] == ["9S", "KH", "2D", "3C"]


def test_one_unread_card_is_not_taken_for_lost_frames():
    table = Table()
    first, _, *rest = shoe_messages(NATURAL)
    table.scan(first, m.Drawn("banker_1", None), m.Erred(1), m.Cleared(1), *rest)
    table.key("2D")
    table.act("confirm")
    assert table.results == ["9S KH / 2D 3C"]
    assert "lost-frames" not in table.reasons()
