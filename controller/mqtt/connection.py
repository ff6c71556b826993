"""The table's contact with the broker, made again whenever it fails.

It has two connections, each with a thread. One publishes, and bears the table's client id and its
will. The other takes requests, so that no flood or catch-up can get in front of a result.
"""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

from paho.mqtt.enums import MQTTProtocolVersion

from controller.config.sections import MqttSettings
from controller.errors import CannotRun
from controller.mqtt.arrivals import CalledOffline, Connected, Disconnected, Reported
from controller.mqtt.client import tls_context
from controller.mqtt.intake import Intake, Table
from controller.mqtt.listening import OwnConnections, SharedConnection, listen
from controller.mqtt.namesake import look
from controller.mqtt.session import V3, V5, Refused, Session, wait

RETRY_SECONDS = 1.0
STANDBY_SECONDS = 0.1
# After an outage, a daemon that was publishing is given this long to come back before a new one.
PRECEDENCE_SECONDS = 2.5

_ONLY_ITS_OWN_ID = ("Client identifier not valid", "Not authorized")
NOT_OURS = "this daemon does not hold the table"
BRIDGE_DOWN = "the table's own broker cannot reach the central broker"
_BRIDGE = {b"1": Reported("bridge", "ok"), b"0": Reported("bridge", "down", BRIDGE_DOWN)}


class _Namesake(Exception):
    pass


