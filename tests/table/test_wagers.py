"""The betting window, slips and corrections."""

from dataclasses import replace

import pytest

from controller.game.bets import pay_table
from controller.table.inputs import Bet, Correct, DiskChanged, Past, Stalled
from controller.table.wagers import standing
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
    slips = tuple(standing(table.state))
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
