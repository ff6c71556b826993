"""A journal and its archives as one record, read a shoe at a time."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from controller.errors import CannotRun
from controller.journal.archives import BadArchive, file_name, folder_of, linked, unpack
from controller.journal.reader import Reader, open_reader
from controller.journal.records import UNREADABLE, Archived, Record, fits
from controller.journal.schema import FILE_ERRORS, LANDMARK
from controller.table.inputs import Moment

MOST_FLAWS = 20


class Line(NamedTuple):
    """A record, with its body read."""

    id: int
    kind: str
    type: str
    shoe: int
    coup: int
    fields: dict[str, Any]


class Step(NamedTuple):
    """An input and the facts that it caused. A shoe's first has no input: that is the last's."""

    at: Moment
    given: Line | None
    facts: list[Line]


class Stretch(NamedTuple):
    """A shoe's records, from its `carried` note to the next shoe's."""

    shoe: int
    first: int
    last: int


def stretches_of(journal: Reader) -> list[Stretch]:
    """The shoes that are not archived."""
    query = f"SELECT shoe, id FROM records WHERE {LANDMARK} AND type = 'carried' ORDER BY shoe"
    starts = journal.db.execute(query).fetchall()
    if not starts:
        return []
    (lowest,) = journal.db.execute("SELECT min(id) FROM records").fetchone()
    firsts = [lowest, *(first for _, first in starts[1:])]
    afters = [*firsts[1:], journal.head()[0] + 1]
    return [
        Stretch(shoe, first, after - 1)
        for (shoe, _), first, after in zip(starts, firsts, afters, strict=True)
    ]


def _readable_stretches(journal: Reader, archived: Archived | None) -> list[Stretch]:
    """For a damaged file, in which a shoe may have lost its `carried` note. It reads it all."""
    stretches: list[Stretch] = []
    shoe, first = (archived.shoe, archived.last + 1) if archived else (0, 1)
    before: Record | None = None
    for record in journal.readable(first):
        misfit = before and before.id == record.id - 1 and not fits(before.hash, record)
        if not misfit and isinstance(record.shoe, int) and record.shoe > shoe:
            shoe = record.shoe
            stretches.append(Stretch(shoe, stretches[-1].last + 1 if stretches else first, 0))
        if stretches:
            stretches[-1] = stretches[-1]._replace(last=record.id)
        before = record
    return stretches


def in_play_from(journal: Reader, stretches: list[Stretch]) -> int:
    """The input that began the shoe in the box, which may itself be that shoe's first card.

    After a lost tail the shoe has a new number, but the same cards.
    """
    for stretch in reversed(stretches):
        with suppress(*FILE_ERRORS):  # an earlier answer only hides more
            cause = journal.input_before(stretch.first)
            if cause and cause.type != "TailLost":
                return cause.id
    return 0


class Trail:
    """What cannot be read, or does not match its hash, is told of in `flaws`; the rest is given."""

    def __init__(self, journal: Reader, path: Path) -> None:
        self.journal = journal
        self.flaws: list[str] = []
        self._folder = folder_of(path)
        self._archived = {shoe.shoe: (shoe, link) for shoe, link in linked(journal.archives())}
        try:
            stretches = stretches_of(journal)
        except FILE_ERRORS:
            self.flaw("part of the journal cannot be read")
            stretches = _readable_stretches(journal, max(journal.archives(), default=None))
        self._live = {stretch.shoe: stretch for stretch in stretches}
        self._correcting = [
            shoe for shoe, _ in self._archived.values() if shoe.corrects < shoe.shoe
        ]
        self._withdrawn = journal.withdrawn()
        self.shoes = [*self._archived, *self._live]
        self.in_play_from = in_play_from(journal, list(self._live.values()))

    def flaw(self, what: str) -> None:
        if what not in self.flaws and len(self.flaws) < MOST_FLAWS:
            self.flaws.append(what)

    def is_withdrawn(self, record_id: int) -> bool:
        return any(first <= record_id <= last for first, last in self._withdrawn.items())

    def may_fall_within(self, shoe: int, since_ms: float, until_ms: float) -> bool:
        """A quick look that spares reading the shoe. Times need not rise: the clock can jump."""
        if shoe in self._archived:
            archived = self._archived[shoe][0]
            return archived.latest_ms >= since_ms and archived.earliest_ms < until_ms
        stretch = self._live[shoe]
        query = (
            "SELECT min(at), max(at) FROM (SELECT json_extract(body, '$.at[0]') AS at FROM records "
            "WHERE id BETWEEN ? AND ? AND kind = 'input' AND json_valid(body))"
        )
        try:
            span = self.journal.db.execute(query, (stretch.first, stretch.last)).fetchone()
        except FILE_ERRORS:
            return True
        earliest, latest = span
        return not all(isinstance(ms, int) for ms in span) or (
            latest >= since_ms and earliest < until_ms
        )

    def steps(self, shoe: int) -> Iterator[Step]:
        """The shoe's own, and then those that corrected it during later shoes."""
        yield from self._steps(self._records(shoe))
        for later in self._correcting:
            if later.corrects <= shoe < later.shoe:
                yield from _correcting(self._steps(self._records(later.shoe)), shoe)
        end = self._live[shoe].last if shoe in self._live else 0
        for correction in self._corrections(shoe, end):
            try:
                cause = self.journal.input_before(correction)
                after = self.journal.input_after(correction)
                last = after.id - 1 if after else self.journal.head()[0]
            except FILE_ERRORS:
                yield from self._steps(self._checked(correction, correction))
                self.flaw(f"the records around correction {correction} cannot be read")
            else:
                yield from self._steps(self._checked(cause.id if cause else correction, last))

    def _corrections(self, shoe: int, after: int) -> list[int]:
        clause = f"{LANDMARK} AND shoe = ? AND id > ? AND type = 'correction' ORDER BY coup, id"
        try:
            return [record.id for record in self.journal.select(clause, shoe, after)]
        except FILE_ERRORS:
            later = self.journal.readable(after + 1)
            return [one.id for one in later if (one.type, one.shoe) == ("correction", shoe)]

    def _records(self, shoe: int) -> Iterator[Record]:
        try:
            if shoe in self._live:
                yield from self._checked(*self._live[shoe][1:])
            else:
                archived, previous = self._archived[shoe]
                yield from unpack(self._folder / file_name(archived), archived, previous)
        except BadArchive as error:
            self.flaw(str(error))

    def _checked(self, first: int, last: int) -> Iterator[Record]:
        """The first record after a gap has nothing to be checked against, and is given as it is."""
        previous, expected = None, first
        with suppress(*FILE_ERRORS):
            previous = self.journal.hash_before(first)
        for record in self.journal.readable(first, last):
            if record.id != expected:
                self._flaw_gap(expected, record.id - 1)
                previous = None
            if previous is None or fits(previous, record):
                yield record
            else:
                self.flaw(f"record {record.id} does not match its hash, and is left out")
            previous, expected = record.hash, record.id + 1
        if expected <= last:
            self._flaw_gap(expected, last)

    def _flaw_gap(self, first: int, last: int) -> None:
        which = f"record {first}" if first == last else f"records {first} to {last}"
        self.flaw(f"{which} cannot be read")

    def _steps(self, records: Iterable[Record]) -> Iterator[Step]:
        step = Step(Moment(0, 0), None, [])
        for record in records:
            try:
                line = Line(*record[:5], dict(json.loads(record.body)))
                at = Moment(*map(int, line.fields.pop("at"))) if line.kind == "input" else None
            except UNREADABLE:
                self.flaw(f"record {record.id} cannot be read")
                continue
            if at is None:
                step.facts.append(line)
                continue
            if step.given or step.facts:
                yield step
            step = Step(at, line, [])
        if step.given or step.facts:
            yield step


def _correcting(steps: Iterable[Step], shoe: int) -> Iterator[Step]:
    for step in steps:
        if any(fact.type == "correction" and fact.shoe == shoe for fact in step.facts):
            yield step


@contextmanager
def open_trail(path: Path) -> Iterator[Trail]:
    with open_reader(path) as journal:
        try:
            yield Trail(journal, path)
        except (BadArchive, *UNREADABLE) as error:
            # The cause is left out, as it may quote a hidden card.
            raise CannotRun(
                f"the journal {path} holds a record that cannot be read; run `tableside verify`"
            ) from error
