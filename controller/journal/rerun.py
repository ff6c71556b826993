"""Running journalled inputs through the table again, and comparing what follows, byte for byte.

Only shoes that the present procedure wrote are run. The others are passed over.
"""

import json
from collections import deque
from typing import Any

from controller.journal.chain import named
from controller.journal.records import (
    UNREADABLE,
    Content,
    Record,
    entry_content,
    input_of,
    read_entry,
)
from controller.table import PROCEDURE, Entry, State, evolve, step
from controller.table.inputs import Moment


class Diverges(Exception):
    """Where the rerun differs. It names fields and no value. The rerun takes up the next shoe."""


class Rerun:
    def __init__(self, resume_at: Moment | None = None) -> None:
        """`resume_at` is the moment of the input before the first record, if there is one."""
        self.shoes = 0  # written wholly by this procedure, and found the same so far
        self._state: State | None = None if resume_at else State()
        self._at = list(resume_at or (0, 0))
        self._counted = self._resuming = False
        self._due: deque[Entry] = deque()
        self._cause = 0

    def take(self, record: Record, body: dict[str, Any], previous: bytes) -> None:
        if record.kind == "input":
            self._at, self._resuming = body["at"], False
            self.check_nothing_is_due(record.id)
            if record.type == "Booted" and body.get("procedure", 1) != PROCEDURE:
                self.stop()
            elif self._state is not None:
                self._run(self._state, record, body, previous)
            return
        if record.type == "carried" and self._state is None:
            self._counted = False
            if body.get("procedure", 1) == PROCEDURE:
                self._state, self._resuming = State(), True
        if self._state is None:
            return
        if self._resuming:
            self._fold(self._state, record)
        elif not self._due:
            raise self._diverged(record, "it follows from no input")
        else:
            self._compare(record, self._due.popleft())
        if record.type == "carried":
            self.shoes, self._counted = self.shoes + 1, True

    def check_nothing_is_due(self, record_id: int) -> None:
        if self._due:
            wanted = self._due[0].fact.type
            self.stop()
            raise Diverges(
                f"record {record_id} diverges: the input in record {self._cause} gives a "
                f"`{wanted}` there, which is missing or reordered"
            )

    def stop(self) -> None:
        """Leave the rest of this shoe."""
        self.shoes -= self._counted
        self._state, self._counted = None, False
        self._due.clear()

    def _diverged(self, record: Record, how: str) -> Diverges:
        self.stop()
        return Diverges(f"{named(record)} diverges: {how}")

    def _run(self, state: State, record: Record, body: dict[str, Any], previous: bytes) -> None:
        try:
            self._state, entries = step(state, *input_of(record.type, body), previous.hex())
        except UNREADABLE:
            raise self._diverged(record, "the table cannot take it") from None
        self._due.extend(entries)
        self._cause = record.id

    def _fold(self, state: State, record: Record) -> None:
        """The input that began the shoe belongs to the one before, which was not run."""
        try:
            self._state = evolve(state, read_entry(record, Moment(*self._at)))
        except UNREADABLE:
            raise self._diverged(record, "the table cannot read it") from None

    def _compare(self, record: Record, entry: Entry) -> None:
        expected = entry_content(entry)
        if record[1:-1] == expected:
            return
        gives = f"the input in record {self._cause} gives"
        if record.type != expected.type:
            how = f"{gives} a `{expected.type}` there, which is missing or reordered"
            raise self._diverged(record, how)
        raise self._diverged(record, f"{gives} another {', '.join(_differences(record, expected))}")


def _differences(record: Record, expected: Content) -> list[str]:
    columns = zip(Content._fields[:-1], record.content, expected, strict=False)
    if differing := [name for name, stored, due in columns if stored != due]:
        return differing
    stored, due = json.loads(record.body), json.loads(expected.body)
    if stored.keys() != due.keys():
        return ["set of fields"]
    return [name for name in due if repr(stored[name]) != repr(due[name])] or ["spelling"]
