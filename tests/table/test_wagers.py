"""The betting window, slips and corrections."""

from dataclasses import replace

import pytest

from controller.game.bets import pay_table
from controller.table.inputs import (
    Bet,
    Correct,
    DiskChanged,
    Past,
    Reconfigured,
    Stalled,
    StudioChanged,
)
from controller.table.wagers import standing_slips
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.table import PAYS, Table


@pytest.mark.parametrize(
    ("bets", "answer"),
    [
        ({"player": 100, "tie": 1000}, "accepted"),
        ({"player": 99}, "limit"),
        ({"tie": 1001}, "limit"),
        ({"player": 100, "banker": 100}, "both-sides"),
        ({"dragon_7": 100}, "unknown-bet"),
    ],
)
def test_a_refusal_leaves_the_earlier_slip_standing(bets, answer):
    table = Table()
    table.bet(banker=500)
    assert table.bet(**bets) == answer
    table.deal(TIE)
    assert table.returns == [
        {"player": 100, "tie": 9000} if answer == "accepted" else {"banker": 500}
    ]


def test_a_slip_is_late_by_its_own_time_though_no_tick_has_come():
    table = Table(betting_ms=15_000)
    table.ms += 14_999
    assert table.bet(player=100) == "accepted"
    table.ms += 1
    assert table.bet() == "closed"


@pytest.mark.parametrize(("rule", "returned"), [("stand", 200), ("return", 100)])
def test_an_early_card_closes_betting_first(rule, returned):
    table = Table(betting_ms=15_000, early_card=rule)
    table.bet(player=100)
    table.deal(NATURAL)
    kinds = [event["type"] for event in table.events()]
    assert kinds[2:5] == ["betting-closed", "irregularity", "card"]
    assert table.returns == [{"player": returned}]


def test_a_slip_for_another_coup_is_refused():
    table = Table()
    assert table.give(Bet("a", "x", 1, 2, 1, {"player": 100}))[0].fact.reason == "closed"


@pytest.mark.parametrize("interruption", [Stalled(), DiskChanged(ok=False)])
def test_a_daemon_in_trouble_takes_no_bets(interruption):
    table = Table()
    table.give(interruption)
    assert table.bet(player=100) == "closed"


def test_a_pause_closes_betting_and_resuming_opens_it():
    table = Table()
    table.act("pause")
    assert (table.bet(player=100), table.prompt) == ("closed", "Table paused")
    table.act("resume")
    assert table.bet(player=100) == "accepted"


def test_limits_on_a_terminal():
    table = Table(seats=2, terminal_most=1000)
    assert [table.bet(seat=seat, player=400) for seat in (1, 2, 3)] == ["accepted"] * 2 + ["limit"]
    assert table.bet(seat=2, player=601) == "limit"
    assert table.bet(seat=2, player=600) == "accepted"
    assert table.bet(terminal="b", player=1000) == "accepted"


def test_a_hedge_that_is_later_cancelled_cannot_beat_the_exposure_limit():
    table = Table(exposure_most=1000)
    assert table.bet(terminal="hedge", banker=1000) == "accepted"
    assert table.bet(player=1001) == "limit"
    assert table.bet(player=1000) == "accepted"
    assert table.bet(terminal="hedge") == "accepted"
    assert table.bet(terminal="b", tie=125) == "accepted"
    assert table.bet(terminal="c", tie=100) == "limit"


def test_a_slip_keeps_the_pay_table_that_it_was_accepted_under():
    table = Table()
    table.bet(banker=1000)
    table.rules = replace(table.rules, pays=PAYS | {"banker": pay_table("banker", "ez", {})})
    table.boot(blind_ms=500)
    table.deal(BANKER_WINS)
    assert table.returns == [{"banker": 1950}]


def test_a_correction_settles_again_and_mends_the_scoreboard():
    table = Table()
    table.bet(player=100)
    slips = tuple(standing_slips(table.state))
    table.deal(NATURAL)
    seq = table.events("result")[0]["seq"]
    table.give(Correct(1, 1, "misread", ("2S", "3H", "AD"), ("7D", "KC"), past=Past(seq, 0, slips)))
    assert [outcome["winner"] for outcome in table.view["outcomes"]] == ["banker"]
    table.give(Correct(1, 1, "misdeal", past=Past(seq, 1, slips)))
    assert table.view["outcomes"] == []
    assert table.returns == [{"player": 200}, {"player": 0}, {"player": 100}]
    corrections = table.events("correction")
    assert [(c["corrects"], c["revision"], c["coup"]) for c in corrections] == [
        (seq, 1, 1),
        (seq, 2, 1),
    ]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"player": ("2S", "3H"), "banker": ("7D", "KC")}, "invalid"),
        ({"why": " "}, "invalid"),
        ({"past": None}, "invalid"),
        ({"supervisor": False}, "supervisor"),
        ({"revision": 2}, "stale"),
    ],
)
def test_an_unsound_correction_is_declined(change, reason):
    table = Table()
    table.deal(NATURAL)
    entries = table.give(replace(Correct(1, 1, "why", past=Past(8)), **change))
    assert [entry.fact.reason for entry in entries] == [reason]


def test_a_correction_that_changes_nothing_is_declined():
    table, hands = Table(), (("9S", "KH"), ("2D", "3C"))
    table.deal(NATURAL)
    entries = table.give(Correct(1, 1, "why", *hands, past=Past(8, hands=hands)))
    assert [entry.fact.reason for entry in entries] == ["invalid"]


@pytest.mark.parametrize("in_the_pause", [False, True])
def test_new_limits_apply_from_the_next_coup(in_the_pause):
    table = Table(result_ms=1000)
    change = Reconfigured(replace(table.rules, limits={"player": (500, 900)}))
    if not in_the_pause:
        table.give(change)
    assert table.bet(player=100) == "accepted"
    table.deal(NATURAL)
    if in_the_pause:
        table.give(change)
    table.wait(1)
    assert (table.bet(player=100), table.bet(player=500)) == ("limit", "accepted")


def test_a_side_bet_closes_after_its_last_coup():
    table = Table(last_coups={"tie": 1})
    assert table.bet(tie=100) == "accepted"
    table.deal(NATURAL)
    assert (table.bet(tie=100), table.bet(player=100)) == ("closed", "accepted")


def test_no_bets_are_taken_while_the_studios_database_is_away():
    table = Table()
    table.give(StudioChanged(ok=False))
    table.deal(NATURAL)
    assert (len(table.results), table.bet(player=100)) == (1, "closed")
    assert table.prompt.endswith("database cannot be reached")
    table.give(StudioChanged(ok=True))
    assert table.bet(player=100) == "accepted"
