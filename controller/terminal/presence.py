"""Whether a table is alive. What a broker has retained proves nothing: the table must be heard.

A table's `state` says how often it will come. The first release makes no such promise, and is
judged by its `status` alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

# Time is counted in ticks, so that a stall of our own is not taken for a table's silence.
TICK_SECONDS = 0.5
GRACE_SECONDS = 2  # beyond two missed states


class Heard(NamedTuple):
    table: str
    topic: str  # under the table's own
    payload: bytes
    retained: bool


class _Promise(BaseModel):
    phase: str
    alive_seconds: Annotated[int, Field(ge=1, le=60)] | None = None


@dataclass
class _Table:
    status: bytes | None = None
    state: bytes = b""
    promise: int | None = None
    quiet_seconds: float = 0

    @property
    def silent(self) -> bool:
        return self.promise is not None and self.quiet_seconds > 2 * self.promise + GRACE_SECONDS


class Presence:
    """Passes messages on, with `status` put right, and without the states that only repeat."""

    def __init__(self) -> None:
        self._tables: dict[str, _Table] = {}

    def hear(self, heard: Heard) -> Iterator[Heard]:
        table = self._tables.setdefault(heard.table, _Table())
        if heard.topic == "state":
            yield from self._state(table, heard)
        elif heard.topic == "status" and heard.payload in (b"online", b"offline"):
            table.status = heard.payload
            if heard.payload == b"online" and not heard.retained:
                table.quiet_seconds = 0
            yield heard._replace(payload=b"offline") if table.silent else heard
        else:
            yield heard

    def _state(self, table: _Table, heard: Heard) -> Iterator[Heard]:
        was_silent, repeat = table.silent, heard.payload == table.state
        if heard.retained or not repeat:
            yield heard
        with suppress(ValueError):
            if not repeat:
                table.promise = _Promise.model_validate_json(heard.payload).alive_seconds
            if not (heard.retained and table.state):
                table.quiet_seconds = 0
            table.state = heard.payload
        # Some brokers send no retained message to a wildcard, so `status` may never come.
        if table.status is None and table.promise and repeat and not heard.retained:
            table.status = b"online"
            yield _status(heard.table, table)
        elif table.silent != was_silent and table.status == b"online":
            yield _status(heard.table, table)

    def tick(self) -> Iterator[Heard]:
        for name, table in self._tables.items():
            was_silent = table.silent
            table.quiet_seconds += TICK_SECONDS
            if table.silent and not was_silent and table.status != b"offline":
                table.status = b"online"  # so that its next state brings it back
                yield _status(name, table)


def _status(name: str, table: _Table) -> Heard:
    return Heard(name, "status", b"offline" if table.silent else b"online", retained=False)
