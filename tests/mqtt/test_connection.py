"""The daemon's connection by itself, against real brokers."""

import json
import math
import signal
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from controller.config.sections import MqttSettings
from controller.journal.writer import Journal
from controller.mqtt import admission, connection, listening, namesake, window
from controller.mqtt.arrivals import (
    Acknowledged,
    CalledOffline,
    Connected,
    Disconnected,
    Reply,
    Reported,
    Unreadable,
)
from controller.mqtt.connection import Connection
from controller.mqtt.intake import Table
from controller.mqtt.session import MOST_PACKET_BYTES, MOST_UNFINISHED_BYTES
from controller.table.inputs import Bet
from tests.mqtt import flood
from tests.mqtt.floor import DEFAULTS, Broker, Probe
from tests.mqtt.strict import StrictBroker
from tests.support.waiting import free_port, wait_for
from tests.terminal.running import Loop

SYNC = {"id": "s", "type": "sync", "after": 0}
BET = {"id": "x", "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"tie": 100}}


class Heard(list):
    def wait(self, kind, count=1):
        def found():
            return [news for news in list(self) if isinstance(news, kind)]

        wait_for(lambda: len(found()) >= count, lambda: self[-5:])
        return found()

    def ask_until_heard(self, probe, name, request_id="x"):
        """As a terminal does."""
        for _ in range(300):
            probe.send(f"terminal/{name}/request", BET | {"id": request_id})
            time.sleep(0.1)
            if Bet(name, request_id, 1, 1, 1, {"tie": 100}) in list(self):
                return
        raise AssertionError(f"{name} was never heard")

    def health(self, part):
        reports = [news for news in list(self) if isinstance(news, Reported) and news.part == part]
        return reports[-1][1:] if reports else (None, "")


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(connection, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(connection, "PRECEDENCE_SECONDS", 0.1)
    monkeypatch.setattr(listening, "RETRY_SECONDS", 0.05)


@pytest.fixture
def connected(tmp_path):
    @contextmanager
    def connect(port, may_connect=lambda: True, check_name=True, **settings):
        heard = Heard()
        table = Table(
            "t1", journal.path, heard.append, lambda: False, lambda: 0, lambda: "ours", may_connect
        )
        link = Connection(MqttSettings(port=port, **settings), table, check_name=check_name)
        thread = threading.Thread(target=link.run, daemon=True)
        thread.start()
        try:
            yield heard
            assert thread.is_alive()
        finally:
            link.stop()
            thread.join(30)
        assert not thread.is_alive()

    with closing(Journal.open(tmp_path / "table.db")) as journal:
        yield connect


@pytest.fixture
def own():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def broker(tmp_path, own):
    return own(Broker(tmp_path).start())


@pytest.mark.parametrize("make", ["mosquitto", "amqtt", "strict", "only 5", "only 3.1.1"])
def test_a_whole_conversation_at_the_first_attempt(connected, broker, own, make):
    versions = {"strict": (4, 5), "only 5": (5,), "only 3.1.1": (4,)}.get(make)
    if versions:
        broker = own(StrictBroker(most_bytes=4 << 20, versions=versions).start())
    port = own(Loop()).amqtt() if make == "amqtt" else broker.port
    probe = own(Probe(["#"], version=5 if make == "only 5" else 3, port=port))
    probe.may_publish("state", "kept", retain=True)
    probe.may_publish("terminal/old/request", json.dumps(BET), retain=True)
    with connected(port) as heard:
        session, retained, _ = heard.wait(Connected)[0]
        assert retained == b"kept"
        probe.send("terminal/a/request", BET | {"reference": "r"})
        assert heard.wait(Bet) == [Bet("a", "x", 1, 1, 1, {"tie": 100}, "r")]
        assert probe.ask(SYNC)["events"] == []
        texts = ["", "é" * 60, "x" * 20_000, "y" * 3_000_000]
        numbers = [session.publish("event", text) for text in texts]
        assert [ack.message_id for ack in heard.wait(Acknowledged, 4)] == numbers
        wait_for(lambda: probe.texts("event") == texts)
        assert not any(isinstance(news, Disconnected | Reply) for news in heard)
    wait_for(lambda: probe.texts("status") == ["offline"])
    assert not versions or broker.violations == []


def test_a_frozen_broker_is_given_up_on_and_taken_up_again(connected, broker):
    with connected(broker.port, keepalive_seconds=2) as heard:
        session = heard.wait(Connected)[0].session
        broker.process.send_signal(signal.SIGSTOP)
        for _ in range(200):
            session.publish("event", "x" * 100_000)
        assert heard.wait(Disconnected)[0].detail == "the broker has stopped answering"
        broker.process.send_signal(signal.SIGCONT)
        session, _, receive_maximum = heard.wait(Connected, 2)[1]
        number = session.publish("event", "again")
        assert (heard.wait(Acknowledged)[0].message_id, receive_maximum) == (number, 20)


def test_stopping_does_not_wait_for_a_frozen_broker(connected, broker):
    with connected(broker.port, keepalive_seconds=300) as heard:
        heard.wait(Connected)
        broker.process.send_signal(signal.SIGSTOP)
    with connected(broker.port, keepalive_seconds=300) as heard:
        pass
    assert not any(isinstance(news, Connected) for news in heard)


def test_a_request_is_read_whatever_properties_it_bears(connected, broker, own):
    """In MQTT 5, paho would drop the connection over this byte-order mark."""
    properties = Properties(PacketTypes.PUBLISH)
    properties.UserProperty = ("make", "\ufeff" + "x" * 300)
    with connected(broker.port) as heard:
        heard.wait(Connected)
        topic = "tableside/t1/terminal/a/request"
        own(Probe(port=broker.port)).client.publish(
            topic, json.dumps(BET), 1, properties=properties
        )
        assert heard.wait(Bet)[0].id == "x"


def test_a_large_request_is_refused_and_a_huge_one_stops_nobody(connected, broker, own):
    probe = own(Probe(["terminal/+/reply"], port=broker.port))
    with connected(broker.port) as heard:
        heard.wait(Connected)
        large = BET | {"padding": " " * MOST_PACKET_BYTES}
        assert probe.ask(large, "large")["reason"] == "malformed"
        for name in ("a", "b"):
            probe.may_publish(f"terminal/huge-{name}/request", b" " * (2 * MOST_UNFINISHED_BYTES))
            heard.ask_until_heard(probe, name)
        assert not any(isinstance(news, Disconnected) for news in heard)


def test_what_is_no_broker_is_an_outage(connected):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        connected(server.getsockname()[1]) as heard,
    ):
        for _ in range(3):
            with server.accept()[0] as visitor:
                visitor.recv(1024)
                visitor.sendall(b"\xff" * 100)
        assert "does not speak MQTT" in heard.wait(Disconnected)[0].detail


def test_catch_ups_keep_to_receive_maximum_and_outlive_a_lost_acknowledgement(
    connected, own, monkeypatch
):
    monkeypatch.setattr(window, "PATIENCE_MS", 1000)
    strict = own(StrictBroker(receive_maximum=1).start())
    probe = own(Probe(["terminal/+/reply"], version=3, port=strict.port))
    with connected(strict.port) as heard:
        heard.wait(Connected)
        strict.lose_acks("terminal/0/reply")
        for number in range(30):
            probe.send(f"terminal/{number}/request", SYNC if number < 20 else "junk")
        wait_for(lambda: len(probe.heard) == 29)
        assert not any(isinstance(news, Disconnected) for news in heard)
    assert strict.violations == []


def test_a_message_larger_than_the_broker_takes_is_not_sent(connected, own):
    strict = own(StrictBroker(most_bytes=1000).start())
    with connected(strict.port) as heard:
        number = heard.wait(Connected)[0].session.publish("event", "x" * 1000)
        assert heard.wait(Acknowledged) == [Acknowledged(number, 0x95)]
    assert strict.violations == []


def test_a_catch_up_that_cannot_be_read_is_refused_alone(connected, broker, own, tmp_path):
    probe = own(Probe(["terminal/+/reply"], port=broker.port))
    with connected(broker.port) as heard:
        heard.wait(Connected)
        (tmp_path / "table.db").rename(tmp_path / "aside")
        assert probe.ask(SYNC)["reason"] == "damaged"
        assert heard.wait(Unreadable)
        (tmp_path / "aside").rename(tmp_path / "table.db")
        assert probe.ask(SYNC)["type"] == "events"


@pytest.mark.parametrize("shared", [False, True])
def test_a_flooder_is_named_and_others_are_heard(connected, tmp_path, own, monkeypatch, shared):
    monkeypatch.setattr(admission, "FLOOD_SECONDS", 1.5)
    monkeypatch.setattr(listening, "SKIM_SECONDS", 0.7)
    listeners = f"{DEFAULTS}listener {(port := free_port())} 127.0.0.1\n"
    broker = own(Broker(tmp_path, listeners + "use_username_as_clientid true\n" * shared).start())
    probe = own(Probe(["terminal/+/reply"], port=broker.port))
    with connected(port, username="table") as heard:
        heard.wait(Connected)
        heard.ask_until_heard(probe, "known")
        flooder = flood.start(broker.port, math.inf)
        try:
            wait_for(lambda: heard.health("terminals")[0] == "flooded")
            assert heard.health("terminals")[1] == "too many requests from terminal flooder"
            # It may yet be behind the start of the flood.
            heard.ask_until_heard(probe, "known", "again")
            if not shared:
                for number in range(20):
                    probe.send("terminal/known/request", BET | {"id": number})
                heard.ask_until_heard(probe, "newcomer")
                known = [
                    it.id
                    for it in heard.wait(Bet)
                    if isinstance(it.id, int) and it.terminal == "known"
                ]
                assert known == list(range(20))
        finally:
            flooder.kill()
            flooder.wait()
        wait_for(lambda: heard.health("terminals")[0] == "ok")
        heard.ask_until_heard(probe, "later")
        assert not any(isinstance(news, Disconnected) for news in heard)


@pytest.mark.parametrize(
    "admits",
    [
        lambda name, others: 0x97 * any(it.startswith("tableside-") for it in others if name),
        lambda name, others: 0x85 * name.startswith("tableside-t1-"),
    ],
    ids=["one connection", "one client id"],
)
def test_a_broker_that_allows_no_second_connection_is_shared(connected, own, admits):
    strict = own(StrictBroker(admits=admits).start())
    probe = own(Probe(version=3, port=strict.port))
    with connected(strict.port) as heard:
        heard.wait(Connected)
        probe.send("terminal/a/request", SYNC)
        assert json.loads(heard.wait(Reply)[0].payload)["type"] == "events"


def test_the_bridge_and_a_stray_will_are_heard(connected, broker, own):
    probe = own(Probe(port=broker.port))
    probe.may_publish("bridge", "0", retain=True)
    with connected(broker.port) as heard:
        wait_for(lambda: heard.health("bridge")[0] == "down")
        probe.may_publish("bridge", "1", retain=True)
        wait_for(lambda: heard.health("bridge")[0] == "ok")
        probe.may_publish("status", "offline", retain=True)
        heard.wait(CalledOffline)


def test_a_spare_waits_and_a_replaced_daemon_leaves_in_silence(connected, broker, own):
    probe, holds = own(Probe(port=broker.port)), threading.Event()
    with connected(broker.port, holds.is_set, check_name=False) as heard:
        time.sleep(0.3)
        assert heard == []
        holds.set()
        heard.wait(Connected)
        holds.clear()
        assert heard.wait(Disconnected)[0].detail == "this daemon does not hold the table"
    probe.may_publish("event", "last")
    wait_for(lambda: probe.heard)
    assert probe.heard == [("event", "last")]


@pytest.mark.parametrize("run", ["theirs", None], ids=["this release", "the first release"])
def test_a_namesake_is_given_way_to_only_if_it_is_alive(connected, broker, own, monkeypatch, run):
    other = own(Probe(["terminal/+/request", "status"], port=broker.port))
    state = json.dumps({"phase": "betting", "run": run})
    other.may_publish("state", state, retain=True)
    other.may_publish("status", "online", retain=True)

    def live():
        if run:
            other.send("state", state, retain=True)
        for topic in {topic for topic, _ in list(other.heard)} - {"status"}:
            other.send(topic.replace("request", "reply"), "{}")
        time.sleep(0.05)

    with connected(broker.port) as heard:
        wait_for(lambda: live() or heard)
        monkeypatch.setattr(namesake, "PROOF_SECONDS", 0.1)
        time.sleep(0.5)  # it has fallen silent, as in a restart
        assert [news.status for news in heard] == ["duplicate"]
        assert "another daemon is publishing as table t1" in heard[0].detail
    assert other.texts("status") == ["online"]
    with connected(broker.port) as heard:
        assert heard.wait(Connected)[0].retained == state.encode()
