"""Coups as they stand today, corrections included. Only what was published is in them."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal, NamedTuple

from controller.journal.records import UNREADABLE, build
from controller.journal.shoes import Line, Step, Trail
from controller.table.entries import timestamp
from controller.table.facts import (
    FACTS,
    Correction,
    HandedOver,
    Irregularity,
    Result,
    Settlement,
    SlipAccepted,
    Void,
)
from controller.table.notes import Carried

# `cut-off`: the rest of it went with a lost tail. `not-dealt`: it has only an irregularity.
Status = Literal["result", "void", "in-play", "cut-off", "not-dealt"]

_WANTED = frozenset(
    kind.type
    for kind in (
        Carried, HandedOver, Irregularity, Result, Void, Correction, SlipAccepted, Settlement
    )
)  # fmt: skip


@dataclass
class Coup:
    shoe: int
    coup: int
    status: Status
    decks: int | None = None
    dealer: str = ""
    wall_ms: int = 0  # when it ended; until then, when it was last heard of
    seq: int | None = None  # of the event that ended it
    seconds: float | None = None  # since the one before ended, if the table ran throughout
    result: Result | None = None
    reason: str = ""  # for its void, or its last correction
    revision: int = 0
    mishaps: list[Irregularity] = field(default_factory=list)
    slips: int = 0
    staked: int = 0
    returned: int = 0
    withdrawn: bool = False  # its ending was never sent, as its number clashed with a lost one

    @property
    def time(self) -> str:
        return timestamp(self.wall_ms)

    @property
    def finished(self) -> bool:
        return self.status in ("result", "void")

    def summary(self) -> dict[str, Any]:
        return {
            "shoe": self.shoe,
            "coup": self.coup,
            "seq": self.seq,
            "time": self.time,
            "status": self.status,
            **(vars(self.result) if self.result else {}),
            "revision": self.revision,
            "reason": self.reason,
            "dealer": self.dealer,
            "irregularities": [mishap.reason for mishap in self.mishaps],
            "slips": self.slips,
            "staked": self.staked,
            "returned": self.returned,
            "withdrawn": self.withdrawn,
        }


class Selection(NamedTuple):
    shoe: int | None = None
    since_ms: float = -math.inf
    until_ms: float = math.inf
    dealer: str | None = None

    def holds(self, coup: Coup) -> bool:
        dealer = self.dealer is None or self.dealer.strip().casefold() == coup.dealer.casefold()
        return dealer and self.since_ms <= coup.wall_ms < self.until_ms


def find(trail: Trail, selection: Selection) -> Iterator[Coup]:
    for shoe in trail.shoes:
        yield from _selected(trail, shoe, selection)


def find_last(trail: Trail, selection: Selection, count: int) -> list[Coup]:
    found: deque[Coup] = deque()
    for shoe in reversed(trail.shoes):
        if len(found) >= count:
            break
        found.extendleft(reversed(_selected(trail, shoe, selection)))
    return list(found)[-count:]


def _selected(trail: Trail, shoe: int, selection: Selection) -> list[Coup]:
    if selection.shoe not in (None, shoe):
        return []
    span = selection.since_ms, selection.until_ms
    if any(map(math.isfinite, span)) and not trail.may_fall_within(shoe, *span):
        return []
    return [coup for coup in coups_of(trail, shoe, trail.steps(shoe)) if selection.holds(coup)]


def coups_of(trail: Trail, shoe: int, steps: Iterable[Step]) -> list[Coup]:
    tally = _Tally(trail, shoe)
    for step in steps:
        if step.given and step.given.type == "Booted":
            tally.ended_ms = None  # the steady clock may have started again
        for line in step.facts:
            if line.shoe == shoe:
                try:
                    tally.take(line, step)
                except UNREADABLE:
                    trail.flaw(f"record {line.id} cannot be read")
    return tally.coups()


class _Tally:
    def __init__(self, trail: Trail, shoe: int) -> None:
        self._trail, self._shoe = trail, shoe
        self._coups: dict[int, Coup] = {}
        self._stakes: dict[int, dict[tuple[str, int], int]] = {}
        self._dealer = ""
        self._decks: int | None = None
        self.ended_ms: int | None = None

    def coups(self) -> list[Coup]:
        for number, stakes in self._stakes.items():
            coup = self._coups[number]
            if not coup.finished:
                coup.slips, coup.staked = sum(map(bool, stakes.values())), sum(stakes.values())
        return [self._coups[number] for number in sorted(self._coups)]

    def take(self, line: Line, step: Step) -> None:
        if line.type == "card":
            self._coup(line, step, begun=True)
        if line.type not in _WANTED:
            return
        match fact := build(FACTS[line.type], line.fields):
            case Carried():
                self._dealer, self._decks = fact.dealer, fact.rules.decks
            case HandedOver():
                self._dealer = fact.dealer
            case Irregularity():
                self._coup(line, step, begun=False).mishaps.append(fact)
            case SlipAccepted():
                self._coup(line, step, begun=True)
                stakes = self._stakes.setdefault(line.coup, {})
                stakes[fact.terminal, fact.seat] = sum(fact.bets.values())
            case Settlement():
                coup = self._coups[line.coup]
                if fact.cause == "returned":
                    self._stakes.pop(line.coup, None)
                else:
                    coup.slips += 1
                    coup.staked += sum(fact.bets.values())
                    coup.returned += sum(fact.returned.values())
            case Result() | Void():
                self._end(self._coup(line, step, begun=True), fact, line, step)
            case Correction():
                self._correct(self._coups[line.coup], fact)

    def _coup(self, line: Line, step: Step, *, begun: bool) -> Coup:
        if line.coup not in self._coups:
            self._coups[line.coup] = Coup(self._shoe, line.coup, "not-dealt", self._decks)
        coup = self._coups[line.coup]
        if not coup.finished:
            # What follows `carried` has no input in this shoe, and so no moment.
            wall_ms = step.at.wall_ms if step.given else _wall_ms(line.fields["time"])
            coup.wall_ms, coup.dealer = wall_ms, self._dealer
            if begun:
                coup.status = "in-play" if self._shoe == self._trail.shoes[-1] else "cut-off"
        return coup

    def _end(self, coup: Coup, ending: Result | Void, line: Line, step: Step) -> None:
        if isinstance(ending, Result):
            coup.status, coup.result = "result", ending
        else:
            coup.status, coup.reason = "void", ending.reason
        coup.seq, coup.withdrawn = int(line.fields["seq"]), self._trail.is_withdrawn(line.id)
        if self.ended_ms is not None:
            coup.seconds = (step.at.steady_ms - self.ended_ms) / 1000
        self.ended_ms = step.at.steady_ms
        self._stakes.pop(coup.coup, None)

    def _correct(self, coup: Coup, correction: Correction) -> None:
        coup.status, coup.result = "void", None
        if not correction.void:
            restated = {part.name: getattr(correction, part.name) for part in fields(Result)}
            coup.status, coup.result = "result", build(Result, restated)
        coup.revision, coup.reason = correction.revision, correction.reason
        coup.slips = coup.staked = coup.returned = 0  # its settlements follow, in full


def _wall_ms(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1000)
