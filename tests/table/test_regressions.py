"""Cases that the table once got wrong, most of them found by the simulation."""

import pytest

from controller.game.cards import DECK
from controller.game.tableau import lay_out
from controller.table.inputs import (
    Booted,
    CameraChanged,
    Correct,
    LinkChanged,
    Past,
    Stalled,
    TailLost,
)
from controller.table.view import console_view
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, TIE, shoe_messages
from tests.support.table import Table


def test_betting_never_opens_again_once_a_card_has_been_out():
    table = Table(scanner="reader")
    table.read("9S")
    table.act("take-back")
    assert table.attempt("open-betting") == "not-offered"
    table.act("void")
    assert (table.view["coup"], table.bet(player=100)) == (2, "accepted")


def test_a_kept_card_whose_overdraw_went_unheard_returns_the_slips():
    table = Table()
    table.bet(tie=100)
    table.scan(m.ExtraKept("player_1", "4D"), *shoe_messages(TIE)[1:])
    assert (table.results, table.returns) == (["4D 3S / 5S 2C"], [{"tie": 100}])


@pytest.mark.parametrize(("first", "returned"), [(None, 100), ("close", 100), ("unplug", 200)])
def test_a_first_card_that_the_scanner_missed_and_the_dealer_keyed(first, returned):
    table = Table()
    table.bet(player=100)
    if first == "close":
        table.act("close-betting")
    elif first == "unplug":
        table.give(LinkChanged(up=False))
    table.key(NATURAL)
    table.act("confirm")
    assert table.returns == [{"player": returned}]


def test_a_blind_spell_excuses_no_card_missed_after_betting_opened_again():
    table = Table()
    table.bet(player=100)
    table.unplug(20)
    table.act("open-betting")
    table.scan(m.Lost(1), *shoe_messages(NATURAL, withheld=True)[1:])
    assert table.returns == [{"player": 100}]


@pytest.mark.parametrize(
    ("seconds", "vouched", "results"), [(0.1, False, 1), (20, False, 1), (20, True, 2)]
)
def test_a_coup_may_have_begun_while_a_plain_reader_was_away(seconds, vouched, results):
    table = Table(scanner="reader")
    table.read(NATURAL)
    table.unplug(seconds)
    if vouched:
        table.act("open-betting")
    table.read(TIE)
    assert len(table.results) == results


def test_two_equal_cards_that_waited_out_a_stall_are_no_sure_double_read():
    table = Table(scanner="reader", double_read_ms=300)
    table.give(Stalled())
    table.read("9S 9S KH 3C 2D")
    assert (table.results, table.phase) == ([], "held")


def test_a_first_card_that_waited_out_a_stall_is_no_sure_overdraw():
    table = Table(scanner="reader", result_ms=3000)
    table.give(Stalled())
    table.read(NATURAL + " 4D")
    table.wait(3)
    table.read(NATURAL)
    assert (len(table.results), table.phase) == (1, "held")


def test_cards_left_on_the_felt_get_no_second_result_after_a_lost_tail():
    table = Table(scanner="none", camera=True)
    table.see(player_1="9S")
    table.give(TailLost(seq=50, ledger=0, shoe=1, sound_record=5))
    table.see(player_1="9S", banker_1="2D", player_2="KH", banker_2="3C")
    assert table.results == []


def test_a_disputed_reading_gives_away_no_card_that_is_still_face_down():
    table = Table(scanner="reader", camera=True, reveal="hands")
    table.read("5C 7D 7D 3D 2S")
    table.see(player_1="5C", banker_1="down", player_2="3D", banker_2="down")
    assert table.reasons() == ["camera-disagrees"]
    assert "7D" not in f"{table.events()} {table.view} {console_view(table.state)}"


@pytest.mark.parametrize("scanner", ["none", "shoe"])
def test_slips_do_not_pass_over_a_coup_that_began_during_a_restart(scanner):
    table = Table(scanner=scanner, camera=True)
    table.bet(player=100)
    table.give(Booted(table.rules, blind_ms=2000))
    table.give(CameraChanged(ok=True))
    table.see(**lay_out(NATURAL.split()))
    table.see()
    table.see(**lay_out(TIE.split()))
    assert table.returns == ([{"player": 200}] if scanner == "none" else [])


def test_a_result_does_not_wait_for_a_camera_that_has_said_it_is_unsure():
    table = Table(camera=True)
    table.deal(NATURAL)
    table.see(**lay_out(NATURAL.split()) | {"banker_2": "unsure"})
    assert len(table.results) == 1


def test_betting_does_not_open_by_itself_when_sight_returns_after_a_keyed_coup():
    table = Table()
    table.give(LinkChanged(up=False))
    table.key(NATURAL)
    table.act("confirm")
    table.wait(8)
    table.give(LinkChanged(up=True))
    assert table.bet(player=100) == "closed"


def test_a_correction_after_a_lost_tail_takes_a_revision_that_none_can_have_had():
    table = Table()
    table.deal(NATURAL)
    table.give(TailLost(seq=50, ledger=0, shoe=1, sound_record=5))
    table.give(Correct(1, 1, "misdeal", revision=1, past=Past(8, tail_lost_since=True)))
    assert table.events("correction")[0]["revision"] > 50


