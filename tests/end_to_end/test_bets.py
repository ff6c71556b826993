"""Betting through the real daemon: the rules, and what must survive."""

import json
from contextlib import closing, suppress

import pytest

from tests.mqtt import flood
from tests.mqtt.floor import PUBLIC, Broker, Probe, table_on
from tests.support.coups import BANKER_WINS, NATURAL, TIE, shoe_messages, shuffled_coups
from tests.support.waiting import wait_for

PAIRS = "4S 3D 4H 3C"  # Player 8 over 6, each with a pair
BANKER_ON_6 = "2S 6D 3H KC KD"
DRAGON = "2S 2D 3H 2C 5D 3S"  # Banker wins with a three-card 7


def slip(name, coup=1, seat=1, **bets):
    return {"id": name, "type": "bet", "shoe": 1, "coup": coup, "seat": seat, "bets": bets}


def answer(rig, request, terminal="a"):
    reply = rig.listener.ask(request, terminal)
    return reply.get("reason", reply["type"])


def asking(rig, request, terminal):
    """Each second until it is answered, as a terminal does."""
    for _ in range(30):
        with suppress(AssertionError):
            return rig.listener.ask(request, terminal, timeout=1)["type"]
    return None


def ledger(rig, kind=None):
    """Each line once. A repeat must be the same to the byte."""
    texts = {}
    for text in rig.listener.texts("ledger"):
        assert texts.setdefault(json.loads(text)["line"], text) == text
    assert list(texts) == list(range(1, len(texts) + 1))
    return [line for line in map(json.loads, texts.values()) if kind in (None, line["type"])]


def returned(rig, coup, seats=1, revision=0, terminal="a"):
    """What each seat was told."""

    def told():
        found = {
            reply["seat"]: reply["returned"]
            for reply in rig.listener.on(f"terminal/{terminal}/reply")
            if (reply.get("coup"), reply.get("revision")) == (coup, revision)
        }
        return len(found) >= seats and found

    return wait_for(told, "settlements")


def play(rig, coup, cards, *slips):
    rig.listener.wait_state(lambda state: (state["coup"], state["phase"]) == (coup, "betting"))
    for seat, bets in enumerate(slips, 1):
        assert answer(rig, slip(f"{coup}.{seat}", coup, seat, **bets)) == "accepted"
    rig.deal(cards)
    return list(returned(rig, coup, len(slips)).values())


def test_each_bet_pays_to_the_cent_and_voids_and_corrections_settle_again(rig):
    rig.start()
    sides = {"tie": 100, "player_pair": 100, "banker_pair": 100}
    lost = dict.fromkeys(sides, 0)
    slips = ({"banker": 100}, {"banker": 110}, {"player": 100} | sides)
    assert play(rig, 1, BANKER_WINS, *slips) == [
        {"banker": 195},
        {"banker": 214},
        {"player": 0} | lost,
    ]
    assert play(rig, 2, TIE, *slips) == [*slips[:2], lost | {"player": 100, "tie": 900}]
    pairs = {"player": 200, "tie": 0, "player_pair": 1200, "banker_pair": 1200}
    assert play(rig, 3, PAIRS, *slips) == [{"banker": 0}, {"banker": 0}, pairs]

    assert answer(rig, slip("voided", 4, player=700)) == "accepted"
    rig.act("void", why="a test")
    assert returned(rig, 4) == {1: {"player": 700}}
    rig.act("correct", coup=4, why="a test", player=["9S", "KH"], banker=["2D", "3C"])
    assert returned(rig, 4, revision=1) == {1: {"player": 1400}}
    rig.act("correct", coup=4, why="a test", player=[], banker=[])
    assert returned(rig, 4, revision=2) == {1: {"player": 700}}
    wait_for(lambda: len(ledger(rig, "settlement")) == 12)
    causes = [line["cause"] for line in ledger(rig, "settlement")]
    assert causes == ["result"] * 9 + ["void", "correction", "correction"]


