"""Plain readers and the keypad, for which the table places each card."""

import pytest

from controller.table.inputs import LinkChanged
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, SIX_CARDS, TIE
from tests.support.table import Table


def reader(**rules):
    return Table(scanner="reader", **rules)


def test_the_prompt_comes_before_each_draw():
    table = reader()
    table.read("AS 2H 3D 3C")
    assert table.prompt == "Card to Player | Player draws on 4"
    table.read("6H")
    assert table.prompt == "Card to Banker | Banker has 5, Player drew 6"
    table.read("4S")
    assert table.results == ["AS 3D 6H / 2H 3C 4S"]


def test_one_plain_witness_needs_the_dealers_confirmation_by_default():
    table = reader(confirm=None)
    table.read(BANKER_WINS + " 9C")
    assert table.prompt == "Confirm the result | Banker wins, 7 over 6"
    assert table.reasons() == ["overdraw"]
    table.act("confirm")
    assert table.results == ["2S 3H AD / 7D KC"]


def test_a_card_in_the_result_pause_is_an_overdraw():
    table = reader(result_ms=3000)
    table.read(NATURAL + " 7H")
    assert table.prompt.startswith("Discard the extra card")
    assert table.events("irregularity")[0]["coup"] == 1
    table.wait(3)
    table.read(TIE)
    assert table.results == ["9S KH / 2D 3C", "4D 3S / 5S 2C"]
    assert (table.events("void"), table.state.shoe.discarded) == ([], 1)


def test_a_coup_that_began_in_the_pause_cannot_give_a_shifted_result():
    table = reader(result_ms=3000)
    table.read(NATURAL + " 4D 5S")
    table.wait(3)
    table.read("3S 2C 5H 6H")
    assert (len(table.results), table.phase) == (1, "held")


@pytest.mark.parametrize(("reveal", "answer"), [("as-drawn", "closed"), ("hands", "accepted")])
def test_a_kept_card_opens_the_next_coup(reveal, answer):
    table = reader(result_ms=3000, reveal=reveal)

    def turn():
        while "turn" in table.actions:
            table.act("turn")

    table.read(NATURAL)
    turn()
    table.read("4D")
    table.act("keep-extra")
    table.wait(3)
    assert table.bet(tie=100) == answer
    assert "4D" not in str(table.events()) + str(table.view)
    table.read("5S 3S 2C")
    turn()
    assert table.results[1] == "4D 3S / 5S 2C"


def test_keeping_a_seen_card_returns_the_slips_already_placed():
    table = reader(result_ms=3000)
    table.read(NATURAL + " 4D")
    table.wait(3)
    table.bet(tie=100)
    table.act("keep-extra")
    assert (table.returns, table.bet(tie=100)) == ([{"tie": 100}], "closed")
    assert "open-betting" not in table.actions


def test_only_time_tells_a_double_read_from_two_equal_cards():
    table = reader(double_read_ms=300)
    table.read("9S")
    table.wait(0.05)
    table.read("9S")
    table.wait(0.8)
    for cards in ("9S", "KH", "3C 3C"):
        table.read(cards)
        table.wait(0.5)
    assert table.results == ["9S KH / 9S 3C"]
    assert (table.reasons(), table.phase) == (["double-read"] * 2, "betting")


def test_cards_wait_behind_an_unreadable_one():
    table = reader()
    table.scan(m.Read("AS"), m.Unreadable())
    table.read("3D 3C 6H 4S")
    assert table.prompt == "Key in Banker's first card | It could not be read"
    table.act("key-card", card="2H")
    table.act("confirm")
    assert table.results == ["AS 3D 6H / 2H 3C 4S"]


def test_an_unreadable_card_that_was_swiped_again_is_taken_back():
    table = reader()
    table.scan(m.Read("9S"), m.Unreadable())
    table.read("2D KH 3C")
    table.act("take-back")
    table.act("confirm")
    assert table.results == ["9S KH / 2D 3C"]


def test_replacing_a_misread_card_brings_back_the_card_thought_extra():
    table = reader(confirm=True)
    table.read("6S 7D 3H KC AD")
    table.act("replace-card", slot="player_1", card="2S")
    table.act("confirm")
    assert table.results == ["2S 3H AD / 7D KC"]
    assert table.state.shoe.seen.get("6S") is None


def test_a_third_card_goes_to_banker_once_player_is_found_to_stand():
    table = reader(confirm=True)
    table.read("2S 2D KH 3C 2H")
    table.act("replace-card", slot="player_1", card="6S")
    assert table.prompt.startswith("Stop: card to the wrong hand")
    table.act("rebuild")
    table.act("confirm")
    assert table.results == ["6S KH / 2D 3C 2H"]


@pytest.mark.parametrize("trouble", [m.Garbled(), m.Alarm("E3 Card Not Read")])
def test_a_message_that_may_hide_a_card_needs_a_person(trouble):
    table = reader()
    table.scan(trouble)
    table.read(NATURAL)
    assert (table.results, table.phase) == ([], "held")


def test_any_lost_link_in_mid_coup_needs_a_person():
    table = reader()
    table.read("9S 2D")
    table.give(LinkChanged(up=False))
    table.give(LinkChanged(up=True))
    table.act("confirm")
    table.read("KH 3C")
    assert table.results == []
    table.act("confirm")
    assert table.results == ["9S KH / 2D 3C"]


def test_hidden_cards_give_nothing_away_until_turned():
    seen = []
    for cards in (NATURAL + " 5H", "2S 2D KH 3C 5H", "6S 2D KH 3C 5H"):
        table = reader(reveal="hands")
        table.read(cards)
        seen.append((table.events(), table.view, table.actions, table.state.version))
    assert seen[0] == seen[1] == seen[2]
    table.act("turn")
    assert (table.view["player_total"], table.view["banker_total"]) == (6, None)
    table.act("turn")
    table.act("turn")
    assert table.results == ["6S KH / 2D 3C 5H"]


def test_a_table_runs_on_keyed_cards_alone():
    table = Table(scanner="none")
    table.bet(banker=100)
    for card in SIX_CARDS.split():
        table.act("key-card", card=card)
    assert (table.results, table.returns) == (["AS 3D 6H / 2H 3C 4S"], [{"banker": 195}])
    assert {event["source"] for event in table.events("card")} == {"dealer"}


def test_a_double_tap_or_a_stale_page_does_nothing():
    table = Table(scanner="none")
    meant = {"shoe": 1, "coup": 1, "version": table.state.version}
    assert table.attempt("key-card", card="AS", **meant) is None
    assert table.attempt("key-card", card="AS", **meant) == "stale"
    assert table.attempt("void", shoe=1, coup=2) == "stale"
    assert table.attempt("key-card", card="ZZ") == "invalid"
    assert table.view["banker"] == []
