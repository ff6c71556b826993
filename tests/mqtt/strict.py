"""A small broker that holds its clients to MQTT's rules, and misbehaves when it is told to.

It speaks MQTT 5 and 3.1.1. It acknowledges only once a client has paused, so that one which
ignores Receive Maximum is always caught. Subscribers get everything at QoS 0.
"""

import io
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass

from paho.mqtt.client import topic_matches_sub

from tests.mqtt.flood import packet, text

LOST = None


@dataclass
class _Rule:
    suffix: str
    code: int | None
    count: float


class StrictBroker(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, receive_maximum=5, most_bytes=1 << 20, versions=(4, 5), admits=None):
        """`admits` is given a client id and the ids that are connected, and gives a reason code."""
        super().__init__(("127.0.0.1", 0), _Client)
        self.port = self.server_address[1]
        self.receive_maximum, self.most_bytes = receive_maximum, most_bytes
        self.versions, self.admits = versions, admits or (lambda name, others: 0)
        self.violations, self.rules, self.retained, self.clients = [], [], {}, {}
        self.lock = threading.RLock()

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def lose_acks(self, suffix, count=1):
        """The next messages whose topic ends so are neither passed on nor acknowledged."""
        self.rules.append(_Rule(suffix, LOST, count))

    def refuse(self, suffix, code, count=1):
        self.rules.append(_Rule(suffix, code, count))

    def mend(self):
        self.rules = []

    def close(self):
        self.shutdown()
        self.server_close()
        for client in list(self.clients.values()):
            client.hang_up()

    def verdict(self, topic):
        for rule in self.rules:
            if rule.count > 0 and topic.endswith(rule.suffix):
                rule.count -= 1
                return rule.code
        return 0

    def pass_on(self, topic, payload, retain):
        if retain:
            self.retained[topic] = payload
        for client in list(self.clients.values()):
            if any(topic_matches_sub(wanted, topic) for wanted in client.filters):
                client.deliver(topic, payload, retained=False)


def _length(stream):
    size = 0
    for shift in range(0, 28, 7):
        (byte,) = stream.read(1)
        size |= (byte & 127) << shift
        if byte < 128:
            break
    return size


def _field(stream):
    return stream.read(int.from_bytes(stream.read(2)))


class _Client(socketserver.StreamRequestHandler):
    disable_nagle_algorithm, rbufsize = True, -1

    def handle(self):
        self.name, self.will, self.filters, self.owed, self.unanswered = None, None, set(), [], 0
        handlers = {1: self.connect, 3: self.publish, 8: self.subscribe, 10: self.unsubscribe}
        handlers |= {12: lambda *_: self.send(0xD0), 14: self.disconnect}
        with suppress(OSError, ValueError):
            while True:
                self.acknowledge_when_paused()
                (first,) = self.rfile.read(1)
                body = self.rfile.read(_length(self.rfile))
                with self.server.lock:
                    if len(body) + 5 > self.server.most_bytes:
                        self.violate("Maximum Packet Size", 0x95)
                    handlers[first >> 4](first, io.BytesIO(body))
        with self.server.lock:
            self.hang_up()

    def acknowledge_when_paused(self):
        if self.owed:
            self.request.setblocking(False)
            more = self.rfile.peek(1) or threading.Event().wait(0.002) or self.rfile.peek(1)
            self.request.setblocking(True)
            with self.server.lock:
                while self.owed and not more:
                    self.unanswered -= 1
                    self.send(0x40, self.owed.pop(0))

    def send(self, first, *parts):
        with suppress(OSError):
            self.request.sendall(packet(first, *parts))

    def skip_properties(self, stream):
        if self.version == 5:
            stream.read(_length(stream))

    @property
    def no_properties(self):
        return b"\0" * (self.version == 5)

    def violate(self, rule, code):
        self.server.violations.append(f"{self.name} broke {rule}")
        if self.version == 5:
            self.send(0xE0, bytes([code, 0]))
        raise ConnectionError

    def hang_up(self):
        if self.server.clients.get(self.name) is self:
            del self.server.clients[self.name]
            if self.will:
                self.server.pass_on(*self.will)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)

    def connect(self, first, body):
        server = self.server
        _field(body)
        self.version, flags, _, _ = body.read(4)
        if self.version not in server.versions:
            self.send(0x20, b"\0\1")
            raise ConnectionError
        self.skip_properties(body)
        name = _field(body).decode()
        if code := server.admits(name, set(server.clients)):
            self.send(0x20, bytes([0, code, 0]) if self.version == 5 else b"\0\5")
            raise ConnectionError
        if flags & 4:
            self.skip_properties(body)
            self.will = (_field(body).decode(), _field(body), flags & 32)
        if name in server.clients:
            server.clients[name].hang_up()
        self.name = name or str(id(self))
        server.clients[self.name] = self
        limits = b"\x21" + server.receive_maximum.to_bytes(2) + b"\x27"
        limits += server.most_bytes.to_bytes(4)
        self.send(0x20, b"\0\0", bytes([len(limits)]) + limits if self.version == 5 else b"")

    def publish(self, first, body):
        topic = _field(body).decode()
        number = body.read(2) if first & 6 else b""
        self.skip_properties(body)
        self.unanswered += bool(number)
        if first & 8:
            self.violate("the rule against sending again on one connection", 0x82)
        # The table holds its 3.1.1 connections to the same number.
        bound = self.version == 5 or self.name.startswith("tableside-")
        if bound and 5 in self.server.versions and self.unanswered > self.server.receive_maximum:
            self.violate("Receive Maximum", 0x93)
        code = self.server.verdict(topic)
        if code == 0:
            self.server.pass_on(topic, body.read(), first & 1)
        if number and code is not LOST:
            self.owed.append(number + (bytes([code]) if self.version == 5 else b""))

    def topics(self, body, option_bytes):
        self.skip_properties(body)
        while topic := _field(body).decode():
            body.read(option_bytes)
            yield topic

    def subscribe(self, first, body):
        number, wanted = body.read(2), list(self.topics(body, 1))
        self.filters.update(wanted)
        self.send(0x90, number, self.no_properties, bytes(len(wanted)))
        for topic, payload in self.server.retained.items():
            if any(topic_matches_sub(one, topic) for one in wanted):
                self.deliver(topic, payload, retained=True)

    def unsubscribe(self, first, body):
        number, unwanted = body.read(2), list(self.topics(body, 0))
        self.filters.difference_update(unwanted)
        self.send(0xB0, number, self.no_properties * (1 + len(unwanted)))

    def deliver(self, topic, payload, retained):
        self.send(0x30 | retained, text(topic), self.no_properties, payload)

    def disconnect(self, first, body):
        self.will = None
        raise ConnectionError