def test_what_is_refused_leaves_the_slip_standing(rig):
    limits = {"seats": 2, "terminal_most": 3000, "exposure_most": 20_000}
    rig.start(table={"pre_game": True}, bets=limits)
    assert answer(rig, slip("pre-game", player=100)) == "closed"
    rig.deal(NATURAL)
    rig.listener.wait_events("betting-opened")
    conversation = [
        ("a", slip("first", 2, player=500), "accepted"),
        ("a", slip("changed", 2, banker=1000, tie=100), "accepted"),
        ("a", slip("first", 2, player=500), "accepted"),  # a repeat, which changes nothing
        ("a", slip("first", 2, player=600), "malformed"),
        ("a", slip(1, 2, player=100, banker=100), "both-sides"),
        ("a", slip(2, 2, dragon_7=100), "unknown-bet"),
        ("a", slip(3, 2, tie=99), "limit"),
        ("a", slip(4, 2, seat=2, player=2000), "limit"),
        ("a", slip(5, 2, seat=2, player=1900), "accepted"),
        ("a", slip(6, 2, seat=2, player=100), "accepted"),
        ("a", slip(7, 2, seat=3, player=100), "limit"),
        ("a", slip(8, 2, seat=2), "accepted"),
        ("a", slip(9, 3, player=100), "closed"),
        ("b", slip(1, 2, player_pair=3000), "limit"),
        ("b", slip(2, 2, player=100_001), "limit"),
    ]
    for terminal, request, expected in conversation:
        assert answer(rig, request, terminal) == expected, request

    for junk in (b"", b"\xff", b"[" * 4000, json.dumps(slip("long", 2) | {"x": "x" * 10**6})):
        rig.listener.send("terminal/c/request", junk)
    wait_for(lambda: len(rig.listener.on("terminal/c/reply")) == 4)
    refusals = [(reply["id"], reply["reason"]) for reply in rig.listener.on("terminal/c/reply")]
    assert refusals == [(None, "malformed")] * 3 + [("long", "malformed")]

    first, *rest = shoe_messages(BANKER_WINS)
    rig.send(first)
    rig.listener.wait_state(lambda state: state["coup"] == 2 and state["player"])
    assert answer(rig, slip("late", 2, player=100)) == "closed"
    assert answer(rig, slip("cancel", 2)) == "closed"
    rig.act("take-back")
    with pytest.raises(OSError, match="409"):
        rig.act("open-betting")
    rig.act("key-card", card=first.card)
    rig.send(*rest)
    rig.listener.wait_state(lambda state: len(state["player"]) == 3)
    rig.act("confirm")
    rig.listener.wait_events("betting-opened", 2)
    assert returned(rig, 2) == {1: {"banker": 1950, "tie": 0}}
    assert answer(rig, slip(9, 3, player=100)) == "closed"  # replayed, now that its coup is open
    assert [line["id"] for line in ledger(rig, "slip")] == ["first", "changed", 5, 6, 8]


def test_the_timer_closes_betting_and_a_retained_request_places_no_bet(rig):
    rig.listener.send("terminal/old/request", slip("kept", player=100), retain=True)
    wait_for(lambda: rig.listener.texts("terminal/old/request"))
    rig.start(table={"betting_seconds": 0.5})
    assert rig.listener.wait_events("betting-closed")[0]["reason"] == "timer"
    assert answer(rig, slip("late", player=100)) == "closed"
    assert rig.listener.texts("terminal/old/reply") == ledger(rig) == []


