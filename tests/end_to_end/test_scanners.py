"""The real daemon, and scanners that do not do just what it would like."""

import os
import select

import pytest

from controller.rehearsal.simulator.manners import Manners
from firmware_protocol import angel_eye
from firmware_protocol.messages import Erred, Started
from tests.support.coups import NATURAL, drawn_order, shoe_messages
from tests.support.waiting import wait_for

READER = {"scanner": {"protocol": "lines"}, "table": {"confirm_results": False, "burn": "none"}}
SLIP = {"id": "a", "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"player": 100}}


def test_a_reader_may_end_its_codes_with_tab_etx_or_nothing(rig):
    rig.start(**READER)
    for count, code in enumerate((b"9S\t", b"\x022D\x03", b"KH", b"3C"), 1):
        rig.line.write(code)
        rig.listener.wait_events("card", count)
    assert drawn_order(rig.listener.wait_events("result")[0]) == NATURAL


def test_no_slip_is_taken_while_text_waits_for_its_ending(rig):
    rig.start(**READER)
    rig.listener.wait_events("betting-opened")
    rig.line.write(b"9S2DKH3C")
    assert rig.listener.ask(SLIP)["reason"] == "closed"


def test_another_device_closes_betting_and_the_dealer_is_told_why(rig):
    rig.start()
    rig.listener.wait_events("betting-opened")
    rig.line.write(b" [Game]<Card:4S> ")
    state = rig.listener.wait_state(lambda s: s["health"]["scanner"]["status"] == "undecodable")
    assert "none decode as angel-eye at 4800 baud" in state["health"]["scanner"]["detail"]
    assert state["prompt"]["why"] == "why.undecodable"
    assert rig.listener.ask(SLIP)["reason"] == "closed"
    rig.deal(NATURAL)
    rig.listener.wait_state(lambda s: s["health"]["scanner"]["status"] == "ok")


@pytest.mark.parametrize("kept", [False, True], ids=["an adapter", "a virtual port"])
def test_cards_drawn_while_the_daemon_is_dead_count_only_if_the_port_kept_them(rig, kept):
    assert not kept or rig.line.near
    rig.start()
    wire = rig.wire(*shoe_messages(NATURAL))
    rig.line.write(wire[:54])
    rig.drain()
    rig.kill()
    rig.line.write(wire[54:])
    rig.start()
    if not kept:
        assert len(rig.listener.events("card")) == 2
        for card in NATURAL.split()[2:]:
            rig.act("key-card", card=card)
        rig.act("confirm")
    assert drawn_order(rig.listener.wait_events("result")[0]) == NATURAL


def test_the_shoe_is_sent_nothing_unless_the_settings_say_so(rig):
    assert rig.line.near  # so that anything sent is kept
    rig.start(table={"betting_seconds": 30})
    rig.send(Erred(7))
    rig.drain()
    rig.stop()
    assert not select.select([rig.line.far], [], [], 0)[0]


def test_a_busy_shoe_is_asked_until_it_obeys_and_is_not_left_locked(rig):
    shoe, heard = Manners("busy"), bytearray()

    def answer_until(condition):
        def answer():
            if select.select([rig.line.far], [], [], 0)[0]:
                heard.extend(data := os.read(rig.line.far, 99))
                rig.line.write(shoe.hear(data))
            return condition()

        wait_for(answer, lambda: f"more than {heard}")

    assert rig.line.near
    rig.start(scanner={"lock": True, "clear_errors": True}, table={"betting_seconds": 600})
    answer_until(lambda: shoe.locked)
    shoe.locked, shoe.manner = False, "obey"
    rig.send(Started())
    answer_until(lambda: shoe.locked)
    rig.send(Erred(7))
    rig.drain()
    shoe.manner = "refuse"
    rig.act("clear-error")
    answer_until(lambda: heard.count(angel_eye.clear_error(7)) > 1)
    shoe.manner = "obey"
    answer_until(lambda: not shoe.locked)
    rig.act("open-betting")
    answer_until(lambda: shoe.locked)
    shoe.manner = "busy"
    rig.process.terminate()
    answer_until(lambda: not shoe.locked)
    assert rig.process.wait(30) == 0
