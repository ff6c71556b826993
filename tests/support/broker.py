"""A real Mosquitto, and a subscriber that keeps all it hears."""

import json
import os
import subprocess
import threading
import uuid

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.shared import program
from tests.support.waiting import free_port, is_listening, wait_for


class Mosquitto:
    def __init__(self, folder, extra=""):
        self.port = free_port()
        self.process = None
        self._program = program("mosquitto")
        self._config = folder / f"mosquitto-{self.port}.conf"
        self._config.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
            f"max_queued_messages 100000\npersistence true\npersistence_location {folder}/\n"
            f"persistence_file mosquitto-{self.port}.store\n"
            + ("user root\n" if os.geteuid() == 0 else "")
            + extra
        )

    def start(self):
        command = [self._program, "-c", self._config]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "Mosquitto to listen")
        return self

    def stop(self):
        """Saves retained messages and lasting sessions."""
        self.process.terminate()
        self.process.wait()

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Listener:
    """Its session lasts, so it misses nothing while the broker restarts."""

    def __init__(self, port, table="t1"):
        self.root = f"tableside/{table}/"
        self.heard = []  # (topic, text)
        subscribed = threading.Event()
        client = self.client = Client(CallbackAPIVersion.VERSION2, uuid.uuid4().hex, False)
        client.reconnect_delay_set(0.1, 0.1)
        client.on_connect = lambda *_: client.subscribe(self.root + "#", 1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.heard.append(
            (message.topic.removeprefix(self.root), message.payload.decode(errors="replace"))
        )
        client.connect("127.0.0.1", port)
        client.loop_start()
        assert subscribed.wait(30)

    def texts(self, topic):
        return [text for heard_on, text in list(self.heard) if heard_on == topic]

    def on(self, topic):
        return [json.loads(text) for text in self.texts(topic)]

    def events(self, kind=None):
        """Each once, in the order first heard. A repeat must be the same to the byte."""
        texts = {}
        for text in self.texts("event"):
            assert texts.setdefault(json.loads(text)["seq"], text) == text
        return [event for event in map(json.loads, texts.values()) if kind in (None, event["type"])]

    def wait_events(self, kind, count=1, timeout=30):
        def recent():
            return f"{count} {kind}; the last events were {self.events()[-6:]}"

        wait_for(lambda: len(self.events(kind)) >= count, recent, timeout)
        return self.events(kind)

    @property
    def state(self):
        states = self.texts("state")
        return json.loads(states[-1]) if states else {}

    def wait_state(self, condition):
        return wait_for(
            lambda: (state := self.state) and condition(state) and state,
            lambda: f"another state than {self.state}",
        )

    def send(self, topic, payload, retain=False):
        text = payload if isinstance(payload, str | bytes) else json.dumps(payload)
        self.client.publish(self.root + topic, text, qos=1, retain=retain)

    def ask(self, request, terminal="a", timeout=30):
        """Send a terminal's request, and give the next reply that bears its id."""
        topic = f"terminal/{terminal}/reply"
        seen = len(self.texts(topic))
        self.send(f"terminal/{terminal}/request", request)
        return wait_for(
            lambda: [reply for reply in self.on(topic)[seen:] if reply.get("id") == request["id"]],
            f"a reply to {request}",
            timeout,
        )[0]

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
