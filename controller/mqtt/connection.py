"""The connection to the broker, made again whenever it fails."""

import threading
from collections.abc import Callable

from paho.mqtt.enums import MQTTProtocolVersion

from controller.config.sections import MqttSettings
from controller.mqtt.client import tls_context
from controller.mqtt.gate import Gate
from controller.mqtt.news import Disconnected, News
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
        while not self._stopping.is_set():
            # MQTT 5 says when a publish is denied, but not every broker speaks it.
            session = self._try(MQTTProtocolVersion.MQTTv5)
            if session.turned_away and not self._stopping.is_set():
                session = self._try(MQTTProtocolVersion.MQTTv311)
            self._tell(Disconnected(session.trouble))
            self._stopping.wait(RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    def _try(self, protocol: MQTTProtocolVersion) -> BrokerSession:
        session = BrokerSession(
            self._settings, self._table, protocol, self._gate, self._tell, self._busy
        )
        session.run(self._stopping.is_set, cautious=self._cautious)
        self._cautious |= session.overran
        return session
