"""The client: a terminal's whole side of the conversation, at any number of tables."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Self

from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from controller.config.sections import MqttSettings
from controller.mqtt.messages import Accepted, Events, Refused, Settlement, State
from controller.mqtt.requests import BetRequest
from controller.terminal.conversation import Conversation, newcomer
from controller.terminal.link import Heard, Link, topic_level
from controller.terminal.updates import (
    Bookmark,
    Bridged,
    Changed,
    Linked,
    Status,
    Update,
    read_event,
)

TICK_SECONDS = 0.1

log = logging.getLogger(__name__)

_REPLY: TypeAdapter[Accepted | Refused | Settlement | Events] = TypeAdapter(
    Annotated[Accepted | Refused | Settlement | Events, Field(discriminator="type")]
)


class Terminal:
    """Use it in `async with`, and read its updates with `async for`.

    With no `tables`, it follows every table on the broker. With no `name` it only looks on: it
    hears no events, and publishes nothing. With `own_books` it does not remember what was paid:
    every settlement is passed on, repeats too, and its `change` is `None`.
    """

    def __init__(
        self,
        broker: MqttSettings,
        name: str | None = None,
        tables: Sequence[str] = (),
        bookmarks: Mapping[str, Bookmark] | None = None,
        *,
        own_books: bool = False,
    ) -> None:
        self.name = name if name is None else topic_level(name, "the terminal's name")
        self.linked = Linked(False, "connecting")
        self.states: dict[str, State] = {}
        self.online: dict[str, bool] = {}
        self.bridged: dict[str, bool] = {}
        self._broker, self._tables, self._own_books = broker, tables, own_books
        self._updates: asyncio.Queue[Update] = asyncio.Queue()
        self._conversations: dict[str, Conversation] = {}
        for table, bookmark in (bookmarks or {}).items():
            self._open(table, bookmark)

    async def __aenter__(self) -> Self:
        topics = ["status", "bridge", "state"]
        if self.name:
            topics += ["event", f"terminal/{self.name}/reply"]
        self._link = Link(self._broker, self._tables, topics, self._hear)
        self._ticker = asyncio.create_task(self._tick())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._ticker.cancel()
        await self._link.close()

    async def __aiter__(self) -> AsyncIterator[Update]:
        while True:
            yield await self._updates.get()

    async def receive(self) -> tuple[list[Update], dict[str, Bookmark]]:
        """In place of `async for`: all the waiting updates, and each table's place after them."""
        updates = [await self._updates.get()]
        updates += [self._updates.get_nowait() for _ in range(self._updates.qsize())]
        return updates, {table: it.bookmark() for table, it in self._conversations.items()}

    async def bet(
        self,
        table: str,
        shoe: int,
        coup: int,
        bets: Mapping[str, int],
        *,
        seat: int = 1,
        request_id: str | None = None,
        reference: str | None = None,
    ) -> Accepted | Refused:
        """Replace the seat's slip; empty `bets` cancel it.

        The request is sent again, under the same id, until the table answers. Cancelling the
        wait does not stop that, since the table may already have the slip.
        """
        if not self.name or table not in self._conversations:
            raise LookupError(f"this terminal has no name, or has not heard from table {table!r}")
        request = BetRequest(
            id=request_id or uuid.uuid4().hex,
            type="bet",
            shoe=shoe,
            coup=coup,
            seat=seat,
            bets=dict(bets),
            reference=reference,
        )
        answer: asyncio.Future[Accepted | Refused] = asyncio.Future()
        self._conversations[table].bet(request, answer.set_result)
        self._advance(table)
        return await asyncio.shield(answer)

    def expect(self, table: str, shoe: int, coup: int, seat: int = 1) -> None:
        """After a restart, name each slip that still stands, so that its settlement is awaited."""
        self._conversations[table].expect((shoe, coup), seat)

    def _open(self, table: str, bookmark: Bookmark) -> None:
        send = partial(self._send, table)
        self._conversations[table] = Conversation(
            table, bookmark, send, self._updates.put_nowait, own_books=self._own_books
        )

    def _send(self, table: str, payload: str) -> None:
        self._link.publish(table, f"terminal/{self.name}/request", payload)

    def _advance(self, table: str) -> None:
        if self.linked.up and self.online.get(table, True) and table in self._conversations:
            self._conversations[table].advance(asyncio.get_running_loop().time())

    async def _tick(self) -> None:
        while self.name:
            await asyncio.sleep(TICK_SECONDS)
            for table in self._conversations:
                self._advance(table)

    def _hear(self, news: Linked | Heard) -> None:
        if isinstance(news, Heard):
            # Anyone may publish anything on a broker with no ACL.
            with suppress(ValueError):
                self._read(news)
            self._advance(news.table)
        elif news != self.linked:
            self.linked = news
            self._updates.put_nowait(news)
            for conversation in self._conversations.values():
                conversation.resume()

    def _read(self, heard: Heard) -> None:
        table, conversation = heard.table, self._conversations.get(heard.table)
        if heard.topic in ("status", "bridge"):
            self._read_status(heard)
        elif heard.topic == "state":
            self._read_state(table, heard.payload, heard.retained)
        elif conversation is None or heard.retained:
            return
        elif heard.topic == "event":
            conversation.on_event(read_event(table, from_json(heard.payload)))
        else:
            reply = _REPLY.validate_json(heard.payload)
            if isinstance(reply, Refused) and reply.reason == "damaged":
                log.warning("table %r cannot read part of its journal, so events wait", table)
            conversation.on_reply(reply)

    def _read_status(self, heard: Heard) -> None:
        table = heard.table
        match heard.topic, heard.payload:
            case "status", b"online" | b"offline":
                self.online[table] = heard.payload == b"online"
                self._updates.put_nowait(Status(table, self.online[table]))
            case "bridge", b"1" | b"0":
                self.bridged[table] = heard.payload == b"1"
                self._updates.put_nowait(Bridged(table, self.bridged[table]))
        if table in self._conversations:
            self._conversations[table].resume()

    def _read_state(self, table: str, payload: bytes, retained: bool) -> None:
        state = self.states[table] = State.model_validate_json(payload)
        if self.name:
            if table not in self._conversations:
                self._open(table, newcomer(state))
            self._conversations[table].on_state(state)
        self._updates.put_nowait(Changed(table, state, retained))
