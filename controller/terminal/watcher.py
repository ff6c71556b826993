"""Following tables on the broker, a line for each thing that happens."""

import asyncio
import json
import signal
import sys
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic_core import from_json

from controller.config.sections import MqttSettings
from controller.errors import CannotRun
from controller.mqtt.messages import State
from controller.terminal.link import Heard, Link
from controller.terminal.updates import Event, Linked, read_event
from controller.words.events import describe

EVENTS_REMEMBERED = 50_000


class Line(NamedTuple):
    text: str
    event: str | None = None  # as JSON, if the line is an event


class Watcher:
    def __init__(self) -> None:
        self._seen: OrderedDict[tuple[str, int, str], None] = OrderedDict()
        self._last: dict[str, int] = {}
        self._said: dict[tuple[str, str], str] = {}

    def lines(self, heard: Heard) -> list[Line]:
        try:
            return list(self._read(heard))
        except ValueError:
            return list(self._news(heard.table, "junk", f"ignoring junk on its {heard.topic}"))

    def _read(self, heard: Heard) -> Iterator[Line]:
        table, topic, payload, retained = heard
        if topic == "event":
            yield from self._event(table, payload)
        elif topic == "status" and payload in (b"online", b"offline"):
            yield from self._news(table, topic, payload.decode())
        elif topic == "bridge":
            if payload == b"0" or (table, topic) in self._said:
                yield from self._news(
                    table, topic, "bridge down" if payload == b"0" else "bridge ok"
                )
        elif payload:
            state = State.model_validate_json(payload)
            if retained:
                where = f"shoe {state.shoe} coup {state.coup}: {state.prompt.text}"
                yield from self._news(table, topic, where)
            for device, health in list(state.health.items())[:16]:
                well = health.status in ("ok", "none", "starting")
                # The bridge's own topic is the newer: a state may have waited behind it.
                if device != "bridge" and (not well or (table, device) in self._said):
                    words = f"{device} {health.status} {health.detail}".strip()
                    yield from self._news(table, device, words)

    def _news(self, table: str, subject: str, words: str) -> Iterator[Line]:
        """Only if it is not what was last said."""
        if self._said.get((table, subject)) != words:
            self._said[table, subject] = words
            yield Line(f"{table}  {words}")

    def _event(self, table: str, payload: bytes) -> Iterator[Line]:
        event = read_event(table, from_json(payload, allow_inf_nan=False))
        key = (table, event.seq, event.time)
        if key in self._seen:
            return
        text = f"{table}  {event.time[11:19]}  {_words(event)}"
        as_json = json.dumps(event.message | {"table": table}, allow_nan=False)
        self._seen[key] = None
        if len(self._seen) > EVENTS_REMEMBERED:
            self._seen.popitem(last=False)
        expected, self._last[table] = self._last.get(table, event.seq) + 1, event.seq
        if event.seq > expected and event.message.get("reason") != "journal-tail-lost":
            yield Line(f"{table}  missed events {expected} to {event.seq - 1}")
        yield Line(text, as_json)


def _words(event: Event) -> str:
    """Another release's event may not have the fields that this one words."""
    try:
        return describe(event.message | {"held": event.message.get("held") is True})
    except (LookupError, TypeError, AttributeError):
        return f"shoe {event.shoe} coup {event.coup}: {event.type}"


async def follow(broker: MqttSettings, tables: Sequence[str], *, as_json: bool) -> None:
    """Until SIGTERM or Ctrl-C. With `as_json`, all but events go to standard error."""
    queue: asyncio.Queue[Linked | Heard | None] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, queue.put_nowait, None)
    link = Link(broker, tables, ["status", "bridge", "state", "event"], queue.put_nowait)
    watcher = Watcher()
    linked: bool | None = None
    try:
        while (news := await queue.get()) is not None:
            if isinstance(news, Heard):
                for line in watcher.lines(news):
                    _print(line, as_json)
            elif linked is None and not news.up:
                raise CannotRun(news.trouble)
            elif news.up != linked:
                linked, following = news.up, ", ".join(tables) or "every table"
                print(news.trouble or f"watching {following}", file=sys.stderr, flush=True)
    finally:
        await link.close()


def _print(line: Line, as_json: bool) -> None:
    if as_json and line.event:
        print(line.event, flush=True)
    else:
        # Others' text must not move a cursor or start a line.
        text = "".join(c if c.isprintable() else "?" for c in line.text[:1000])
        print(text, file=sys.stderr if as_json else sys.stdout, flush=True)
