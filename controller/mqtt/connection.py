"""The connection to the broker, made again whenever it fails."""

import threading
import time
from collections.abc import Callable

from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from controller.config.sections import MqttSettings
from controller.errors import CannotRun
from controller.mqtt.admission import Gate
from controller.mqtt.arrivals import Disconnected, News
from controller.mqtt.client import new_client, tls_context
from controller.mqtt.session import BrokerSession
from controller.table.inputs import Bet

RETRY_SECONDS = 1.0


class Connection:
    def __init__(
        self,
        settings: MqttSettings,
        table: str,
        tell: Callable[[News | Bet], None],
        busy: Callable[[], bool],
    ) -> None:
        tls_context(settings)  # a bad certificate is a bad setting, not an outage
        self._settings, self._table, self._tell, self._busy = settings, table, tell, busy
        self._gate = Gate(settings.requests_per_second)
        self._stopping = threading.Event()
        self._cautious = False

    def run(self) -> None:
        settings = self._settings
        while not self._stopping.is_set():
            try:
                trouble = self._hold(self._knock())
            except (OSError, UnicodeError, CannotRun) as error:
                trouble = f"cannot reach {settings.host}:{settings.port}: {error}"
            self._tell(Disconnected(trouble))
            self._stopping.wait(RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    def _knock(self) -> MQTTProtocolVersion:
        """MQTT 5 says when a publish is denied, but not every broker speaks it.

        The question bears no name or will, since amqtt misreads those and then never answers.
        """
        settings = self._settings.model_copy(update={"username": None})
        answers: list[ReasonCode] = []
        client = new_client(settings, protocol=MQTTProtocolVersion.MQTTv5, reconnect=False)
        client.on_connect = lambda _, __, flags, reason, properties: answers.append(reason)
        client.connect(settings.host, settings.port, settings.keepalive_seconds)
        deadline = time.monotonic() + settings.keepalive_seconds
        try:
            while not answers and not client.loop(0.1):
                if self._stopping.is_set() or time.monotonic() > deadline:
                    raise TimeoutError("the broker does not answer")
        finally:
            client.disconnect()
        speaks_5 = answers and answers[0] != "Unsupported protocol version"
        return MQTTProtocolVersion.MQTTv5 if speaks_5 else MQTTProtocolVersion.MQTTv311

    def _hold(self, protocol: MQTTProtocolVersion) -> str:
        """Stay connected for as long as possible, and say why that ended."""
        session = BrokerSession(
            self._settings, self._table, protocol, self._gate, self._tell, self._busy
        )
        session.run(self._stopping.is_set, cautious=self._cautious)
        self._cautious |= session.overran
        return session.trouble
