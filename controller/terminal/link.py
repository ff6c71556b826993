"""A reader's connection to the broker, inside an asyncio loop."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from controller.config.sections import MqttSettings
from controller.errors import CannotRun
from controller.mqtt.client import new_client, tls_context
from controller.mqtt.requests import LONGEST_NAME
from controller.terminal.updates import Linked

MOST_TABLES = 1000
MOST_BYTES = 16 << 20


class Heard(NamedTuple):
    table: str
    topic: str  # under the table's own
    payload: bytes
    retained: bool


def topic_level(name: str, what: str) -> str:
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or set(name) & set("/+#"):
        raise CannotRun(
            f"{what} {name!r} cannot be part of a topic: "
            f"use 1 to {LONGEST_NAME} characters, without / + or #"
        )
    return name


class Link:
    """Follows `topics` of `tables`, or of every table if none is named."""

    def __init__(
        self,
        broker: MqttSettings,
        tables: Sequence[str],
        topics: Sequence[str],
        tell: Callable[[Linked | Heard], None],
    ) -> None:
        self._broker, self._topics, self._tell = broker, topics, tell
        self._named = [topic_level(table, "the table") for table in tables]
        self._tables = set(tables)
        self._refusal = ""
        self._loop = asyncio.get_running_loop()
        self._client: Client | None = None
        tls_context(broker)  # a bad certificate is a bad setting, not an outage
        self._task = self._loop.create_task(self._keep_up())

    def publish(self, table: str, topic: str, payload: str) -> None:
        """Lost if the link is down. Nothing is kept for the next connection."""
        if self._client:
            self._client.publish(f"tableside/{table}/{topic}", payload, qos=1)

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    def _new_client(self) -> Client:
        client = new_client(self._broker, f"ts-{uuid.uuid4().hex[:20]}")
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_message = self._on_message
        return client

    async def _keep_up(self) -> None:
        broker = self._broker
        place = f"{broker.host}:{broker.port}"
        while True:
            self._refusal = ""
            try:
                client = self._new_client()
                await asyncio.to_thread(
                    client.connect, broker.host, broker.port, broker.keepalive_seconds
                )
            except (OSError, UnicodeError, CannotRun) as error:
                trouble = f"cannot reach the broker at {place}: {error}"
            else:
                await self._carry(client)
                trouble = f"the broker at {place} {self._refusal or 'closed the connection'}"
            self._tell(Linked(False, trouble))
            await asyncio.sleep(1)

    async def _carry(self, client: Client) -> None:
        """Drive paho from the loop, until its socket closes."""
        loop, closed = self._loop, asyncio.Event()
        connection: Any = client.socket()
        if connection is None:
            return
        number = connection.fileno()

        def read() -> None:
            client.loop_read()
            # TLS may hold whole messages that the socket no longer shows.
            while client.socket() and hasattr(connection, "pending") and connection.pending():
                client.loop_read()

        def forget(*_: object) -> None:
            if not closed.is_set():
                loop.remove_reader(number)
                loop.remove_writer(number)
                closed.set()

        def when_writable(*_: object) -> None:
            loop.add_writer(number, client.loop_write)

        client.on_socket_register_write = when_writable
        client.on_socket_unregister_write = lambda *_: loop.remove_writer(number)  # type: ignore[assignment]
        client.on_socket_close = forget
        loop.add_reader(number, read)
        when_writable()
        self._client = client
        try:
            while not closed.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(1):
                        await closed.wait()
                client.loop_misc()
        finally:
            self._client = None
            client.disconnect()
            client.loop_write()
            forget()
            connection.close()

    def _on_connect(
        self, client: Client, _: None, flags: object, reason: ReasonCode, properties: object
    ) -> None:
        if reason.is_failure:
            self._refusal = f"refused the connection: {reason}"
            return
        tables = self._named or ["+"]
        client.subscribe([(f"tableside/{t}/{topic}", 1) for t in tables for topic in self._topics])

    def _on_subscribe(
        self, client: Client, _: None, mid: int, reasons: list[ReasonCode], properties: object
    ) -> None:
        if any(reason.is_failure for reason in reasons):
            self._refusal = "refused a subscription; check its ACL"
            client.disconnect()
        else:
            self._tell(Linked(True))

    def _on_message(self, client: Client, _: None, message: MQTTMessage) -> None:
        try:
            root, table, topic = message.topic.split("/", 2)
        except ValueError:
            return
        # amqtt hands a newcomer the retained messages of other clients' subscriptions.
        if root != "tableside" or topic not in self._topics or len(message.payload) > MOST_BYTES:
            return
        if not self._named and len(self._tables) < MOST_TABLES and 0 < len(table) <= LONGEST_NAME:
            self._tables.add(table)
        if table in self._tables:
            self._tell(Heard(table, topic, bytes(message.payload), message.retain))
