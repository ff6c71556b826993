"""Each of these is a failed seed, cut down to its cause."""

import pytest

from controller.game.tableau import lay_out
from controller.table.inputs import (
    Booted,
    CameraChanged,
    DiskChanged,
    LinkChanged,
    Stalled,
    StudioChanged,
    TailLost,
)
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, TIE, shoe_messages
from tests.support.table import Table


@pytest.mark.parametrize(("withheld", "lost"), [(True, []), (False, [m.Lost(5)])])
def test_slips_do_not_ride_on_the_next_coup_after_a_short_restart(withheld, lost):
    table = Table(camera=True)
    table.bet(player=100)
    table.ms += 8000
    table.boot(blind_ms=8000)
    table.scan(*lost, *shoe_messages(TIE, withheld))
    table.see(**lay_out(TIE.split()))
    assert (table.returns, table.phase) == ([], "held")


def test_a_readers_very_first_coup_is_checked_after_a_gap_like_any_other():
    table = Table(scanner="reader")
    table.unplug(5)
    table.read(NATURAL)
    assert (table.results, table.phase) == ([], "held")


def test_a_check_of_face_down_cards_is_asked_for_again_once_they_are_up():
    table = Table(scanner="reader", reveal="hands")
    table.unplug(5)
    table.read(NATURAL)
    table.act("confirm")
    table.act("turn")
    table.act("turn")
    assert (table.results, table.view["prompt"]["say"]) == ([], "say.check")


def test_a_reader_that_lost_count_gives_no_order_to_a_hand():
    table = Table(scanner="reader", camera=True)
    table.boot(blind_ms=5000)
    table.read("KH")
    table.see(player_1="9S", banker_1="2D", player_2="KH", banker_2="3C")
    assert table.results == []


def test_a_third_card_that_is_moved_to_the_other_hand_leaves_no_place_behind():
    table, first_four = Table(scanner="none", camera=True), lay_out(["2S", "7D", "3H", "KC"])
    table.see(**first_four)
    table.see(**first_four, banker_3="down")
    table.see(**first_four, player_3="4D")
    assert table.results == ["2S 3H 4D / 7D KC"]


@pytest.mark.parametrize("changed", [DiskChanged, StudioChanged])
def test_a_keypad_table_does_not_open_betting_again_on_cards_that_it_cannot_see(changed):
    table = Table(scanner="none")
    table.give(changed(ok=False))
    table.give(changed(ok=True))
    table.wait(5)
    assert table.phase != "betting"
    assert "open-betting" in table.actions


def test_an_error_that_was_cleared_unheard_is_no_dead_end():
    table = Table()
    table.scan(*shoe_messages(NATURAL, True)[:4], m.Erred(2))
    for up in (False, True):
        table.give(LinkChanged(up=up))
        assert table.view["prompt"]["say"] == "say.unreadable-card"


def test_slips_go_back_if_betting_closed_only_when_frames_were_found_lost():
    table = Table()
    table.bet(player=100)
    table.scan(m.Lost(5))
    table.key(NATURAL)
    table.act("confirm")
    assert table.returns == [{"player": 100}]


def test_only_a_supervisor_pays_slips_after_a_late_takeover():
    table = Table()
    table.bet(player=100)
    table.give(Booted(table.state.rules, late=True))
    table.give(LinkChanged(up=True))
    table.deal(NATURAL)
    assert (table.results, table.console["main_action"]) == ([], "void")
    assert "confirm" in table.console["supervisor_actions"]


def test_bankers_third_card_may_follow_one_that_was_lost_before_any_was_heard():
    table = Table()
    table.scan(m.Lost(5), m.Drawn("banker_3", "JC"))
    table.key("2C QH QC TC")
    assert (table.view["prompt"]["slot"], "rebuild" in table.actions) == ("player_3", False)


def test_a_card_just_after_a_pause_that_the_dealer_never_saw_is_checked():
    table = Table(scanner="reader", result_ms=3000)
    table.read(NATURAL)
    table.give(Stalled(table.ms))
    table.ms += 3000
    table.read(TIE)
    assert (len(table.results), table.phase) == (1, "held")


