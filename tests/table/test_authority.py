"""What a dealer cannot do alone: overrule a device, or give stakes back."""

import pytest

from controller.game.bets import pay_table
from controller.game.tableau import lay_out
from controller.table.inputs import LinkChanged
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, shoe_messages
from tests.support.table import PAYS, Table

DEALER = {"supervisor": False}


def dealt(scanner, cards=NATURAL, **rules):
    """A whole coup that waits for its verdict, or for the dealer."""
    table = Table(scanner=scanner, confirm=True, **rules)
    table.bet(banker=100)
    if scanner == "shoe":
        table.scan(*shoe_messages(cards)[:-1])
    else:
        table.read(cards)
    return table


@pytest.mark.parametrize("scanner", ["shoe", "reader"])
def test_replacing_cards_before_the_verdict_needs_a_supervisor_who_is_told_why(scanner):
    table = dealt(scanner)
    table.act("replace-card", slot="player_1", card="5S", **DEALER)
    table.act("replace-card", slot="banker_1", card="6D", **DEALER)
    assert table.attempt("confirm", **DEALER) == "supervisor"
    assert (table.phase, table.returns) == ("held", [])
    assert table.prompt.endswith("against the scanner or the camera. Call a supervisor")
    assert table.console["supervisor_reasons"]["confirm"] == "doubt.overruled"
    table.act("confirm")
    assert table.results == ["5S KH / 6D 3C"]


def test_a_dealer_can_undo_a_replacement():
    table = dealt("shoe")
    for card in ("8S", "9S"):
        table.act("replace-card", slot="player_1", card=card, **DEALER)
    table.act("confirm", **DEALER)
    assert table.results == ["9S KH / 2D 3C"]


@pytest.mark.parametrize(("bet", "answer"), [("tie", None), ("perfect_pair", "supervisor")])
def test_a_suit_needs_a_supervisor_only_if_a_bet_rests_on_it(bet, answer):
    table = dealt("reader", pays=PAYS | {bet: pay_table(bet, "commission", {})})
    table.act("replace-card", slot="player_1", card="9C", **DEALER)
    assert table.attempt("confirm", **DEALER) == answer


@pytest.mark.parametrize("scanner", ["shoe", "reader"])
def test_taking_a_scanned_card_back_is_no_way_round(scanner):
    table = dealt(scanner)
    table.act("take-back", **DEALER)
    table.give(LinkChanged(up=False))
    table.key("7C", **DEALER)
    assert table.attempt("confirm", **DEALER) == "supervisor"


def test_making_a_card_look_extra_is_no_way_round():
    table = dealt("reader", BANKER_WINS)
    table.act("replace-card", slot="player_1", card="3S", **DEALER)
    table.act("discard-extra", **DEALER)
    table.act("replace-card", slot="player_1", card="2S", **DEALER)
    table.read("4H")
    assert table.attempt("confirm", **DEALER) == "supervisor"


@pytest.mark.parametrize(("bets", "answer"), [({}, None), ({"banker": 100}, "supervisor")])
def test_values_keyed_ahead_of_a_working_shoe_pay_nobody(bets, answer):
    table = Table()
    table.bet(**bets)
    table.scan(*shoe_messages(NATURAL, withheld=True)[:4])
    table.key("2S 9D 3H KC", **DEALER)
    assert table.attempt("confirm", **DEALER) == answer


def test_a_first_card_keyed_by_mistake_costs_the_slips_nothing():
    table = Table()
    table.bet(player=100)
    table.key("2H", **DEALER)
    table.act("take-back", **DEALER)
    table.deal(NATURAL)
    table.act("confirm", **DEALER)
    assert table.returns == [{"player": 200}]


@pytest.mark.parametrize("choice", ["9S", "8S"])
def test_siding_with_one_device_against_the_other_needs_a_supervisor(choice):
    table = dealt("reader", camera=True)
    table.see(**lay_out(NATURAL.split()) | {"player_1": "8S"})
    assert table.console["picker"] == {"action": "replace-card", "slot": "player_1", "open": True}
    table.act("replace-card", slot="player_1", card=choice, **DEALER)
    assert table.attempt("confirm", **DEALER) == "supervisor"


def test_the_cut_card_does_not_void_a_coup_whose_cards_were_taken_back():
    table = Table(scanner="none", cut_card="stop")
    table.bet(player=100)
    table.key("9S 2D KH", **DEALER)
    for name in ("take-back",) * 3 + ("cut-card",):
        table.act(name, **DEALER)
    assert (table.events("void"), table.view["last_coup"]) == ([], 1)


@pytest.mark.parametrize("name", ["cut-card", "new-shoe", "keep-extra"])
def test_nothing_else_gives_stakes_back_on_a_dealers_word(name):
    table = Table(scanner="reader", cut_card="stop", result_ms=1000)
    table.read(NATURAL + " 7H")
    table.wait(1)
    table.bet(player=100)
    assert (table.attempt(name, **DEALER), table.returns) == ("supervisor", [])
    table.act(name)
    assert table.returns == [{"player": 100}]


def test_a_wrong_hand_that_changes_the_winner_says_why_it_needs_a_supervisor():
    table = Table()
    *first, player_3, banker_3, _ = shoe_messages("AS 2H 3D AC 5H 2S")
    table.scan(*first, banker_3, player_3, m.Verdict("player"))
    assert table.console["main_action"] == "rebuild"
    table.act("rebuild", **DEALER)
    assert table.prompt.endswith("The shoe's own result differs. Call a supervisor")


def test_a_void_is_not_stale_if_only_the_link_changed():
    table = dealt("reader")
    version = table.console["version"]
    table.unplug(20)
    table.act("void", version=version)


def test_a_mistaken_cut_card_can_be_withdrawn():
    table = Table(scanner="reader")
    table.act("cut-card", **DEALER)
    table.act("withdraw-cut-card", **DEALER)
    table.read(NATURAL)
    assert (table.view["last_coup"], table.phase) == (None, "betting")
