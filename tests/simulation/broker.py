"""The broker, and the daemon's connection to it."""

import json

from controller.mqtt import replies
from controller.mqtt.admission import Gate
from controller.mqtt.arrivals import Acknowledged, Connected, Disconnected
from controller.mqtt.requests import Refusal

KEEPALIVE_MS = 10_000
REQUESTS_PER_SECOND = 4


class Session:
    def __init__(self, broker, world):
        self._broker, self._world = broker, world
        self.in_transit = []
        self._last_id = 0

    def publish(self, topic, payload, *, retain=False):
        self._world.audience.check_on_disk(topic, payload)
        if self._world.machine.dying:
            return 0
        if not self.in_transit:
            self._world.clock.after(self._world.rng.randint(1, 200), self._broker.take, self)
        self._last_id += 1
        self.in_transit.append((self._last_id, topic, payload))
        return self._last_id


class Broker:
    def __init__(self, world):
        self._world = world
        self._session = None
        self._gate = Gate(REQUESTS_PER_SECOND)
        self.retained = None

    @property
    def retained_seq(self):
        return json.loads(self.retained)["seq"] if self.retained else 0

    @property
    def _away(self):
        return "broker-down" in self._world.active or "broker-frozen" in self._world.active

    def take(self, session):
        if session is self._session and not self._away:
            messages, session.in_transit = session.in_transit, []
            self._pass_on(messages)
            self._world.machine.put(*[Acknowledged(message[0]) for message in messages])

    def _pass_on(self, messages):
        for _, topic, payload in messages:
            if topic == "state":
                self.retained = payload
            elif topic != "status":
                self._world.audience.hear(topic, payload)

    def request(self, asker, payload):
        if self._session is None or self._away:
            return
        request = self._gate.admit(asker, payload, self._world.clock.ms / 1000)
        if isinstance(request, Refusal):
            self._session.publish(replies.reply_topic(asker), replies.answer(*request))
        elif request:
            self._world.machine.put(request)

    def connect(self):
        machine = self._world.machine
        if machine.engine and self._session is None and not self._away:
            self._session = Session(self, self._world)
            machine.put(Connected(self._session, self.retained and self.retained.encode()))

    def disconnect(self):
        """Some of what was on its way arrives, and none of it is acknowledged."""
        session, self._session = self._session, None
        if session:
            self._pass_on(session.in_transit[: self._world.rng.randint(0, len(session.in_transit))])
            self._world.machine.put(Disconnected("the connection was lost"))

    def go_down(self):
        world = self._world
        world.endure("broker-down", world.outage_ms() * 3, self.connect)
        self.disconnect()
        if not world.machine.tail_unnoticed and world.rng.random() < 0.3:
            self.retained = None

    def freeze(self):
        world = self._world
        world.clock.after(KEEPALIVE_MS, self.disconnect)
        world.endure("broker-frozen", KEEPALIVE_MS + world.outage_ms(), self.connect)