@pytest.mark.parametrize(("blind_ms", "phase"), [(None, "held"), (3000, "dealing")])
def test_keyed_cards_are_checked_after_a_takeover_which_may_have_lost_some(blind_ms, phase):
    table = Table(scanner="none", confirm=False)
    table.key("3S 8C 5D")
    table.boot(blind_ms)
    assert table.phase == phase


def test_a_card_just_after_a_result_that_a_full_disk_kept_back_is_checked():
    table = Table(scanner="reader", result_ms=3000)
    table.give(DiskChanged(ok=False))
    table.read(NATURAL)
    table.ms += 30_000
    table.give(DiskChanged(ok=True))
    table.read(TIE)
    assert (len(table.results), table.phase) == (1, "held")


def test_a_shoes_late_values_give_no_second_result_after_a_lost_tail():
    table, messages = Table(), shoe_messages(NATURAL, True)
    table.scan(*messages[:4])
    table.give(TailLost(seq=50, ledger=0, shoe=1, sound_record=9))
    table.scan(*messages[4:])
    assert table.state.coup.cards == {}
    table.deal(TIE)
    assert len(table.results) == 1


def test_a_readers_last_card_that_the_camera_overtook_does_not_open_the_next_coup():
    table, cards = Table(scanner="reader", camera=True, result_ms=0), NATURAL.split()
    table.read(" ".join(cards[:3]))
    table.see(**lay_out(cards))
    table.read(cards[3])
    table.wait(3)
    assert (len(table.results), table.phase) == (1, "betting")


def test_hands_are_rebuilt_on_an_overruled_card_only_by_a_supervisor():
    table = Table()
    table.scan(*shoe_messages("7S 7H 7D 6H KC 2C")[:5])
    assert "rebuild" not in table.actions
    table.act("replace-card", slot="player_2", card="TC")
    assert "rebuild" in table.console["supervisor_actions"]


def test_the_wait_for_a_verdict_begins_when_the_squeeze_ends():
    table, laid = Table(camera=True, reveal="hands"), lay_out(NATURAL.split())
    table.scan(*shoe_messages(NATURAL, True)[:4])
    table.see(**dict.fromkeys(laid, "down"))
    table.wait(20)
    table.see(**laid)
    table.wait(5)
    assert table.results == []
    table.wait(6)
    assert len(table.results) == 1


def test_keyed_cards_are_checked_after_an_outage_in_which_both_machines_could_deal():
    table = Table(scanner="none", confirm=False)
    table.give(StudioChanged(ok=False))
    table.key("JS")
    table.give(StudioChanged(ok=True))
    assert table.phase == "held"


@pytest.mark.parametrize("blind_ms", [None, 30_000])
def test_cards_keyed_after_a_long_stop_are_checked_though_no_device_is_back(blind_ms):
    table = Table(scanner="none", camera=True)
    table.see(player_1="9D", banker_1="QH", player_2="TC")
    table.give(Booted(table.state.rules, blind_ms))
    table.act("key-card", slot="banker_2", card="9C")
    assert table.view["prompt"]["say"] == "say.check"


def test_cards_keyed_at_a_blind_table_are_checked_when_the_database_returns():
    table = Table(scanner="none", camera=True)
    table.see(player_1="9D", banker_1="QH", player_2="TC")
    table.give(CameraChanged(ok=False))
    table.give(StudioChanged(ok=False))
    table.give(StudioChanged(ok=True))
    table.act("key-card", slot="banker_2", card="9C")
    assert table.view["prompt"]["say"] == "say.check"


