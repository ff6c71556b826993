"""One connection to the broker, through paho's interface for an outside event loop.

Each connection has a client of its own. A client that reconnected would resend from its own
queue, out of step with the journal, which is the only outbox.
"""

import select
import socket
import ssl
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from paho.mqtt.client import MQTTMessage
from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from controller.config.sections import MqttSettings
from controller.mqtt.arrivals import Acknowledged
from controller.mqtt.client import new_client
from controller.mqtt.outbox import FIRST_FAILURE, PACKET_TOO_LARGE, WINDOW

V3, V5 = MQTTProtocolVersion.MQTTv311, MQTTProtocolVersion.MQTTv5

IDLE_SECONDS = 0.2
ANSWER_SECONDS = 10  # for the broker to answer a connection or a subscription
GOODBYE_SECONDS = 1.0
MOST_READS = 16  # before others have their turn
MOST_PACKET_BYTES = 4 << 20  # which only MQTT 5 can ask a broker to keep to
MOST_UNFINISHED_BYTES = 32 << 20
HEADER_BYTES = 16
HUNG_UP = "what answers there closed the connection, or does not speak MQTT"

_LINUX = sys.platform == "linux"
_TCP_INFO = struct.Struct("128xQ")  # up to Linux's count of the bytes received


class Message(NamedTuple):
    topic: str  # under the table's own
    payload: bytes
    retained: bool


class Refused(ConnectionError):
    def __init__(self, reason: ReasonCode) -> None:
        super().__init__(f"the broker refused the connection: {reason}")
        self.reason = reason


