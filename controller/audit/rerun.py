"""Running journalled inputs through the table again, and comparing what follows."""

import json
from collections import deque
from typing import Any

from controller.journal.chain import Unsound, named
from controller.journal.reader import Reader
from controller.journal.records import (
    UNREADABLE,
    Content,
    Record,
    entry_content,
    read_entry,
    read_input,
)
from controller.journal.recovery import past_coup
from controller.table import Entry, State, evolve, step
from controller.table.inputs import Correct, Moment, TailLost


class Rerun:
    def __init__(self, journal: Reader, resume_at: Moment | None = None) -> None:
        """`resume_at` is the moment of the input before the first record, if that is archived."""
        self._journal, self._resume_at = journal, resume_at
        self.state = State()
        self.withdrawn: dict[int, int] = {}
        self._due: deque[Entry] = deque()
        self._cause = 0

    def take(self, record: Record, previous: bytes) -> None:
        if record.kind == "input":
            self.check_nothing_is_due(record.id)
            self._run(record, previous)
        elif self._resume_at:
            try:
                self.state = evolve(self.state, read_entry(record, self._resume_at))
            except UNREADABLE:
                raise Unsound(f"{named(record)} cannot be read") from None
        elif not self._due:
            raise Unsound(
                f"{named(record)} follows from no input: it was added, or its input is missing"
            )
        else:
            self._compare(record, self._due.popleft())

    def check_nothing_is_due(self, record_id: int) -> None:
        if self._due:
            raise Unsound(
                f"record {record_id} is missing or reordered: the input in record {self._cause} "
                f"gives a `{self._due[0].fact.type}` there"
            )

    def _run(self, record: Record, previous: bytes) -> None:
        state = self.state
        place = (state.shoe.number, state.coup.number, None, None)
        if (record.shoe, record.coup, record.number, record.key) != place:
            raise Unsound(
                f"{named(record)} is altered or out of place: "
                f"the table was at shoe {place[0]}, coup {place[1]}"
            )
        try:
            given, now = read_input(record)
            self.state, entries = step(state, given, now, previous.hex())
        except UNREADABLE:
            raise Unsound(f"{named(record)} is altered: the table cannot take it") from None
        self._due.extend(entries)
        self._cause, self._resume_at = record.id, None
        if isinstance(given, TailLost):
            self.withdrawn[given.sound_record + 1] = record.id - 1
        elif isinstance(given, Correct) and given.past:
            # The table took the coup's slips on trust, from the journal.
            past = past_coup(self._journal, given.shoe, given.coup, state)
            if past and (past.seq, past.slips) != (given.past.seq, given.past.slips):
                raise Unsound(f"{named(record)} is altered: it misstates the coup that it corrects")

    def _compare(self, record: Record, entry: Entry) -> None:
        expected = entry_content(entry)
        if record.content == expected:
            return
        cause = f"the input in record {self._cause}"
        if record.type != expected.type:
            raise Unsound(
                f"{named(record)} is out of place: {cause} gives a `{expected.type}` there, "
                "so a record is altered, missing or reordered"
            )
        if differing := _differences(record, expected, entry.at):
            raise Unsound(
                f"{named(record)} is altered, or its input is: {cause} gives another "
                + ", ".join(differing)
            )


def _differences(record: Record, expected: Content, at: Moment) -> list[str]:
    """By meaning: a field that an earlier release did not write counts as its default."""
    columns = zip(Content._fields[:-1], record.content, expected, strict=False)
    if differing := [name for name, stored, due in columns if stored != due]:
        return differing
    due = json.loads(expected.body)
    try:
        stored = json.loads(record.body)
        filled = json.loads(entry_content(read_entry(record, at)).body)
    except UNREADABLE:
        return ["body"]
    if stored.keys() - due.keys():
        return ["set of fields"]
    envelope = due.keys() - vars(read_entry(record, at).fact).keys()
    return [
        name
        for name in due
        if filled[name] != due[name]
        or (not within(stored[name], due[name]) if name in stored else name in envelope)
    ]


def within(earlier: Any, later: Any) -> bool:
    """Whether `later` says all that `earlier` does, with perhaps more fields."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        return all(name in later and within(value, later[name]) for name, value in earlier.items())
    if isinstance(earlier, list) and isinstance(later, list):
        return len(earlier) == len(later) and all(map(within, earlier, later))
    return bool(earlier == later) and isinstance(earlier, bool) == isinstance(later, bool)