@pytest.mark.parametrize("swept", [True, False])
def test_slips_need_a_supervisor_once_their_cards_are_cleared_unread(swept):
    table = Table(scanner="none", camera=True)
    table.see(**lay_out(NATURAL.split()))
    table.give(CameraChanged(ok=False))
    table.act("open-betting")
    table.bet(player=100)
    table.act("close-betting")
    table.ms += 20_000
    table.give(CameraChanged(ok=True))
    table.see(**lay_out(TIE.split()))
    if swept:
        table.see()
        table.see(**lay_out(NATURAL.split()))
    else:
        table.key(TIE)
    assert table.returns == []
    assert table.console["main_action"] == ("void" if swept else "confirm")
    assert ("confirm" in table.console["supervisor_actions"]) == swept


@pytest.mark.parametrize("heard", [0, 4])
def test_bankers_third_card_may_follow_one_that_was_drawn_in_a_restart(heard):
    table, cards = Table(), lay_out(["8C", "JD", "5H", "6D"])
    table.scan(*[m.Drawn(slot, card) for slot, card in cards.items()][:heard])
    table.boot(blind_ms=3000)
    table.scan(m.Drawn("banker_3", "TC"))
    for slot, card in list(cards.items())[heard:]:
        table.act("key-card", slot=slot, card=card)
    assert (table.view["prompt"]["slot"], "rebuild" in table.actions) == ("player_3", False)


def test_noise_that_passed_for_an_unreadable_card_brings_a_check_of_the_cards():
    table = Table(scanner="reader")
    table.scan(m.Read("AD"), m.Unreadable())
    table.read("5D")
    table.act("key-card", slot="banker_1", card="5D")
    table.read("5H AH")
    assert (table.view["prompt"]["say"], table.console["main_action"]) == ("say.check", "confirm")


def test_an_upgrade_does_not_let_the_dealer_settle_a_supervisors_doubt():
    table = Table()
    table.bet(player=100)
    table.give(Booted(table.state.rules, 1000, late=True))
    table.give(Booted(table.state.rules, 1000, procedure=table.state.procedure + 1))
    table.give(LinkChanged(up=True))
    table.scan(*shoe_messages(NATURAL))
    assert (table.results, "confirm" in table.console["supervisor_actions"]) == ([], True)


@pytest.mark.parametrize(
    ("then", "why"),
    [(m.Verdict("banker"), "why.unreported"), (m.Drawn("banker_3", "TC"), "why.unreadable-card")],
)
def test_a_card_that_was_never_reported_is_drawn_only_if_no_later_one_is_out(then, why):
    table = Table()
    table.scan(m.Lost(3), *[m.Drawn(*one) for one in lay_out(["8C", "JD", "5H", "6D"]).items()])
    table.scan(then)
    prompt = table.view["prompt"]
    assert (prompt["slot"], prompt["why"]) == ("player_3", why)


@pytest.mark.parametrize(("turned", "blind_ms"), [(True, None), (True, 30_000), (False, 30_000)])
def test_slips_do_not_pass_to_a_new_coup_that_is_dealt_face_down(turned, blind_ms):
    table = Table(scanner="none", camera=True, confirm=True, reveal="hands")
    table.bet(player=100)
    backs = dict.fromkeys(lay_out(NATURAL.split()), "down")
    table.see(**lay_out(NATURAL.split()) if turned else backs)
    if blind_ms:
        table.boot(blind_ms=blind_ms)
    table.see()
    table.see(**backs)
    table.see(**lay_out(TIE.split()))
    if not turned:
        assert table.console["main_action"] == "void"
        table.act("void", supervisor=True)
    assert (table.results, table.returns) == ([], [{"player": 100}])


@pytest.mark.parametrize("same_first_card", [True, False])
def test_a_card_of_the_next_coup_does_not_finish_one_that_was_cleared_away(same_first_card):
    table = Table(scanner="none", camera=True)
    table.see(player_1="5C", banker_1="unsure", player_2="3C", banker_2="AD")
    table.see()
    first = {"player_1": "5C"} if same_first_card else {"player_1": "unsure"}
    table.see(**first)
    table.see(**first, banker_1="2S")
    assert (table.results, table.view["prompt"]["say"]) == ([], "say.check")