class Session:
    """`publish` and `abandon` are safe from any thread. What arrives waits here to be taken."""

    def __init__(
        self,
        settings: MqttSettings,
        table: str,
        client_id: str,
        protocol: MQTTProtocolVersion,
        stopping: Callable[[], bool],
    ) -> None:
        self._settings, self._protocol, self._stopping = settings, protocol, stopping
        self.root = f"tableside/{table}/"
        self.messages: deque[Message] = deque()
        self.acknowledgements: deque[Acknowledged] = deque()
        self.trouble: str | None = None  # why it has ended
        self.overfed = False  # it ended over a message that was too large
        self.hung_up = False  # it ended before any answer
        self.receive_maximum, self.most_bytes = WINDOW, sys.maxsize  # as the broker asks
        self._answer: ReasonCode | None = None
        self._granted: dict[int, list[ReasonCode]] = {}
        self._packets = self._finished_at = self._unsent = self._in_flight = 0
        self._lock = threading.Lock()
        client = self._client = new_client(settings, client_id, protocol=protocol, reconnect=False)
        client.max_inflight_messages = 0  # whoever publishes keeps a `Window`
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_subscribe = client.on_unsubscribe = self._on_subscribe
        client.on_message, client.on_publish = self._on_message, self._on_publish

    def open(self, *, will: bool = False, capped: bool = True) -> "Session":
        """Raises `OSError` unless the broker accepts it."""
        settings, properties = self._settings, None
        if self._protocol == V5 and capped:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.MaximumPacketSize = MOST_PACKET_BYTES
        if will:
            self._client.will_set(self.root + "status", "offline", qos=1, retain=True)
        self._client.connect(
            settings.host, settings.port, settings.keepalive_seconds, properties=properties
        )
        self.wait_until(lambda: self._answer is not None)
        if self._answer is not None and self._answer.is_failure:
            raise Refused(self._answer)
        return self

    def subscribe(self, topics: Iterable[str]) -> int | None:
        """At QoS 0, since at 1 a broker holds messages back, and drops them behind a flood."""
        with self._lock:
            return self._client.subscribe([(self.root + topic, 0) for topic in topics])[1]

    def unsubscribe(self, topics: Iterable[str]) -> int | None:
        with self._lock:
            return self._client.unsubscribe([self.root + topic for topic in topics])[1]

    def ping(self) -> int | None:
        """A request that changes nothing. Its answer comes behind all that was already due."""
        return self.unsubscribe(["unused"])

    def answered(self, request: int | None) -> bool:
        return request in self._granted

    def granted(self, request: int | None) -> list[bool]:
        """Wait for the broker's answer to a request. Raises `OSError` if none comes."""
        self.wait_until(lambda: self.answered(request))
        return [not reason.is_failure for reason in self._granted.pop(request or 0)]

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> int:
        data, topic = payload.encode(), self.root + topic
        with self._lock:
            if len(data) + len(topic.encode()) + HEADER_BYTES <= self.most_bytes:
                self._in_flight += 1
                return self._client.publish(topic, data, 1, retain).mid
            # The broker would end the connection over it.
            self._unsent -= 1
            self.acknowledgements.append(Acknowledged(self._unsent, PACKET_TOO_LARGE))
            return self._unsent

    def abandon(self, why: str) -> None:
        self.trouble = self.trouble or why

    def close(self, *, quietly: bool = True) -> None:
        """Unless it is closed `quietly`, the broker publishes its will."""
        self.abandon("the connection was closed")
        with self._lock:
            if quietly:
                self._client.disconnect()
            if connection := self._client.socket():
                connection.close()

    def say_goodbye(self) -> None:
        """With no room in the window, or no answer, it is left to the will."""
        if self._in_flight < self.receive_maximum:
            said = self.publish("status", "offline", retain=True)
            deadline = time.monotonic() + GOODBYE_SECONDS
            while not self.trouble and time.monotonic() < deadline:
                wait([self])
                self.read()
                if (code := dict(self.acknowledgements).get(said)) is not None:
                    self.close(quietly=code < FIRST_FAILURE)

    def wait_until(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + ANSWER_SECONDS
        while not done():
            if self.trouble or self._stopping() or time.monotonic() > deadline:
                self.abandon("the broker does not answer")
                self.close(quietly=False)
                raise ConnectionError(self.trouble)
            wait([self])
            self.read()

    def read(self) -> bool:
        """Take in some of what has come, and say whether that was all."""
        client = self._client
        with self._lock:
            if self.trouble:
                return True
            first, drained = self._packets, False
            for _ in range(MOST_READS):
                before = self._packets
                if drained := bool(client.loop_read()) or self._packets == before:
                    break
            if client.want_write():
                client.loop_write()
            client.loop_misc()
            connection: Any = client.socket()
            if connection is None:
                self.abandon("the connection was lost")
            elif _LINUX:
                with suppress(OSError):
                    self._mind(connection, finished=self._packets > first)
            return drained

    def _mind(self, connection: socket.socket, *, finished: bool) -> None:
        # By default Mosquitto holds each small message until the last is acknowledged by TCP.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        # paho gathers a message of any size before it says a word, so the kernel is asked.
        about = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
        received = _TCP_INFO.unpack(about.ljust(_TCP_INFO.size, b"\0"))[0]
        if finished:
            self._finished_at = received
        elif received - self._finished_at > MOST_UNFINISHED_BYTES:
            self.overfed = True
            self.abandon(f"a message of more than {MOST_UNFINISHED_BYTES >> 20} MB was sent to it")

    def discard(self, most_bytes: int) -> bytes:
        """Take bytes from the socket, unparsed. After this, the session can only be closed."""
        try:
            connection = self._client.socket()
            if connection and (data := connection.recv(most_bytes)):
                return data
        except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
            return b""
        except OSError:
            pass
        self.abandon("the connection was lost")
        return b""

    def watch(self, poll: "select.poll") -> bool:
        """Add its socket to `poll`, and say whether there is work without waiting."""
        connection: Any = self._client.socket()
        if self.trouble or connection is None or (number := connection.fileno()) < 0:
            return True
        poll.register(number, select.POLLIN | (select.POLLOUT if self._client.want_write() else 0))
        # TLS may hold whole messages that the socket no longer shows.
        with self._lock:
            return isinstance(connection, ssl.SSLSocket) and connection.pending() > 0

    def _on_connect(
        self, _: object, __: None, flags: object, reason: ReasonCode, offer: object
    ) -> None:
        self._answer = reason
        self._packets += 1
        self.receive_maximum = getattr(offer, "ReceiveMaximum", self.receive_maximum)
        self.most_bytes = getattr(offer, "MaximumPacketSize", self.most_bytes)

    def _on_disconnect(
        self, _: object, __: None, flags: Any, reason: ReasonCode, properties: object
    ) -> None:
        if reason == "Keep alive timeout":
            self.abandon("the broker has stopped answering")
        elif flags.is_disconnect_packet_from_server:
            self.abandon(f"the broker ended the connection: {reason}")
        elif self._answer is None:
            self.hung_up = True
            self.abandon(HUNG_UP)

    def _on_subscribe(
        self, _: object, __: None, mid: int, reasons: list[ReasonCode], properties: object
    ) -> None:
        self._packets += 1
        self._granted[mid] = reasons

    def _on_publish(
        self, _: object, __: None, mid: int, reason: ReasonCode, properties: object
    ) -> None:
        self._packets += 1
        self._in_flight -= 1
        self.acknowledgements.append(Acknowledged(mid, reason.value))

    def _on_message(self, _: object, __: None, message: MQTTMessage) -> None:
        self._packets += 1
        try:
            topic = message.topic
        except UnicodeDecodeError:
            return
        # amqtt hands a newcomer the retained messages of other clients' subscriptions.
        if topic.startswith(self.root):
            payload = bytes(message.payload)
            self.messages.append(Message(topic[len(self.root) :], payload, message.retain))


def wait(sessions: Sequence[Session], seconds: float = IDLE_SECONDS) -> None:
    """Until one of them has something to read or to write."""
    poll = select.poll()
    if not any(session.watch(poll) for session in sessions):
        poll.poll(seconds * 1000)
