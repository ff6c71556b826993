"""A table's history as its readers take it, a shoe at a time, wherever it is stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from controller.journal.records import UNREADABLE, Record, body_of
from controller.table.inputs import Moment

MOST_FLAWS = 20
STARTS = ("Booted", "Reconfigured")  # the inputs that hold the settings

# What a reader needs, so that a store may send less. `ledger` is all that makes up a `Coup`, with
# the input that ended it. `totals` also leaves out the cards and slips of coups that have ended.
Detail = Literal["all", "ledger", "totals"]


class Line(NamedTuple):
    """A record, with its body read."""

    id: int
    kind: str
    type: str
    shoe: int
    coup: int
    fields: dict[str, Any]
    hash: bytes | None  # `None` where a studio hides the shoe in play from this reader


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


class Trail(ABC):
    """What cannot be read, or does not match its hash, is told of in `flaws`; the rest is given."""

    shoes: list[int]
    in_play_from: int
    withdrawn: Mapping[int, int]

    def __init__(self, table: str) -> None:
        self.table = table
        self.flaws: list[str] = []

    @abstractmethod
    def shoes_within(self, since_ms: float, until_ms: float) -> list[int]:
        """Those that may have been dealt or corrected then. The clock can jump either way."""

    @abstractmethod
    def steps(self, shoe: int, detail: Detail = "all") -> Iterator[Step]:
        """The shoe's own, and then those that corrected it during later shoes."""

    @abstractmethod
    def starts(self, shoe: int) -> Iterator[Step]:
        """Its inputs that are among `STARTS`, without their facts."""

    def each_shoe(self, shoes: Iterable[int], detail: Detail) -> Iterator[Iterable[Step]]:
        """The steps of each, in turn. A store may read ahead."""
        return (self.steps(shoe, detail) for shoe in shoes)

    def flaw(self, what: str) -> None:
        if what not in self.flaws and len(self.flaws) < MOST_FLAWS:
            self.flaws.append(what)

    def is_withdrawn(self, record_id: int) -> bool:
        return any(first <= record_id <= last for first, last in self.withdrawn.items())

    def _flaw_misfit(self, record: Record) -> None:
        self.flaw(f"record {record.id} does not match its hash, and is left out")

    def _steps(self, records: Iterable[Record]) -> Iterator[Step]:
        step = Step(Moment(0, 0), None, [])
        for record in records:
            try:
                line = Line(*record[:5], body_of(record), record.hash)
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


def correcting(steps: Iterable[Step], shoe: int) -> Iterator[Step]:
    for step in steps:
        if any(fact.type == "correction" and fact.shoe == shoe for fact in step.facts):
            yield step
