"""The connection to the broker, made again whenever it fails.

Each connection has a client of its own. A client that reconnected would resend from its own
queue, out of step with the journal, which is the only outbox.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from controller.config.sections import MqttSettings
from controller.mqtt import replies
from controller.mqtt.client import new_client, tls_context
from controller.mqtt.gate import Gate
from controller.mqtt.news import Acknowledged, Connected, Disconnected, News
from controller.mqtt.requests import Refusal
from controller.table.inputs import Bet

RETRY_SECONDS = 1.0
GOODBYE_SECONDS = 1.0
MOST_PACKET_BYTES = 4 << 20

_V5, _V311 = MQTTProtocolVersion.MQTTv5, MQTTProtocolVersion.MQTTv311


class Connection:
    def __init__(
        self,
        settings: MqttSettings,
        table: str,
        tell: Callable[[News | Bet], None],
        busy: Callable[[], bool],
    ) -> None:
        tls_context(settings)  # a bad certificate is a bad setting, not an outage
        self.settings, self.tell, self.busy = settings, tell, busy
        self.table = table
        self.gate = Gate(settings.requests_per_second)
        self.wake = threading.Event()
        self._stopping = False

    def run(self) -> None:
        protocol = _V5
        while not self._stopping:
            session = _Session(self, protocol)
            if session.open():
                self.wake.wait()
                self.wake.clear()
                session.close(polite=self._stopping)
            if session.crash:
                raise session.crash
            self.tell(Disconnected(session.trouble))
            # MQTT 5 says when a publish is denied, but not every broker speaks it.
            old_broker = protocol == _V5 and session.reached and not session.answered
            protocol = _V311 if old_broker else _V5
            if not (old_broker or self._stopping):
                self.wake.clear()
                self.wake.wait(RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping = True
        self.wake.set()


class _Session:
    def __init__(self, owner: Connection, protocol: MQTTProtocolVersion) -> None:
        self._owner, self._protocol = owner, protocol
        self._root = f"tableside/{owner.table}/"
        self._retained: bytes | None = None
        self.reached = self.answered = False
        self.trouble = "the connection was lost"
        self.crash: BaseException | None = None

        client = new_client(
            owner.settings, f"tableside-{owner.table}", protocol=protocol, reconnect=False
        )
        client.max_inflight_messages = 0  # the outbox keeps its own window
        client.connect_timeout = 2
        client.will_set(self._root + "status", "offline", qos=1, retain=True)
        client.on_connect = self._guarded(self._on_connect)
        client.on_subscribe = self._guarded(self._on_subscribe)
        client.on_unsubscribe = self._guarded(self._on_unsubscribe)
        client.on_message = self._guarded(self._on_message)
        client.on_publish = self._guarded(self._on_publish)
        client.on_disconnect = lambda *_: owner.wake.set()
        self._client = client

    def open(self) -> bool:
        settings, properties = self._owner.settings, None
        if self._protocol == _V5:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.MaximumPacketSize = MOST_PACKET_BYTES
            properties.ReceiveMaximum = 65535
        try:
            self._client.connect(
                settings.host, settings.port, settings.keepalive_seconds, properties=properties
            )
        except (OSError, UnicodeError) as error:
            self.trouble = f"cannot reach {settings.host}:{settings.port}: {error}"
            return False
        self.reached = True
        self._client.loop_start()
        return True

    def close(self, *, polite: bool) -> None:
        if polite and self._client.is_connected():
            goodbye = self._client.publish(self._root + "status", "offline", qos=1, retain=True)
            deadline = time.monotonic() + GOODBYE_SECONDS
            while not goodbye.rc and not goodbye.is_published() and time.monotonic() < deadline:
                time.sleep(0.01)
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> int:
        return self._client.publish(self._root + topic, payload, qos=1, retain=retain).mid

    def _guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """An exception would end paho's thread and leave the client looking healthy."""

        def guarded(client: Client, userdata: None, *arguments: Any) -> None:
            try:
                callback(*arguments)
            except Exception as error:
                self.crash = error
                self._owner.wake.set()

        return guarded

    def _on_connect(self, flags: object, reason: ReasonCode, properties: object) -> None:
        self.answered = reason != "Unsupported protocol version"
        if reason.is_failure:
            self.trouble = f"the broker refused the connection: {reason}"
            return
        wanted = (("state", 0), ("terminal/+/request", 1), ("ledger/request", 1))
        self._client.subscribe([(self._root + topic, qos) for topic, qos in wanted])

    def _on_subscribe(self, mid: int, reasons: list[ReasonCode], properties: object) -> None:
        # Nothing says that there is no retained state, but any comes before the next answer.
        self._client.unsubscribe(self._root + "state")

    def _on_unsubscribe(self, mid: int, reasons: list[ReasonCode], properties: object) -> None:
        self._owner.tell(Connected(self, self._retained))

    def _on_publish(self, mid: int, reason: ReasonCode, properties: object) -> None:
        self._owner.tell(Acknowledged(mid, not reason.is_failure))

    def _on_message(self, message: MQTTMessage) -> None:
        match message.topic.removeprefix(self._root).split("/"):
            case ["state"]:
                self._retained = message.payload
            # A retained request is an old one.
            case ["terminal", name, "request"] if name and not message.retain:
                self._on_request(name, message.payload)
            case ["ledger", "request"] if not message.retain:
                self._on_request(replies.WALLET, message.payload)

    def _on_request(self, asker: str, payload: bytes) -> None:
        owner = self._owner
        request = owner.gate.admit(asker, payload, time.monotonic(), busy=owner.busy())
        if isinstance(request, Refusal):
            self.publish(replies.reply_topic(asker), replies.answer(*request))
        elif request:
            owner.tell(request)