def test_noise_in_a_burn_does_not_make_its_last_card_the_first_of_a_coup():
    table = Table(scanner="reader", burn="first-card")
    table.scan(m.Read("2S"), m.Unreadable(), m.Read("AS"), m.Read("6D"))
    assert (table.state.coup.cards, table.console["main_action"]) == ({}, "end-burn")


def test_a_coup_that_is_keyed_in_from_its_last_card_is_not_laid_out_again():
    table = Table(scanner="none")
    table.act("key-card", slot="banker_3", card="2S")
    table.key("2C KH KH TH")
    assert (table.view["prompt"]["slot"], "rebuild" in table.actions) == ("player_3", False)
    table.key("7S")
    assert table.results == ["2C KH 7S / KH TH 2S"]


def test_a_camera_that_returns_does_not_vouch_for_when_a_keyed_first_card_came():
    table = Table(camera=True)
    table.give(CameraChanged(ok=False))
    table.bet(player=100)
    table.act("close-betting")
    table.key(NATURAL)
    table.give(CameraChanged(ok=True))
    table.see(**lay_out(NATURAL.split()))
    table.act("confirm", supervisor=True)
    assert table.returns == [{"player": 100}]


@pytest.mark.parametrize("read_before", [0, 1])
@pytest.mark.parametrize(("later_s", "checked"), [(1.2, True), (60, False)])
def test_a_camera_that_hung_does_not_cover_for_a_readers_gap(read_before, later_s, checked):
    table, cards = Table(scanner="reader", camera=True), NATURAL.split()
    table.deal(TIE)
    table.see(**lay_out(TIE.split()))
    table.see()
    table.act("close-betting")
    table.unplug(1)
    table.read(" ".join(cards[:read_before]))
    table.wait(later_s)
    table.give(CameraChanged(ok=False))
    table.read(" ".join(cards[read_before:]))
    assert (table.phase == "held", len(table.results)) == (checked, 1 if checked else 2)


@pytest.mark.parametrize("read_before", [0, 1])
def test_a_camera_that_never_saw_the_felt_cleared_does_not_cover_for_a_readers_gap(read_before):
    table, cards = Table(scanner="reader", camera=True), NATURAL.split()
    table.deal(TIE)
    table.see(**lay_out(TIE.split()))
    table.act("close-betting")
    table.read(" ".join(cards[:read_before]))
    table.unplug(1)
    table.wait(2)
    table.read(" ".join(cards[read_before:]))
    assert (table.phase, len(table.results)) == ("held", 1)


@pytest.mark.parametrize(
    ("keyed", "say"),
    [({"player_1": "2H"}, "say.camera-disagrees"), ({"player_1": "2H", "player_2": "7S"}, None)],
)
def test_one_keyed_card_does_not_change_the_order_that_the_camera_sees(keyed, say):
    table = Table(scanner="none", camera=True, reveal="hands")
    down = dict.fromkeys(lay_out(NATURAL.split()), "down")
    table.see(**down)
    for slot, card in keyed.items():
        table.act("key-card", slot=slot, card=card)
    table.see(**down | {"player_1": "7S", "player_2": "2H"})
    assert (table.view["prompt"]["say"] if table.phase == "held" else None) == say


@pytest.mark.parametrize(("twice", "misread"), [("KS", "banker_2"), ("KD", "banker_1")])
def test_a_card_that_is_misread_as_its_partner_is_disputed_in_its_own_place(twice, misread):
    table = Table(camera=True, reveal="hands")
    cards = lay_out(["4C", "KS", "5C", "KD"])
    table.scan(*[m.Drawn(slot, None) for slot in cards])
    table.see(**cards)
    table.scan(*[m.Shown(slot, card) for slot, card in (cards | {misread: twice}).items()])
    assert [event["slot"] for event in table.events("irregularity")] == [misread]


@pytest.mark.parametrize("betting_opened", [False, True])
def test_a_coup_that_is_keyed_after_a_lost_tail_may_have_had_its_result(betting_opened):
    table = Table(scanner="none")
    table.key("2H 9S")
    table.boot()
    table.give(TailLost(seq=50, ledger=5, shoe=1, sound_record=9))
    if betting_opened:
        table.act("open-betting")
    table.key(NATURAL)
    assert len(table.results) == betting_opened
    assert ("confirm" in table.console["supervisor_actions"]) != betting_opened