class Connection:
    def __init__(self, settings: MqttSettings, table: Table, *, check_name: bool = True) -> None:
        """Without `check_name`, something else has made sure that this daemon alone publishes."""
        tls_context(settings)  # a bad certificate is a bad setting, not an outage
        self._settings, self._table, self._check_name = settings, table, check_name
        self._intake = Intake(settings.requests_per_second, table)
        self._stopping = threading.Event()
        self._published = self._missed = self._barred = False

    def run(self) -> None:
        settings, table = self._settings, self._table
        while not self._stopping.is_set():
            if self._barred or not table.may_connect():
                self._stopping.wait(STANDBY_SECONDS)
                continue
            ending = Disconnected("its thread failed")
            try:
                ending = Disconnected(self._attend())
            except _Namesake:
                ending = Disconnected(self._give_way(), "duplicate")
            except (OSError, UnicodeError, CannotRun) as error:
                self._missed = True
                ending = Disconnected(f"cannot reach {settings.host}:{settings.port}: {error}")
                if isinstance(error, Refused):
                    ending = Disconnected(str(error))
            finally:
                table.tell(ending)
            self._stopping.wait(RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    def _give_way(self) -> str:
        detail = f"another daemon is publishing as table {self._table.name}, so this one does not"
        # A newcomer stays out for good, or it would take the name when the other next restarts.
        self._barred = not self._published
        return f"{detail}: stop one of them{', and restart this one' if self._barred else ''}"

    def _attend(self) -> str:
        """Stay connected for as long as possible, and say why that ended."""
        protocol, table = self._knock(), self._table
        with ExitStack() as stack:
            # A namesake is not disturbed by the look: it bears no will, and an id of its own.
            requests = self._open_first(protocol)
            first = requests or self._open_publisher(protocol)
            stack.callback(first.close)
            least = PRECEDENCE_SECONDS if self._missed and not self._published else 0
            found = look(first, table.run(), listen=self._check_name, least_seconds=least)
            if found.namesake:
                raise _Namesake
            self._intake.recall_names()
            publisher = self._open_beside(requests, protocol) if requests else first
            stack.callback(lambda: publisher.close(quietly=not table.may_connect()))
            publisher.subscribe(["bridge", "status"])
            if requests and _still_open(requests):
                self._publish_apart(publisher, requests, protocol, found.state)
            else:
                self._publish_and_listen(publisher, found.state)
            if not table.may_connect():  # `status` is for whoever holds the table now
                return NOT_OURS
            if not publisher.trouble:
                publisher.say_goodbye()
            return publisher.trouble or "the table is stopping"

    def _publish_apart(
        self,
        publisher: Session,
        requests: Session,
        protocol: MQTTProtocolVersion,
        retained: bytes | None,
    ) -> None:
        listen(requests)
        reopen = partial(self._open_for_requests, protocol)
        listener = OwnConnections(self._intake, requests, reopen, publisher)
        self._connected(publisher, retained)
        with ThreadPoolExecutor(1, "requests") as thread:
            listening = thread.submit(listener.run)
            try:
                while self._goes_on(publisher) and not listening.done():
                    wait([publisher])
                    self._read(publisher)
                    publisher.messages.clear()
            finally:
                listener.stop()
            listening.result()

    def _publish_and_listen(self, publisher: Session, retained: bytes | None) -> None:
        """For a broker that gives the table only one connection."""
        listen(publisher)
        listener = SharedConnection(self._intake, publisher)
        self._connected(publisher, retained)
        while self._goes_on(publisher):
            wait([publisher], listener.idle_seconds())
            listener.turn(drained=self._read(publisher))

    def _goes_on(self, publisher: Session) -> bool:
        return not publisher.trouble and not self._stopping.is_set() and self._table.may_connect()

    def _connected(self, publisher: Session, retained: bytes | None) -> None:
        self._published = True
        self._table.tell(Connected(publisher, retained, publisher.receive_maximum))

    def _read(self, publisher: Session) -> bool:
        drained, tell = publisher.read(), self._table.tell
        while publisher.acknowledgements:
            tell(publisher.acknowledgements.popleft())
        for topic, payload, retained in publisher.messages:
            if topic == "bridge":
                tell(_BRIDGE.get(payload, Reported("bridge", "none")))
            elif topic == "status" and payload == b"offline" and not retained:
                tell(CalledOffline())
        return drained

    def _session(self, client_id: str, protocol: MQTTProtocolVersion) -> Session:
        return Session(self._settings, self._table.name, client_id, protocol, self._stopping.is_set)

    def _knock(self) -> MQTTProtocolVersion:
        """MQTT 5 says when a publish has failed, but not every broker speaks it.

        The question bears no name, will or property, since amqtt misreads those and never answers.
        """
        nobody = self._settings.model_copy(update={"username": None})
        for _ in range(2):  # an old broker may just hang up, but so may one that is restarting
            session = Session(nobody, self._table.name, "", V5, self._stopping.is_set)
            try:
                session.open(capped=False).close()
            except Refused as refusal:
                return V3 if refusal.reason == "Unsupported protocol version" else V5
            except ConnectionError:
                if not session.hung_up:
                    raise
            else:
                return V5
        return V3

    def _open_first(self, protocol: MQTTProtocolVersion) -> Session | None:
        try:
            return self._open_for_requests(protocol)
        except Refused as refusal:
            if refusal.reason in _ONLY_ITS_OWN_ID:
                return None
            raise

    def _open_for_requests(self, protocol: MQTTProtocolVersion, *, capped: bool = False) -> Session:
        """In MQTT 3.1.1 if it can, which paho reads twice as fast, and which has no properties.

        With properties, any terminal could make paho stall or drop the connection. But only
        MQTT 5 can be `capped`, so that the broker keeps back a message that is too large.
        """
        client_id = f"tableside-{self._table.name}-{secrets.token_hex(4)}"
        if protocol == V5 and not capped:
            with suppress(ConnectionError):
                return self._session(client_id, V3).open()
        return self._session(client_id, protocol).open()

    def _open_publisher(self, protocol: MQTTProtocolVersion) -> Session:
        if not self._table.may_connect():
            raise ConnectionError(NOT_OURS)
        return self._session(f"tableside-{self._table.name}", protocol).open(will=True)

    def _open_beside(self, requests: Session, protocol: MQTTProtocolVersion) -> Session:
        """A broker with one connection for each user refuses the second, or ends the first."""
        try:
            return self._open_publisher(protocol)
        except Refused:
            requests.close()
            return self._open_publisher(protocol)


def _still_open(session: Session) -> bool:
    try:
        session.granted(session.ping())
    except ConnectionError:
        return False
    return True
