"""A dealer who does just what the screen says reaches the true result."""

import pytest

from controller.game.tableau import lay_out
from controller.table.inputs import LinkChanged, Stalled
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, SIX_CARDS, TIE, shoe_messages
from tests.support.table import Table


def follow(table, cards):
    """Keys the felt's card into whatever place the picker has, or presses the gold button."""
    felt, results = lay_out(cards.split()), len(table.results)
    for _ in range(10):
        console = table.console
        if len(table.results) > results:
            return
        if console["main_action"]:
            table.act(console["main_action"], supervisor=False)
        else:
            picker = console["picker"]
            assert picker["open"], table.prompt
            assert picker["slot"] == table.view["prompt"]["slot"]
            table.key(felt[picker["slot"]], supervisor=False)
    raise AssertionError(table.prompt)


@pytest.mark.parametrize("withheld", [False, True])
@pytest.mark.parametrize("heard", range(7))
@pytest.mark.parametrize("away", ["link", "daemon"])
def test_the_shoe_finishes_a_coup_during_a_short_outage(withheld, heard, away):
    table = Table()
    table.bet(banker=100)
    table.scan(*shoe_messages(SIX_CARDS, withheld)[:heard])
    table.unplug(4) if away == "link" else table.boot(4000)
    follow(table, SIX_CARDS)
    assert (table.results, table.returns) == (["AS 3D 6H / 2H 3C 4S"], [{"banker": 195}])


@pytest.mark.parametrize("trouble", [LinkChanged(up=False), m.Erred(1)])
def test_a_keyed_card_goes_to_the_place_that_is_marked(trouble):
    table, messages = Table(), shoe_messages("9H 9C KD 8S", withheld=True)
    table.scan(*messages[:3])
    table.give(trouble) if isinstance(trouble, LinkChanged) else table.scan(trouble, m.Cleared(1))
    assert table.view["prompt"]["slot"] == table.console["key_slot"] == "banker_2"
    table.key("8S")
    assert (table.view["player"], table.view["banker"]) == ([None, None], [None, "8S"])


def test_a_keyed_card_that_the_shoe_later_contradicts_is_a_dispute():
    table, messages = Table(), shoe_messages("9H 9C KD 8S", withheld=True)
    table.scan(*messages[:4])
    table.key("8S", slot="player_1")
    table.scan(*messages[4:])
    assert (table.results, table.reasons()) == ([], ["scanner-conflict"])
    assert "confirm" not in table.actions
    follow(table, "9H 9C KD 8S")
    assert table.results == ["9H KD / 9C 8S"]


@pytest.mark.parametrize("withheld", [False, True])
def test_a_missing_card_that_is_drawn_after_the_verdict_completes_the_coup(withheld):
    table = Table()
    table.scan(*shoe_messages(BANKER_WINS)[:4], m.Verdict("banker"))
    assert table.prompt.startswith("Stop: a card is missing")
    table.scan(m.Drawn("player_1", None if withheld else "AD"))
    follow(table, BANKER_WINS)
    assert (table.results, table.events("void")) == (["2S 3H AD / 7D KC"], [])
    assert table.prompt.startswith("Reset the shoe")
    table.scan(m.Drawn("banker_1", "5S"), m.Started())
    table.deal(TIE)
    assert table.results[1] == "4D 3S / 5S 2C"


def test_a_verdict_that_never_comes_is_not_waited_for_for_ever():
    table = Table()
    table.scan(*shoe_messages(NATURAL)[:-1])
    table.wait(11)
    follow(table, NATURAL)
    assert table.results == ["9S KH / 2D 3C"]


def test_a_new_keypad_table_asks_for_its_burn_and_forgives_a_slip_of_the_finger():
    table = Table(scanner="none", burn="first-card")
    assert table.prompt.startswith("Show the first card")
    table.key("KH")
    table.act("take-back")
    table.key("3H")
    assert (table.prompt[:11], table.console["main_action"]) == ("Burn 3 more", "end-burn")
    table.act("end-burn")
    table.key(NATURAL)
    table.act("new-shoe")
    assert (table.results, table.events("shoe-ended")[0]["burnt"]) == (["9S KH / 2D 3C"], 4)


def test_an_overdraw_that_waited_out_a_freeze_begins_no_coup_unchecked():
    table = Table(scanner="reader", result_ms=3000)
    table.read(NATURAL)
    table.ms += 3500
    table.give(Stalled(table.ms - 3500))
    assert table.bet(player=100) == "closed"
    table.read("7H")
    table.wait(2)
    table.read(TIE)
    assert (len(table.results), table.phase) == (1, "held")


def test_a_freeze_in_the_pause_costs_nothing_if_no_card_came():
    table = Table(scanner="reader", result_ms=3000)
    table.read(NATURAL)
    table.ms += 3500
    table.give(Stalled(table.ms - 3500))
    table.wait(1)
    assert table.bet(tie=100) == "accepted"
    table.read(TIE)
    assert table.returns == [{"tie": 900}]


def test_bytes_that_are_not_cards_close_betting_and_say_so():
    table = Table(scanner="reader")
    table.give(LinkChanged(up=False, why="undecodable"))
    assert table.bet(player=100) == "closed"
    assert table.prompt.startswith("No scanner | What it sends is not cards")
    table.give(LinkChanged(up=True))
    table.read(NATURAL)
    assert (table.results, table.phase) == ([], "held")