@pytest.mark.parametrize("was_blind", [False, True])
def test_slips_need_a_supervisor_after_a_takeover_from_a_table_that_was_blind(was_blind):
    table = Table(scanner="none", camera=True)
    table.bet(player=100)
    table.give(CameraChanged(ok=not was_blind))
    table.give(Booted(table.rules, None))
    table.give(CameraChanged(ok=True))
    table.see(**lay_out(NATURAL.split()))
    assert (table.results, "confirm" in table.console["supervisor_actions"]) == ([], was_blind)


def test_a_kept_card_that_may_be_one_keyed_into_the_last_coup_is_checked():
    table = Table(scanner="reader")
    table.read("QH 3D 3C JC")
    table.key("8S")
    table.read("8S")
    table.act("keep-extra")
    table.act("confirm")
    table.read("6H KD 7C")
    assert (table.results, table.phase) == (["QH 3C 8S / 3D JC"], "held")


@pytest.mark.parametrize("scanned", [0, 1, 4])
def test_a_coup_after_a_lost_tail_needs_a_supervisor_if_a_reader_did_not_give_it_all(scanned):
    table, cards = Table(scanner="reader", confirm=True), NATURAL.split()
    table.boot()
    table.give(TailLost(seq=50, ledger=5, shoe=1, sound_record=9))
    table.scan(*map(m.Read, cards[:scanned]))
    table.key(" ".join(cards[scanned:]))
    assert "confirm" in table.console["actions"]
    assert ("confirm" in table.console["supervisor_actions"]) == (scanned < 4)


@pytest.mark.parametrize("lost_in_betting", [False, True])
@pytest.mark.parametrize("keyed", [False, True])
def test_a_later_outage_does_not_explain_a_first_card_that_was_lost_in_betting(
    lost_in_betting, keyed
):
    table = Table()
    table.bet(player=100)
    if lost_in_betting:
        table.scan(m.Lost(1))
    table.give(LinkChanged(up=False))
    table.give(LinkChanged(up=True))
    if keyed:
        table.key(NATURAL)
        table.act("confirm", supervisor=True)
    else:
        table.scan(m.Drawn("banker_1", "2H"))
    assert ({"player": 100} in table.returns) == lost_in_betting


@pytest.mark.parametrize("heard_discarded", [False, True])
def test_an_overdraw_that_is_only_heard_to_end_may_have_been_seen_and_kept(heard_discarded):
    table = Table()
    *cards, verdict = shoe_messages(NATURAL)
    table.scan(*cards, m.Lost(2), *[m.ExtraDiscarded("7D")] * heard_discarded)
    table.scan(m.Cleared(2), verdict)
    table.act("confirm")
    table.wait(10)
    assert len(table.results) == 1
    assert (table.phase == "betting") == heard_discarded


@pytest.mark.parametrize("laid", [NATURAL, TIE])
def test_slips_do_not_outlive_new_cards_that_were_taken_for_the_last_coups(laid):
    table = Table(camera=True, camera_wait_ms=0)
    table.scan(*shoe_messages(NATURAL))
    table.wait(3)
    table.bet(player=100)
    table.see(**lay_out(laid.split()))
    table.see()
    table.scan(*shoe_messages(NATURAL))
    table.see(**lay_out(NATURAL.split()))
    assert len(table.results) == (2 if laid == NATURAL else 1)
    assert (table.console["main_action"] == "void") == (laid == TIE)


def test_a_coup_keyed_after_a_lost_tail_is_doubted_once_not_for_each_card():
    table = Table(scanner="none")
    table.boot()
    table.give(TailLost(seq=50, ledger=5, shoe=1, sound_record=9))
    table.key(NATURAL)
    assert [trouble["reason"] for trouble in table.console["troubles"]] == ["blind"]
