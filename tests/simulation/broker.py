"""The broker, and the daemon's connection to it."""

import json
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

from controller.mqtt import intake, replies
from controller.mqtt.arrivals import Acknowledged, Connected, Disconnected
from controller.mqtt.intake import Intake, Table

KEEPALIVE_MS = 10_000
REQUESTS_PER_SECOND = 4
PAGE_BYTES = 1 << 20
QUOTA = 0x97


class Session:
    """It sends what the real `Outbox` gives it, and hands requests to the real `Intake`."""

    def __init__(self, broker, process):
        self._broker, self.process, self._world = broker, process, process.world
        self.in_transit = []
        self.refused = None  # the first record that met the quota, until it is sent again
        self._last_id = 0
        inbox, outbox = process.inbox, process.engine.outbox
        table = Table("t1", Path(), inbox.put, inbox.busy, lambda: outbox.head, str)
        self._intake = Intake(REQUESTS_PER_SECOND, table)

    def publish(self, topic, payload, *, retain=False):
        self._world.audience.check_on_disk(self.process, topic, payload)
        if self._world.studio:
            self._world.studio.check_may_publish(self.process, topic, payload)
        self._last_id += 1
        self.process.once_committed(self._send, (self._last_id, topic, payload))
        return self._last_id

    def abandon(self, why):
        self._world.clock.after(1, self._broker.give_up, self)

    def _send(self, message):
        if not self.in_transit:
            self._world.clock.after(self._world.rng.randint(1, 200), self._broker.take, self)
        self.in_transit.append(message)

    def hear(self, asker, payload):
        self._intake.take(asker, payload, self._world.clock.ms / 1000)
        self._serve()

    def _serve(self):
        process, waiting = self.process, self._intake
        waiting.hand_over(self._world.clock.ms / 1000)
        while reply := waiting.next_refusal() or (waiting.waiting and self._next_page()):
            self._send((None, replies.reply_topic(reply.asker), reply.payload))
        if waiting.waiting:
            process.threads.after(50, "broker", self._serve)
        process.wake()

    def _next_page(self):
        with patch.object(
            intake, "open_reader", lambda _: nullcontext(self.process.engine.journal)
        ):
            return self._intake.next_page(PAGE_BYTES)


class Broker:
    def __init__(self, world):
        self._world = world
        self.session = None
        self._window = world.rng.choice((1, 5, 20, 20, 256))  # its Receive Maximum
        self._loses_ack = False
        self.retained = None

    @property
    def retained_seq(self):
        return json.loads(self.retained)["seq"] if self.retained else 0

    @property
    def _away(self):
        return "broker-down" in self._world.active or "broker-frozen" in self._world.active

    def take(self, session):
        if session is not self.session or self._away:
            return
        messages, session.in_transit = session.in_transit, []
        codes = [(message[0], self._pass_on(session, *message[1:])) for message in messages]
        acks = [Acknowledged(*code) for code in codes if code[0]]
        if self._loses_ack and acks:
            self._loses_ack = False
            del acks[self._world.rng.randrange(len(acks))]
        session.process.put("broker", *acks)

    def _pass_on(self, session, topic, payload):
        """Gives the reason code. Nothing overtakes a record that met the quota."""
        world = self._world
        if topic == "state":
            self.retained = payload
        elif topic == "status":
            pass
        elif topic in ("event", "ledger") and (session.refused or "broker-quota" in world.active):
            session.refused = session.refused or payload
            if "broker-quota" in world.active or payload != session.refused:
                return QUOTA
            session.refused = None
            world.audience.hear(topic, payload)
        else:
            world.audience.hear(topic, payload)
        return 0

    def request(self, asker, payload, request_id=None):
        if self.session and not self._away:
            process = self.session.process
            process.arrived_ms.setdefault(request_id, self._world.clock.ms)
            process.threads.run("broker", self.session.hear, asker, payload)

    def connect(self):
        if process := self._world.process:
            process.threads.run("broker", self._connect, process)

    def _connect(self, process):
        fence = process.engine.fence
        connected = self.session and self.session.process is process
        if not (connected or self._away or (fence and not fence.may_speak())):
            self.disconnect()  # a broker has one connection for each client's name
            self.session = Session(self, process)
            retained = self.retained and self.retained.encode()
            process.put("broker", Connected(self.session, retained, self._window))

    def disconnect(self, process=None):
        """Some of what was on its way arrives, and none of it is acknowledged."""
        session = self.session
        if session and process in (None, session.process):
            self.session, messages = None, session.in_transit
            for _, topic, payload in messages[: self._world.rng.randint(0, len(messages))]:
                self._pass_on(session, topic, payload)
            session.process.put("broker", Disconnected("the connection was lost"))

    def give_up(self, session):
        if session is self.session:
            self.disconnect()
            self._world.clock.after(1000, self.connect)

    # Faults

    def go_down(self):
        world = self._world
        world.endure("broker-down", world.outage_ms() * 3, self.connect)
        self.disconnect()
        if not world.tail_unnoticed and world.rng.random() < 0.3:
            self.retained = None

    def freeze(self):
        world = self._world
        world.clock.after(KEEPALIVE_MS, self.disconnect)
        world.endure("broker-frozen", KEEPALIVE_MS + world.outage_ms(), self.connect)

    def lose_ack(self):
        self._loses_ack = True
