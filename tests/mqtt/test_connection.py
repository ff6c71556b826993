"""The daemon's connection by itself, against real brokers."""

import json
import signal
import socket
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from controller.config.sections import MqttSettings
from controller.mqtt.arrivals import Acknowledged, Connected, Disconnected
from controller.mqtt.connection import Connection
from controller.mqtt.session import MOST_PACKET_BYTES
from controller.table.inputs import Bet
from tests.mqtt.floor import Broker, Probe
from tests.support.waiting import wait_for
from tests.terminal.running import Loop

BET = {"id": "x", "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"tie": 100}}


class Heard(list):
    def wait(self, kind, count=1):
        def found():
            return [news for news in list(self) if isinstance(news, kind)]

        wait_for(lambda: len(found()) >= count, lambda: self[-5:])
        return found()


@contextmanager
def connected(port, **settings):
    heard = Heard()
    connection = Connection(MqttSettings(port=port, **settings), "t1", heard.append, lambda: False)
    thread = threading.Thread(target=connection.run, daemon=True)
    thread.start()
    try:
        yield heard
        assert thread.is_alive()
    finally:
        connection.stop()
        thread.join(30)
    assert not thread.is_alive()


@pytest.fixture
def broker(tmp_path):
    with closing(Broker(tmp_path).start()) as broker:
        yield broker


@pytest.mark.parametrize("make", ["mosquitto", "amqtt"])
def test_a_whole_conversation_at_the_first_attempt(broker, make):
    with ExitStack() as stack:
        port = broker.port if make == "mosquitto" else stack.enter_context(closing(Loop())).amqtt()
        probe = stack.enter_context(closing(Probe(["#"], version=3, port=port)))
        probe.may_publish("state", "kept", retain=True)
        probe.may_publish("terminal/old/request", json.dumps(BET), retain=True)
        with connected(port) as heard:
            session, retained = heard.wait(Connected)[0]
            assert retained == b"kept"
            probe.send("terminal/a/request", BET)
            assert heard.wait(Bet) == [Bet("a", "x", 1, 1, 1, {"tie": 100})]
            texts = ["", "é" * 60, "x" * 20_000, "y" * 3_000_000]
            numbers = [session.publish("event", text) for text in texts]
            assert heard.wait(Acknowledged, 4) == [Acknowledged(number) for number in numbers]
            wait_for(lambda: probe.texts("event") == texts)
            assert not any(isinstance(news, Disconnected) for news in heard)
        wait_for(lambda: probe.texts("status") == ["offline"])


def test_a_frozen_broker_is_given_up_on_and_taken_up_again(broker):
    with connected(broker.port, keepalive_seconds=2) as heard:
        session = heard.wait(Connected)[0].session
        broker.process.send_signal(signal.SIGSTOP)
        for _ in range(200):
            session.publish("event", "x" * 100_000)
        assert heard.wait(Disconnected)[0].detail == "the broker has stopped answering"
        broker.process.send_signal(signal.SIGCONT)
        # Now it keeps to the broker's 20 at a time.
        session = heard.wait(Connected, 2)[1].session
        numbers = [session.publish("event", "again") for _ in range(100)]
        assert heard.wait(Acknowledged, 100) == [Acknowledged(number) for number in numbers]


def test_stopping_does_not_wait_for_a_frozen_broker(broker):
    with connected(broker.port, keepalive_seconds=300) as heard:
        heard.wait(Connected)
        broker.process.send_signal(signal.SIGSTOP)
    with connected(broker.port, keepalive_seconds=300) as heard:
        pass
    assert not any(isinstance(news, Connected) for news in heard)


def test_a_request_is_read_whatever_properties_it_bears(broker):
    """paho would drop the connection over this byte-order mark."""
    properties = Properties(PacketTypes.PUBLISH)
    properties.UserProperty = ("make", "\ufeff" + "x" * 300)
    with connected(broker.port) as heard, closing(Probe(port=broker.port)) as probe:
        heard.wait(Connected)
        topic = "tableside/t1/terminal/a/request"
        probe.client.publish(topic, json.dumps(BET), 1, properties=properties)
        assert heard.wait(Bet)[0].id == "x"


def test_a_request_too_large_to_be_delivered_does_not_end_the_connection(broker):
    with connected(broker.port) as heard, closing(Probe(port=broker.port)) as probe:
        heard.wait(Connected)
        probe.send("terminal/a/request", " " * (MOST_PACKET_BYTES + 1))
        probe.send("terminal/a/request", BET)
        heard.wait(Bet)
        assert [type(news) for news in heard] == [Connected, Bet]


def test_what_is_no_broker_is_an_outage():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        connected(server.getsockname()[1]) as heard,
    ):
        for _ in range(2):
            with server.accept()[0] as visitor:
                visitor.recv(1024)
                visitor.sendall(b"\xff" * 100)
        assert "does not speak MQTT" in heard.wait(Disconnected)[0].detail