def test_slips_survive_kill_9_and_are_settled_once_by_their_own_pay_table(rig):
    offer = {name: [100, 1000] for name in ("banker", "tie", "dragon_7")}
    rig.start(bets={"variant": "no-commission", "limits": offer})
    requests = [slip(seat, seat=seat, banker=200) for seat in range(90)]
    for request in requests:
        rig.listener.send("terminal/a/request", request)
    wait_for(lambda: rig.listener.texts("terminal/a/reply"))
    rig.kill()
    promised = {reply["id"] for reply in rig.listener.on("terminal/a/reply")}

    rig.start(bets={"variant": "ez", "pays": {"dragon_7": {"win": 50}}})
    assert "dragon_7 favours the bettor" in rig.log
    standing = {it["seat"] for it in requests if answer(rig, it) == "accepted"}
    assert promised <= standing
    rig.deal(BANKER_ON_6)
    # On a slow machine the table may have been blind for long enough to need the dealer's word.
    state = rig.listener.wait_state(lambda state: state["last"] or len(state["player"]) == 3)
    if state["phase"] == "held":
        rig.drain()
        rig.act("confirm")
    rig.listener.wait_events("result")
    rig.kill()

    rig.start()
    assert answer(rig, requests[0]) == "accepted"  # replayed, long after
    rig.act("open-betting")
    assert play(rig, 2, DRAGON, {"banker": 200, "dragon_7": 100}) == [
        {"banker": 200, "dragon_7": 5100}
    ]
    assert returned(rig, 1) == {seat: {"banker": 300} for seat in standing}
    wait_for(lambda: (ledger(rig, "settlement")[-1]["coup"]) == 2)
    settled = [(line["coup"], line["seat"]) for line in ledger(rig, "settlement")]
    assert sorted(settled) == [(1, seat) for seat in sorted(standing)] + [(2, 1)]


def test_a_terminal_and_the_wallet_catch_up_and_bets_stay_private(rig):
    rig.start()
    listener = rig.listener
    for coup, cards in enumerate(shuffled_coups(1, 30), 1):
        for seat in range(3):
            listener.send("terminal/b/request", slip(f"{coup}.{seat}", coup, seat, tie=7777))
        assert answer(rig, slip(coup, coup, player=100)) == "accepted"
        rig.deal(cards)
        wait_for(lambda coup=coup: f'"coup":{coup + 1},' in listener.texts("event")[-1])

    def pages(asker, field, number):
        found = []
        while not found or found[-1]["more"]:
            after = found[-1][field][-1][number] if found else 0
            listener.send(f"{asker}/request", {"id": f"s{after}", "type": "sync", "after": after})
            wait_for(lambda n=after: f'"s{n}"' in "".join(listener.texts(f"{asker}/reply")[-1:]))
            found.append(listener.on(f"{asker}/reply")[-1])
        assert len(found) == 2
        return found

    live = [reply for reply in listener.on("terminal/a/reply") if reply["type"] == "settlement"]
    own = pages("terminal/a", "events", "seq")
    assert [event for page in own for event in page["events"]] == listener.events()
    assert [settlement for page in own for settlement in page["settlements"]] == live
    assert len(live) == 30
    assert [line for page in pages("ledger", "lines", "line") for line in page["lines"]] == ledger(
        rig
    )
    knowing = {topic for topic, text in listener.heard if ":7777" in text.replace(" ", "")}
    assert knowing == {"terminal/b/request", "ledger", "ledger/reply"}
    public = "".join(text for topic in PUBLIC for text in listener.texts(topic))
    assert not any(f'"{word}"' in public for word in ("bets", "seat", "returned", "terminal"))


def test_a_flood_on_a_default_broker_shuts_out_no_other_terminal(tmp_path):
    """How little it delays them is for the benchmark to show."""
    with closing(Broker(tmp_path).start()) as broker:
        probe = Probe([*PUBLIC, "terminal/+/reply"], port=broker.port)
        with closing(table_on(tmp_path, broker.port, listener=probe)) as rig:
            rig.start()
            flooder, served = flood.start(broker.port, 1.5), 0
            while flooder.poll() is None or not served:
                served += 1
                assert asking(rig, slip("x", banker=100), f"calm{served}") == "accepted"
            rig.deal(BANKER_WINS)
            assert returned(rig, 1, terminal=f"calm{served}") == {1: {"banker": 195}}
            replies = probe.on("terminal/flooder/reply")
            assert "rate" in {reply.get("reason") for reply in replies}
            assert len(replies) < int(flooder.communicate()[0]) / 2
            assert probe.texts("status") == ["online"]
