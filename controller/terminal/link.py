"""A reader's connection to the broker, inside an asyncio loop."""

import asyncio
import logging
import math
import socket
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from aiomqtt import Client, Message, MqttCodeError, MqttError
from paho.mqtt.reasoncodes import ReasonCode

from controller.config.sections import MqttSettings
from controller.errors import CannotRun
from controller.mqtt.client import tls_context
from controller.mqtt.outbox import FIRST_FAILURE
from controller.mqtt.requests import LONGEST_NAME
from controller.terminal.presence import TICK_SECONDS, Presence
from controller.terminal.presence import Heard as Heard
from controller.terminal.updates import Linked

MOST_TABLES = 1000
MOST_BYTES = 16 << 20
SENDERS = 20  # each waits a turn or two of the loop for its write
ANSWER_SECONDS = 6
RETRY_SECONDS = 1

# Every failure is told as `Linked`, so the library's own log would only say it twice.
_QUIET = logging.Logger(__name__, logging.CRITICAL)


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
        self._presence = Presence()
        self._outgoing: asyncio.Queue[tuple[str, str]] | None = None
        tls_context(broker)  # a bad certificate is a bad setting, not an outage
        self._tasks = [asyncio.create_task(job) for job in (self._keep_up(), self._tick())]

    def publish(self, table: str, topic: str, payload: str) -> None:
        """Lost if the link is down. Nothing is kept for the next connection."""
        if self._outgoing:
            self._outgoing.put_nowait((f"tableside/{table}/{topic}", payload))

    async def close(self) -> None:
        # Python 3.11's `wait_for`, which aiomqtt uses, can swallow a cancellation.
        while any([task.cancel() for task in self._tasks]):  # noqa: C419
            await asyncio.wait(self._tasks, timeout=1)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            for heard in self._presence.tick():
                self._tell(heard)

    async def _keep_up(self) -> None:
        while True:
            self._tell(Linked(False, await self._connect()))
            await asyncio.sleep(RETRY_SECONDS)

    async def _connect(self) -> str:
        """Stay connected for as long as possible, and say why that ended."""
        broker = f"the broker at {self._broker.host}:{self._broker.port}"
        trouble = None
        incoming: asyncio.Queue[Message] = asyncio.Queue()
        try:
            async with self._new_client(incoming) as client:
                trouble = f"{broker} closed the connection, or has stopped answering"
                tables = self._named or ["+"]
                wanted = [(f"tableside/{t}/{topic}", 1) for t in tables for topic in self._topics]
                if any(code >= FIRST_FAILURE for code in _numbers(await client.subscribe(wanted))):
                    return f"{broker} refused a subscription; check its ACL"
                await self._carry(client, incoming)
        except MqttCodeError as error:
            return trouble or f"{broker} refused the connection: {error.rc}"
        except (MqttError, UnicodeError, CannotRun) as error:
            return trouble or f"cannot reach {broker}: {error}"
        return trouble

    def _new_client(self, incoming: asyncio.Queue[Message]) -> Client:
        broker = self._broker
        return Client(
            broker.host,
            broker.port,
            identifier=f"ts-{uuid.uuid4().hex[:20]}",
            username=broker.username,
            password=broker.password,
            tls_context=tls_context(broker),
            keepalive=broker.keepalive_seconds,
            timeout=ANSWER_SECONDS,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            queue_type=cast(Any, lambda maxsize: incoming),
            logger=_QUIET,
        )

    async def _carry(self, client: Client, incoming: asyncio.Queue[Message]) -> None:
        outgoing = self._outgoing = asyncio.Queue()
        self._tell(Linked(True))
        try:
            async with asyncio.TaskGroup() as jobs:
                for _ in range(SENDERS):
                    jobs.create_task(_send(client, outgoing))
                async for message in client.messages:
                    self._hear(message)
                    # `messages` gives one in three turns of the loop, too few when it is busy.
                    while not incoming.empty():
                        self._hear(incoming.get_nowait())
        except* MqttError:
            pass
        finally:
            self._outgoing = None

    def _hear(self, message: Message) -> None:
        try:
            root, table, topic = message.topic.value.split("/", 2)
        except ValueError:
            return
        # amqtt hands a newcomer the retained messages of other clients' subscriptions.
        if root != "tableside" or topic not in self._topics or len(message.payload) > MOST_BYTES:
            return
        if not self._named and len(self._tables) < MOST_TABLES and 0 < len(table) <= LONGEST_NAME:
            self._tables.add(table)
        if table in self._tables:
            for heard in self._presence.hear(Heard(table, topic, message.payload, message.retain)):
                self._tell(heard)


async def _send(client: Client, outgoing: asyncio.Queue[tuple[str, str]]) -> None:
    """At QoS 0, as the table subscribes: a request is repeated until the table answers it."""
    while True:
        await client.publish(*await outgoing.get(), timeout=math.inf)


def _numbers(codes: Iterable[int | ReasonCode]) -> Iterable[int]:
    return (code.value if isinstance(code, ReasonCode) else code for code in codes)