def test_a_waiting_card_that_the_camera_has_placed_is_not_dealt_again():
    table = Table(scanner="reader", camera=True)
    table.scan(m.Read("9S"), m.Read("KH"), m.Unreadable(), m.Read("TD"), m.Read("KC"))
    table.see(player_1="9S", banker_1="KH", player_2="6C", banker_2="TD", player_3="KC")
    table.wait(10)
    assert (table.results, table.view["banker"]) == ([], ["KH", "TD"])


def test_a_camera_that_comes_back_to_cards_does_not_vouch_for_their_timing():
    table = Table(camera=True)
    table.give(CameraChanged(ok=False))
    table.bet(player=100)
    table.give(CameraChanged(ok=True))
    table.see(player_1="9S", banker_1="2D")
    table.scan(m.Lost(2), *shoe_messages(NATURAL, withheld=True)[2:])
    assert (len(table.results), table.returns) == (1, [{"player": 100}])


@pytest.mark.parametrize("cards", ["9S 9S KD 9H", "KD 9H 9S 9S"])
def test_equal_cards_in_a_bunch_of_reads_give_no_shifted_result(cards):
    table = Table(scanner="reader", double_read_ms=300)
    table.read(cards)
    for card in ("AH", "JH", "JS", "8D"):
        table.wait(0.5)
        table.read(card)
    assert (table.results, table.phase) == ([], "held")


def test_a_shoe_that_is_spent_between_coups_just_ends():
    table = Table(scanner="reader", decks=1, burn="fixed", burn_cards=46)
    table.read(" ".join([card for card in DECK if card not in NATURAL][:46]))
    table.read(NATURAL)
    assert (table.reasons(), table.events("shoe-ended")[0]["left"]) == ([], 2)


def test_a_kept_card_can_be_discarded_after_all():
    table = Table(scanner="reader", result_ms=3000)
    table.read(NATURAL + " 7H")
    table.act("keep-extra")
    table.act("discard-extra")
    table.wait(3)
    table.read(TIE)
    assert (table.results[1], table.state.shoe.discarded) == ("4D 3S / 5S 2C", 1)


def test_a_flapping_link_is_one_blind_spell():
    table = Table()
    table.scan(*shoe_messages(NATURAL, withheld=True)[:2])
    for _ in range(15):
        table.give(LinkChanged(up=False))
        table.wait(1)
        table.give(LinkChanged(up=True))
    table.scan(*shoe_messages(TIE, withheld=True)[2:])
    assert (table.results, table.phase, table.reasons()) == ([], "held", ["blind"] * 2)


@pytest.mark.parametrize(("glimpse", "phase"), [(1, "held"), (5, "betting")])
def test_two_outages_with_only_a_glimpse_between_them_add_up(glimpse, phase):
    table = Table()
    table.bet(player=100)
    table.unplug(9)
    table.wait(glimpse)
    table.unplug(9)
    table.wait(2)
    table.deal(TIE)
    assert table.phase == phase


@pytest.mark.parametrize("scanner", ["shoe", "reader"])
def test_what_a_returning_link_had_kept_gets_no_second_result(scanner):
    table = Table(scanner=scanner)
    table.give(LinkChanged(up=False))
    for cards in (NATURAL, TIE):
        for card in cards.split():
            table.act("key-card", card=card)
        table.act("confirm")
    table.give(LinkChanged(up=True))
    table.deal(NATURAL)
    table.deal(TIE)
    assert (len(table.results), table.phase) == (2, "held")


def test_a_card_past_a_full_queue_does_not_jump_it():
    table = Table(scanner="reader", reveal="hands")
    table.read("2S 3H 2D 2C 5S 2H KS KH QD QC 8D")
    while "turn" in table.actions:
        table.act("turn")
    assert table.results == []
    table.act("confirm")
    assert table.results == ["2S 2D 5S / 3H 2C 2H"]


def test_changing_the_shoe_is_no_way_round_a_supervisor():
    table = Table()
    table.scan(m.Drawn("player_1", "AS"))
    table.act("take-back", supervisor=False)
    assert table.attempt("new-shoe", supervisor=False) == "supervisor"
    table.act("new-shoe")
    assert table.reasons("void") == ["shoe-changed"]

    table = Table(decks=1)
    table.deal(NATURAL)
    table.deal(NATURAL)
    table.act("confirm")
    assert table.attempt("new-shoe", supervisor=False) == "supervisor"


def test_the_card_keyed_after_a_kept_one_is_bankers():
    table = Table(scanner="reader", confirm=True)
    table.read(NATURAL + " 7S")
    table.act("keep-extra")
    table.act("confirm")
    table.act("key-card", card="5H", slot=console_view(table.state)["key_slot"])
    assert (table.view["player"], table.view["banker"]) == (["7S"], ["5H"])


def test_a_word_with_one_bad_byte_is_not_read_as_the_card_that_ends_it():
    frames = PROTOCOLS["lines"].decoder().feed(b"NOR\xc5AD\r\n")
    assert frames
    assert not any(isinstance(frame.message, m.Read) for frame in frames[:1])
