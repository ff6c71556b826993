"""A journal's rows: how inputs and facts are written down, read back and chained."""

import hashlib
import json
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from pydantic import TypeAdapter

from controller.table import Entry, as_message
from controller.table.facts import FACTS, Settlement, SlipAccepted, SlipRefused
from controller.table.inputs import Input, Moment, Scanned
from firmware_protocol.messages import Message

T = TypeVar("T")

FIRST_HASH = bytes(32)

# What reading a record that this release did not write can raise.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

_INPUTS: dict[str, type[Input]] = {kind.__name__: kind for kind in get_args(Input)}
_MESSAGES: dict[str, type[Message]] = {kind.__name__: kind for kind in get_args(Message)}

to_json = json.JSONEncoder(separators=(",", ":"), default=vars, check_circular=False).encode
_decode = json.JSONDecoder().raw_decode  # `loads` takes half as long again on a record


class Content(NamedTuple):
    """An event's or ledger line's `body` is the very text that is published."""

    kind: Literal["input", "event", "ledger", "note"]
    type: str
    shoe: int
    coup: int
    number: int | None
    key: str | None  # finds a terminal's settlements, and the answer to its request
    body: str


class Record(NamedTuple):
    id: int
    kind: Literal["input", "event", "ledger", "note"]
    type: str
    shoe: int
    coup: int
    number: int | None
    key: str | None
    body: str
    hash: bytes

    @property
    def content(self) -> Content:
        return Content(*self[1:-1])


class Archived(NamedTuple):
    """A shoe that has been moved out to a file: records `first` to `last`."""

    shoe: int
    first: int
    last: int
    hash: str  # of the last record
    earliest_ms: int  # the span of its inputs' times
    latest_ms: int
    corrects: int  # the earliest shoe that a correction in it restates, or else its own
    wall_ms: int  # the moment of its last input, which began the next shoe
    steady_ms: int


def chained(previous: bytes, record_id: int, content: Content) -> bytes:
    kind, name, shoe, coup, number, key, body = content
    text = f"{record_id}\n{kind}\n{name}\n{shoe}\n{coup}\n{number or ''}\n{key or ''}\n{body}"
    return hashlib.sha256(previous + text.encode()).digest()


def fits(previous: bytes, record: Record) -> bool:
    """Whether a record matches its hash. A damaged file can hold anything in any column."""
    return (
        isinstance(previous, bytes) and chained(previous, record.id, record.content) == record.hash
    )


def request_key(terminal: str, request_id: str | int) -> str:
    return f"{terminal}/{to_json(request_id)}"


def input_content(given: Input, now: Moment, shoe: int, coup: int) -> Content:
    body = {"at": now, **vars(given)}
    if isinstance(given, Scanned):
        body["message"] = {"is": type(given.message).__name__, **vars(given.message)}
    return Content("input", type(given).__name__, shoe, coup, None, None, to_json(body))


def entry_content(entry: Entry) -> Content:
    fact, key = entry.fact, None
    if isinstance(fact, Settlement):
        key = fact.terminal
    elif isinstance(fact, SlipAccepted | SlipRefused):
        key = request_key(fact.terminal, fact.id)
    body = to_json(vars(fact) if fact.kind == "note" else as_message(entry))
    return Content(fact.kind, fact.type, entry.shoe, entry.coup, entry.number, key, body)


def body_of(record: Record) -> dict[str, Any]:
    body, end = _decode(record.body)
    if end != len(record.body) or not isinstance(body, dict):
        raise ValueError
    return body


def read_input(record: Record) -> tuple[Input, Moment]:
    return input_of(record.type, json.loads(record.body))


def input_of(kind: str, body: dict[str, Any]) -> tuple[Input, Moment]:
    now = Moment(*body["at"])
    if kind == Scanned.__name__:
        message = body["message"]
        return Scanned(build(_MESSAGES[message["is"]], message), body["raw"]), now
    return build(_INPUTS[kind], body), now


def moment_of(record: Record) -> Moment:
    """When an input arrived."""
    wall_ms, steady_ms = json.loads(record.body)["at"]
    return Moment(int(wall_ms), int(steady_ms))


def read_entry(record: Record, at: Moment) -> Entry:
    """`at` is the moment of the input before it."""
    body = json.loads(record.body)
    place = (record.shoe, record.coup, record.number)
    return Entry(
        build(FACTS[record.type], body), *place, at, body.get("table", ""), body.get("round", "")
    )


def build(kind: type[T], fields: dict[str, Any]) -> T:
    built: T = _adapter(kind).validate_python(fields)  # type: ignore[arg-type]
    return built


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
