"""One connection to the broker. Only the thread that runs it ever calls paho.

Each connection has a client of its own. A client that reconnected would resend from its own
queue, out of step with the journal, which is the only outbox.
"""

import itertools
import select
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import MQTTMessage
from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from controller.config.sections import MqttSettings
from controller.mqtt import replies
from controller.mqtt.admission import Gate, Pacer
from controller.mqtt.arrivals import Acknowledged, Connected, News
from controller.mqtt.client import new_client
from controller.mqtt.framing import Wire
from controller.mqtt.requests import Refusal
from controller.table.inputs import Bet

GOODBYE_SECONDS = 1.0
IDLE_MS = 250
PACING_MS = 4
FLOOD_PAUSE_SECONDS = 0.001
MOST_READS = 16  # before what waits to be sent has its turn
MOST_PACKET_BYTES = 4 << 20
MOST_IN_FLIGHT = 10_000
MOST_WAITING = 20_000  # requests and replies held here; past this, requests go unread

_NUMBERS = itertools.count(1)


class BrokerSession:
    def __init__(
        self,
        settings: MqttSettings,
        table: str,
        protocol: MQTTProtocolVersion,
        gate: Gate,
        tell: Callable[[News | Bet], None],
        busy: Callable[[], bool],
    ) -> None:
        self._settings, self._table, self._protocol = settings, table, protocol
        self._gate, self._tell, self._busy = gate, tell, busy
        self._root = f"tableside/{table}/"
        self._waiting: deque[tuple[int, str, str, bool]] = deque()
        self._in_flight: dict[int, int] = {}  # from packet ids, which wrap, to numbers
        self._packet_id = 0
        self._pacer = Pacer(settings.requests_per_second)
        self._window = self._offered = MOST_IN_FLIGHT
        self._cautious = False
        self._retained: bytes | None = None
        self._bell: socket.socket | None = None
        self._wire_lock = threading.Lock()  # this session's thread lets go of it only to sleep
        self._asleep = self._flooded = self._connected = False
        self.trouble = "the connection was lost"

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> int:
        """Safe from any thread."""
        number = next(_NUMBERS)
        self._waiting.append((number, topic, payload, retain))
        # On an idle connection, waking its thread would take longer than sending.
        if not self._in_flight and self._wire_lock.acquire(blocking=False):
            with suppress(OSError):  # its thread meets the same error
                self._send()
            self._wire_lock.release()
        if self._asleep and self._bell and (self._waiting or self._wire.unsent):
            self._asleep = False
            with suppress(OSError):
                self._bell.send(b"!")
        return number

    @property
    def overran(self) -> bool:
        """It ended with more in flight than the broker had offered to take."""
        return len(self._in_flight) > self._offered

    def run(self, stopping: Callable[[], bool], *, cautious: bool) -> None:
        """Until it fails, or `stopping` says so. Raises `OSError` if it is never made.

        Mosquitto offers to take 20 messages at a time but takes any number, and keeping to 20
        would put cards behind replies. A `cautious` session keeps to the offer.
        """
        self._cautious = cautious
        self._wire_lock.acquire()
        self._open()
        self._bell, self._ear = socket.socketpair()
        try:
            while self._client.socket() and not stopping():
                self._turn()
            if self._client.socket() and self._connected:
                self._say_goodbye()
        except OSError as error:
            self.trouble = f"the connection was lost: {error}"
        finally:
            for end in (self._wire, self._bell, self._ear):
                end.close()

    def _open(self) -> None:
        settings, properties = self._settings, None
        client = self._client = new_client(
            settings, f"tableside-{self._table}", protocol=self._protocol, reconnect=False
        )
        if self._protocol == MQTTProtocolVersion.MQTTv5:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.MaximumPacketSize = MOST_PACKET_BYTES
        create_socket: Callable[[], Any] = client._create_socket

        def create_wire() -> Wire:
            self._wire = Wire(
                create_socket(), self._hear, self._acknowledged, properties=properties is not None
            )
            return self._wire

        client._create_socket = create_wire  # type: ignore[method-assign, assignment]
        client.will_set(self._root + "status", "offline", qos=1, retain=True)
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_unsubscribe = lambda *_: self._tell(Connected(self, self._retained))
        client.on_message = self._on_message
        client.on_disconnect = self._on_disconnect
        client.connect(
            settings.host, settings.port, settings.keepalive_seconds, properties=properties
        )

    def _send(self) -> None:
        while self._sendable():
            number, topic, payload, retain = self._waiting.popleft()
            packet_id = self._free_packet_id()
            self._in_flight[packet_id] = number
            self._wire.publish(packet_id, (self._root + topic).encode(), payload.encode(), retain)
        self._wire.flush()

    def _turn(self) -> None:
        client, wire = self._client, self._wire
        client.loop_write()
        self._send()
        self._sleep()
        for _ in range(MOST_READS):
            drained = wire.fill()
            while wire.pending() and not client.loop_read():
                pass
            for request in self._pacer.due(time.monotonic()):
                self._tell(request)
            if drained or not client.socket():
                break
        self._flooded &= drained
        client.loop_misc()

    def _free_packet_id(self) -> int:
        while True:
            self._packet_id = self._packet_id % 0xFFFF + 1
            if self._packet_id not in self._in_flight:
                return self._packet_id

    def _sendable(self) -> bool:
        return bool(self._waiting) and len(self._in_flight) < self._window

    def _sleep(self) -> None:
        """Until there is something to read or to send."""
        if self._flooded:
            # A flood is far cheaper to discard in heaps than a message at a time.
            self._flooded = False
            time.sleep(FLOOD_PAUSE_SECONDS)
        poll = select.poll()
        poll.register(self._ear, select.POLLIN)
        poll.register(self._wire, select.POLLIN | (select.POLLOUT if self._wire.unsent else 0))
        self._asleep = True
        self._wire_lock.release()
        ready = poll.poll(0 if self._sendable() else PACING_MS if self._pacer else IDLE_MS)
        self._wire_lock.acquire()
        self._asleep = False
        if any(number == self._ear.fileno() for number, _ in ready):
            self._ear.recv(4096)

    def _say_goodbye(self) -> None:
        self.publish("status", "offline", retain=True)
        deadline = time.monotonic() + GOODBYE_SECONDS
        while self._waiting or self._in_flight:
            if not self._client.socket() or time.monotonic() > deadline:
                return  # with no DISCONNECT, the broker sends the will
            self._turn()
        self._client.disconnect()

    def _on_connect(
        self, _: object, __: None, flags: object, reason: ReasonCode, offer: Any
    ) -> None:
        if reason.is_failure:
            self.trouble = f"the broker refused the connection: {reason}"
            return
        self._connected = True
        self._offered = min(self._offered, getattr(offer, "ReceiveMaximum", self._offered))
        if self._cautious:
            self._window = self._offered
        # At QoS 1 a broker holds requests back until earlier ones are acknowledged, and drops them
        # when a flood has filled its queue. The session is clean, so QoS 0 loses nothing more.
        topics = ("state", "terminal/+/request", "ledger/request")
        self._client.subscribe([(self._root + topic, 0) for topic in topics])

    def _on_subscribe(
        self, _: object, __: None, mid: int, reasons: list[ReasonCode], properties: object
    ) -> None:
        if any(reason.is_failure for reason in reasons):
            self.trouble = f"the broker's ACL does not let the table read under {self._root}"
            self._client.disconnect()
        else:
            # Nothing says that there is no retained state, but any comes before the next answer.
            self._client.unsubscribe(self._root + "state")

    def _acknowledged(self, packet_id: int, accepted: bool) -> None:
        if number := self._in_flight.pop(packet_id, None):
            self._tell(Acknowledged(number, accepted))

    def _on_disconnect(
        self, _: object, __: None, flags: Any, reason: ReasonCode, properties: object
    ) -> None:
        if reason == "Keep alive timeout":
            self.trouble = "the broker has stopped answering"
        elif flags.is_disconnect_packet_from_server:
            self.trouble = f"the broker ended the connection: {reason}"

    def _on_message(self, _: object, __: None, message: MQTTMessage) -> None:
        """amqtt may send at a higher QoS than was asked for."""
        self._hear(message.topic.encode(), bytes(message.payload), message.retain)

    def _hear(self, topic: bytes, payload: bytes, retained: bool) -> bool:
        match topic.decode(errors="replace").split("/"):
            case ["tableside", self._table, "state"]:
                self._retained = payload
            # A retained request is an old one.
            case ["tableside", self._table, "terminal", name, "request"] if name and not retained:
                return self._on_request(name, payload)
            case ["tableside", self._table, "ledger", "request"] if not retained:
                return self._on_request(replies.WALLET, payload)
        return True

    def _on_request(self, asker: str, payload: bytes) -> bool:
        request = None
        if len(self._waiting) + len(self._pacer) < MOST_WAITING:
            request = self._gate.admit(asker, payload, time.monotonic(), busy=self._busy())
        if request is None:
            self._flooded = True
        elif isinstance(request, Refusal):
            self.publish(replies.reply_topic(asker), replies.answer(*request))
        else:
            self._pacer.put(asker, request, time.monotonic())
        return request is not None
