"""Real faults, done to the real daemon."""

import os
import shutil
import signal
import socket
import time

import pytest

from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import StandingBy
from tests.support.coups import NATURAL, TIE, drawn_order, shoe_messages, shuffled_coups
from tests.support.crashes import deal_through_kills
from tests.support.rig import tableside
from tests.support.waiting import wait_for


def scanner_is(status):
    return lambda state: state["health"]["scanner"]["status"] == status


def assert_all_arrived(rig, coups):
    results = rig.listener.wait_events("result", len(coups))
    assert [drawn_order(result) for result in results] == coups
    numbers = [event["seq"] for event in rig.listener.events()]
    assert numbers == list(range(1, len(numbers) + 1))


@pytest.mark.long
def test_kill_9_loses_no_card_and_counts_none_twice(rig):
    deal_through_kills(rig, 10)


def test_the_port_may_be_late_and_vanish_in_mid_frame(rig):
    rig.line.unplug()
    rig.start()
    assert rig.listener.wait_state(scanner_is("down"))["phase"] == "idle"
    rig.line.plug()
    rig.listener.wait_state(lambda state: state["phase"] == "betting")
    wire = rig.wire(*shoe_messages(NATURAL))
    rig.line.write(wire[:58])
    rig.listener.wait_events("card", 2)
    rig.line.unplug()
    rig.listener.wait_state(scanner_is("down"))
    rig.line.plug()
    rig.listener.wait_state(scanner_is("ok"))
    rig.line.write(wire[60:])
    assert_all_arrived(rig, [NATURAL])


def test_a_scanner_behind_a_serial_server(rig):
    with socket.create_server(("127.0.0.1", 0)) as server:
        rig.start(scanner={"port": f"socket://127.0.0.1:{server.getsockname()[1]}"})
        for count, cards in enumerate((NATURAL, TIE), 1):
            with server.accept()[0] as connection:
                connection.sendall(rig.wire(*shoe_messages(cards)))
                rig.listener.wait_events("result", count)
    assert_all_arrived(rig, [NATURAL, TIE])


@pytest.mark.parametrize("protocol", ["bee-tek", "lines"])
def test_a_plain_reader_burns_and_deals(rig, protocol):
    rig.start(scanner={"protocol": protocol}, table={"confirm_results": False})
    assert rig.listener.wait_state(scanner_is("ok"))["phase"] == "burning"
    rig.deal(f"2C 8D 7C {NATURAL} {TIE}")
    assert_all_arrived(rig, [NATURAL, TIE])
    assert not any("8D" in text for _, text in rig.listener.heard)
    assert "8D" not in rig.log


def test_a_broker_absent_at_boot_gets_everything_in_order(rig):
    coups = list(shuffled_coups(2, 60))
    rig.broker.stop()
    rig.start_unheard()
    for cards in coups:
        rig.deal(cards, withheld=True)
    wait_for(lambda: rig.log.count("coup 60: Player"), "the coups to be dealt")
    rig.broker.start()
    assert_all_arrived(rig, coups)


def test_a_broker_restarted_or_frozen_loses_nothing(rig):
    coups = list(shuffled_coups(3, 9))
    rig.start(mqtt={"keepalive_seconds": 2})
    for cards in coups[:3]:
        rig.deal(cards)
    rig.listener.wait_events("result", 3)
    rig.broker.stop()
    for cards in coups[3:6]:
        rig.deal(cards)
    rig.broker.start()
    rig.listener.wait_events("result", 6)

    outages = rig.log.count("broker down")
    rig.broker.process.send_signal(signal.SIGSTOP)
    for cards in coups[6:]:
        rig.deal(cards)
    wait_for(lambda: rig.log.count("broker down") > outages, "the keepalive to run out")
    rig.broker.process.send_signal(signal.SIGCONT)
    assert_all_arrived(rig, coups)
    wait_for(lambda: rig.listener.texts("status")[-1] == "online")


def test_no_freeze_however_short_lets_a_slip_in_on_known_cards(rig):
    rig.start(mqtt={"keepalive_seconds": 60})
    coups = shuffled_coups(1, 5)
    for coup, seconds in enumerate([0, 0.02, 0.02, 0.3, 1], 1):
        opened = rig.listener.wait_events("betting-opened", coup)[-1]
        rig.process.send_signal(signal.SIGSTOP)
        os.waitpid(rig.process.pid, os.WUNTRACED)
        rig.send(*[StandingBy()] * 30)  # so that the cards are slow to be read
        rig.deal(next(coups))
        bet = {"id": coup, "type": "bet", "shoe": opened["shoe"], "coup": coup, "seat": 1}
        rig.listener.send("terminal/a/request", bet | {"bets": {"player": 100}})
        time.sleep(seconds)
        rig.process.send_signal(signal.SIGCONT)
        replies = wait_for(lambda coup=coup: rig.listener.on("terminal/a/reply")[coup - 1 :])
        assert replies[0]["type"] == "refused"
    assert rig.listener.events("betting-closed")[-1]["reason"] == "blind"


@pytest.mark.parametrize("witness", ["lease", "broker", "broker, late"])
@pytest.mark.long
def test_a_lost_tail_jumps_once_and_reuses_no_number(rig, witness):
    journal, copy = rig.folder / "table.db", rig.folder / "copy"
    rig.start()
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    rig.stop()
    shutil.copy(journal, copy)
    rig.start()
    rig.deal(TIE)
    rig.listener.wait_events("result", 2)
    rig.stop()
    wait_for(lambda: rig.listener.texts("status").count("offline") == 2)
    before = rig.listener.events()

    shutil.copy(copy, journal)
    if witness != "lease":
        (rig.folder / "table.db-lease").unlink()
    rig.encoder = PROTOCOLS["angel-eye"].encoder()
    unsent = list(shuffled_coups(4, 3)) if witness == "broker, late" else []
    if unsent:
        rig.broker.stop()
        rig.start_unheard()
        for cards in unsent:
            rig.deal(cards)
        wait_for(lambda: "coup 4: Player" in rig.log)
        rig.broker.start()
    else:
        rig.start()
    rig.listener.wait_events("shoe-started", 2)
    rig.deal(NATURAL)
    assert rig.listener.wait_events("result", 3)[-1]["shoe"] == 2

    jump, *rest = rig.listener.events()[len(before) :]
    assert (jump["reason"], jump["seq"] > before[-1]["seq"]) == ("journal-tail-lost", True)
    assert [drawn_order(result) for result in jump["unsent"]] == unsent
    assert [event["seq"] - jump["seq"] for event in rest] == list(range(1, len(rest) + 1))
    synced = rig.listener.ask({"id": "s", "type": "sync", "after": 0})["events"]
    assert all(event in rig.listener.events() for event in synced)
    rig.stop()
    rig.start()
    assert [e["reason"] for e in rig.listener.events("irregularity")].count(jump["reason"]) == 1


def test_a_second_daemon_is_turned_away(rig):
    rig.start()
    second = tableside("run", "--config", rig.config)
    assert second.returncode == 2
    said = second.stderr.splitlines()[-1]
    assert said == f"error: the journal {rig.folder}/table.db is in use by another tableside"
