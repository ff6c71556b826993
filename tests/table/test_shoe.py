"""A shoe's life."""

import pytest

from controller.game.cards import DECK
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, TIE, shoe_messages
from tests.support.table import Table


@pytest.mark.parametrize(
    ("rules", "burnt"),
    [
        ({"burn": "first-card"}, "2H 5C 6C"),
        ({"burn": "first-card"}, "QH" + " 5C 6C 7C 8C TC" * 2),
        ({"burn": "fixed", "burn_cards": 2}, "5C 6C"),
    ],
)
def test_a_plain_reader_burns_before_betting_opens(rules, burnt):
    table = Table(scanner="reader", **rules)
    for card in burnt.split():
        assert (table.phase, table.bet(player=100)) == ("burning", "closed")
        table.read(card)
        assert card not in str(table.events()) + str(table.view)
    assert table.phase == "betting"
    table.read(NATURAL)
    assert table.results == ["9S KH / 2D 3C"]


def test_a_shoes_own_burn_begins_a_new_shoe_unless_none_was_dealt():
    table = Table(burn="first-card")
    burn = [m.BurnSet("2C"), m.Burnt("JD", 1), m.Burnt("2C", 0)]
    table.scan(*burn)
    assert (table.view["shoe"], table.view["coup"], table.phase) == (1, 1, "betting")
    table.deal(NATURAL)
    table.bet(player=100)
    table.scan(burn[0])
    assert (table.view["shoe"], table.phase, table.view["outcomes"]) == (2, "burning", [])
    assert (table.reasons("void"), table.returns) == (["shoe-changed"], [{"player": 100}])
    ended = table.events("shoe-ended")[0]
    assert [ended[key] for key in ("dealt", "burnt", "left", "whole")] == [4, 3, 409, True]


def test_a_restart_after_the_cut_card_begins_a_new_shoe():
    table = Table()
    table.deal(NATURAL)
    table.scan(m.Started())
    assert table.view["shoe"] == 1
    table.scan(m.CutCard(), m.Started())
    assert table.view["shoe"] == 2


def test_a_pre_game_coup_takes_no_bets():
    table = Table(pre_game=True)
    assert table.bet(player=100) == "closed"
    assert table.attempt("open-betting") == "not-offered"
    table.deal(NATURAL)
    assert (len(table.results), table.bet(player=100)) == (1, "accepted")


@pytest.mark.parametrize(
    ("rule", "cards_out", "coups"),
    [("one-more", 2, 3), ("one-more", 0, 2), ("stop", 2, 2), ("stop", 0, 1)],
)
def test_the_cut_card_sets_the_last_coup(rule, cards_out, coups):
    table = Table(scanner="reader", cut_card=rule)
    cards = f"{NATURAL} {TIE} {NATURAL} {TIE}".split()
    table.read(" ".join(cards[: 4 + cards_out]))
    table.scan(m.CutCard())
    table.read(" ".join(cards[4 + cards_out :]))
    assert len(table.results) == table.events("shoe-ended")[0]["coups"] == coups
    assert table.prompt.startswith("Change the shoe")
    table.act("new-shoe")
    assert (table.view["shoe"], table.view["coup"], table.phase) == (2, 1, "betting")


def test_a_shoe_that_deals_past_our_last_coup_still_gets_results_but_no_bets():
    table = Table()
    table.scan(m.CutCard(), *shoe_messages(NATURAL))
    assert table.bet(player=100) == "closed"
    table.deal(TIE)
    assert (len(table.results), table.reasons()) == (2, ["after-last-coup"])


@pytest.mark.parametrize("scanner", ["shoe", "reader"])
def test_an_impossible_card_holds_its_coup_and_stops_betting(scanner):
    table = Table(scanner=scanner, decks=2)
    for _ in range(3):
        table.deal(NATURAL)
    assert (len(table.results), table.reasons(), table.phase) == (2, ["impossible-card"], "held")
    table.act("void")
    table.deal(NATURAL)
    assert (len(table.results), table.bet(player=100)) == (3, "closed")
    assert table.attempt("clear-shoe", supervisor=False) == "supervisor"
    table.act("clear-shoe")
    assert table.bet(player=100) == "accepted"


def test_burnt_cards_count_too():
    table = Table(scanner="reader", decks=1, burn="fixed", burn_cards=1)
    table.read("9S 9S")
    assert table.reasons() == ["impossible-card"]


def test_a_shoe_that_runs_out_voids_and_reconciles():
    table = Table(scanner="reader", decks=1, burn="fixed", burn_cards=48)
    last = ["AS", "2S", "AH", "2H"]
    table.read(" ".join([card for card in DECK if card not in last] + last))
    assert (table.reasons(), table.prompt[:18]) == (["too-few-cards"], "Stop: out of cards")
    table.act("void")
    assert table.events("shoe-ended")[0]["left"] == 0
