"""Tables on brokers of a test's own making, and clients with narrow subscriptions."""

import os
import threading

from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from controller.config.sections import MqttSettings
from controller.mqtt.client import new_client
from tests.support.broker import Listener, Mosquitto
from tests.support.rig import Rig

PUBLIC = ("status", "state", "event")
DEFAULTS = "listener {port} 127.0.0.1\nallow_anonymous true\n"
TUNED = DEFAULTS + "set_tcp_nodelay true\nmax_inflight_messages 1000\nmax_queued_messages 100000\n"


class Broker(Mosquitto):
    """Mosquitto with nothing but `text`, in which {port} is filled in."""

    def __init__(self, folder, text=DEFAULTS):
        super().__init__(folder)
        user = "user root\n" if os.geteuid() == 0 else ""
        self._config.write_text(user + text.replace("{port}", str(self.port)))


class Probe(Listener):
    """Hears only `topics`. A `lasting` session is kept by the broker while it is away."""

    def __init__(
        self,
        topics=PUBLIC,
        table="t1",
        client_id="",
        version=5,
        lasting=False,
        will=None,
        **settings,
    ):
        self.root, self.heard = f"tableside/{table}/", []
        self.answer, self._acknowledged = None, {}
        broker, ready = MqttSettings(**settings), threading.Event()
        protocol = MQTTProtocolVersion.MQTTv5 if version == 5 else MQTTProtocolVersion.MQTTv311
        client = self.client = new_client(broker, client_id, protocol=protocol)
        client.reconnect_delay_set(0.1, 0.1)

        def on_connect(client, userdata, flags, reason, properties):
            self.answer = str(reason)
            if reason.is_failure:
                ready.set()
            else:
                client.subscribe([(self.root + topic, 1) for topic in topics])

        client.on_connect = on_connect
        client.on_subscribe = client.on_disconnect = lambda *_: ready.set()
        client.on_publish = lambda _, __, mid, reason, ___: self._acknowledged.update({mid: reason})
        client.on_message = lambda _, __, message: self.heard.append(
            (message.topic.removeprefix(self.root), message.payload.decode(errors="replace"))
        )
        if will:
            client.will_set(self.root + will[0], will[1], qos=1)
        if lasting:
            properties = Properties(PacketTypes.CONNECT)
            properties.SessionExpiryInterval = 600
            client.connect(broker.host, broker.port, clean_start=False, properties=properties)
        else:
            client.connect(broker.host, broker.port)
        client.loop_start()
        assert ready.wait(30)

    def may_publish(self, topic, payload="{}", retain=False):
        sent = self.client.publish(self.root + topic, payload, qos=1, retain=retain)
        sent.wait_for_publish(30)
        return not self._acknowledged[sent.mid].is_failure


def table_on(folder, port, name="t1", listener=None):
    """A rig whose table uses the broker at `port`. Closing it leaves that broker running."""
    folder.mkdir(exist_ok=True)
    rig = Rig(folder)
    rig.listener.close()
    rig.broker.close()
    rig.listener = listener or Probe(table=name, port=port)
    rig.configure(table={"id": name}, mqtt={"port": port})
    return rig
