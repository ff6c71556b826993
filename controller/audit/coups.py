"""Coups as they stand today, corrections included. Only what was published is in them."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from controller.audit.agreement import Witnesses
from controller.audit.setups import Setup, Setups
from controller.journal.records import UNREADABLE, build
from controller.journal.rounds import first_release_round
from controller.journal.trail import Detail, Line, Step, Trail
from controller.table.entries import timestamp
from controller.table.facts import Result

# `cut-off`: the rest of it went with a lost tail. `not-dealt`: it has only an irregularity.
Status = Literal["result", "void", "in-play", "cut-off", "not-dealt"]


class Mishap(NamedTuple):
    wall_ms: int
    reason: str
    detail: str


class Act(NamedTuple):
    """Something that a person did, and gave a reason for."""

    wall_ms: int
    name: str
    by: str
    why: str


class Restatement(NamedTuple):
    """A correction. `before` and `after` are a winner, or the coup's status if it had none."""

    wall_ms: int
    revision: int
    by: str
    why: str
    before: str
    after: str


@dataclass
class Coup:
    shoe: int
    coup: int
    status: Status
    decks: int | None = None
    table: str = ""
    round: str = ""
    dealer: str = ""
    wall_ms: int = 0  # when it ended; until then, when it was last heard of
    record: int = 0  # of that moment
    seq: int | None = None  # of the event that ended it
    seconds: float | None = None  # since the one before ended, if the table ran throughout
    result: Result | None = None
    reason: str = ""  # for its void, or its last correction
    why: str = ""  # what the person who voided or last corrected it said
    mishaps: list[Mishap] = field(default_factory=list)
    acts: list[Act] = field(default_factory=list)
    corrections: list[Restatement] = field(default_factory=list)
    ledger: list[Line] = field(default_factory=list)  # less the lines that were withdrawn
    slips: int = 0
    staked: int = 0
    returned: int = 0
    withdrawn: bool = False  # its ending was never sent, as its number clashed with a lost one
    witnesses: Witnesses = field(default_factory=Witnesses)  # needs the detail "all"
    setup: Setup = field(default_factory=Setup)  # see `with_setups`

    @property
    def time(self) -> str:
        return timestamp(self.wall_ms)

    @property
    def finished(self) -> bool:
        return self.status in ("result", "void")

    @property
    def revision(self) -> int:
        return self.corrections[-1].revision if self.corrections else 0

    @property
    def outcome(self) -> str:
        return self.result.winner if self.result else self.status

    def without_ledger(self) -> "Coup":
        return replace(self, ledger=[])

    def summary(self) -> dict[str, Any]:
        return {
            "table": self.table,
            "round": self.round,
            "shoe": self.shoe,
            "coup": self.coup,
            "seq": self.seq,
            "time": self.time,
            "status": self.status,
            **(vars(self.result) if self.result else {}),
            "revision": self.revision,
            "reason": self.reason,
            "why": self.why,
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

    def spans(self, wall_ms: int) -> bool:
        return self.since_ms <= wall_ms < self.until_ms

    def is_by_dealer(self, coup: Coup) -> bool:
        return self.dealer is None or self.dealer.strip().casefold() == coup.dealer.casefold()

    def holds(self, coup: Coup) -> bool:
        return self.spans(coup.wall_ms) and self.is_by_dealer(coup)

    def shoes(self, trail: Trail) -> list[int]:
        """Those that may hold such a coup, or one that was corrected in that time."""
        if self.shoe is not None:
            return [self.shoe] if self.shoe in trail.shoes else []
        span = self.since_ms, self.until_ms
        return trail.shoes_within(*span) if any(map(math.isfinite, span)) else trail.shoes


def candidates(
    trails: Sequence[Trail],
    selection: Selection,
    detail: Detail = "totals",
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Coup]:
    """Every coup of the selection's shoes, a table at a time."""
    chosen = [selection.shoes(trail) for trail in trails]
    done, total = 0, sum(map(len, chosen))
    for trail, shoes in zip(trails, chosen, strict=True):
        for shoe, steps in zip(shoes, trail.each_shoe(shoes, detail), strict=True):
            yield from coups_of(trail, shoe, steps)
            progress((done := done + 1) / total)


def with_setups(trails: Sequence[Trail], coups: Iterable[Coup]) -> Iterator[Coup]:
    """A step of its own, as the last start may lie many shoes back."""
    setups = {trail.table: Setups(trail) for trail in trails}
    for coup in coups:
        coup.setup = setups[coup.table].at(coup.shoe, coup.record)
        yield coup


def find_last(trails: Sequence[Trail], selection: Selection, count: int) -> list[Coup]:
    """Each table's stay in the order dealt. Between tables, the clock decides."""
    found: list[Coup] = []
    for trail in trails:
        own: deque[Coup] = deque()
        for shoe in reversed(selection.shoes(trail)):
            coups = filter(selection.holds, coups_of(trail, shoe, trail.steps(shoe, "totals")))
            own.extendleft(reversed([coup.without_ledger() for coup in coups]))
            if len(own) >= count:
                break
        found = list(heapq.merge(found, own, key=lambda coup: coup.wall_ms))[-count:]
    return found


def coups_of(trail: Trail, shoe: int, steps: Iterable[Step]) -> list[Coup]:
    tally = _Tally(trail, shoe)
    for step in steps:
        for line in (step.given, *step.facts):
            if line and (take := _TAKERS.get(line.type)):
                try:
                    # A correction to another shoe may stand among this one's records.
                    if line.shoe == shoe:
                        take(tally, line, step)
                except UNREADABLE:
                    trail.flaw(f"record {line.id} cannot be read")
    return tally.coups()


class _Tally:
    """It reads only fields that every release has written, and passes over all others."""

    def __init__(self, trail: Trail, shoe: int) -> None:
        self._trail, self._shoe = trail, shoe
        self._coups: dict[int, Coup] = {}
        self._stakes: dict[int, dict[tuple[str, int], int]] = {}
        self._acts: dict[int, list[Act]] = {}
        self._witnesses: dict[int, Witnesses] = defaultdict(Witnesses)
        self._dealer = ""
        self._decks: int | None = None
        self._carried_hash: bytes | None = None
        self._ended_ms: int | None = None

    def coups(self) -> list[Coup]:
        for number, coup in self._coups.items():
            if not coup.finished and (stakes := self._stakes.get(number)):
                coup.slips, coup.staked = sum(map(bool, stakes.values())), sum(stakes.values())
            if not coup.round and self._carried_hash:
                coup.round = first_release_round(self._carried_hash, self._shoe, number)
            coup.acts, coup.witnesses = self._acts.get(number, []), self._witnesses[number]
        return [self._coups[number] for number in sorted(self._coups)]

    def booted(self, line: Line, step: Step) -> None:
        self._ended_ms = None  # the steady clock may have started again

    def acted(self, line: Line, step: Step) -> None:
        if line.fields["why"] and not any(fact.type == "declined" for fact in step.facts):
            act = Act(step.at.wall_ms, *(line.fields[name] for name in ("name", "by", "why")))
            self._acts.setdefault(line.coup, []).append(act)

    def carried(self, line: Line, step: Step) -> None:
        self._dealer, self._decks = line.fields["dealer"], line.fields["rules"]["decks"]
        self._carried_hash = line.hash

    def handed_over(self, line: Line, step: Step) -> None:
        self._dealer = line.fields["dealer"]

    def card(self, line: Line, step: Step) -> None:
        self._coup(line, begun=True)

    def reading(self, line: Line, step: Step) -> None:
        self._witnesses[line.coup].hear(line.fields)

    def irregularity(self, line: Line, step: Step) -> None:
        mishap = Mishap(_wall_ms(line), line.fields["reason"], line.fields["detail"])
        self._coup(line, begun=False).mishaps.append(mishap)

    def slip(self, line: Line, step: Step) -> None:
        slip = line.fields
        stakes = self._stakes.setdefault(line.coup, {})
        stakes[slip["terminal"], slip["seat"]] = sum(slip["bets"].values())
        self._post(self._coup(line, begun=True), line)

    def settlement(self, line: Line, step: Step) -> None:
        paid = line.fields
        staked, returned = sum(paid["bets"].values()), sum(paid["returned"].values())
        if paid["cause"] == "returned":
            coup = self._coups.get(line.coup) or self._coup(line, begun=True)
            self._stakes.pop(line.coup, None)
        else:
            coup = self._coups[line.coup]
            coup.slips += 1
            coup.staked += staked
            coup.returned += returned
        self._post(coup, line)

    def ending(self, line: Line, step: Step) -> None:
        result = build(Result, line.fields) if line.type == "result" else None
        coup = self._coup(line, begun=True)
        coup.status, coup.result = "result" if result else "void", result
        coup.reason = "" if result else line.fields["reason"]
        coup.why = step.given.fields.get("why", "") if step.given and not result else ""
        coup.seq, coup.withdrawn = int(line.fields["seq"]), self._trail.is_withdrawn(line.id)
        if self._ended_ms is not None:
            coup.seconds = (step.at.steady_ms - self._ended_ms) / 1000
        self._ended_ms = step.at.steady_ms
        self._stakes.pop(coup.coup, None)

    def correction(self, line: Line, step: Step) -> None:
        said = line.fields
        # All of the coup may have gone with a lost tail.
        coup = self._coups.get(line.coup) or self._coup(line, begun=True)
        before, coup.status, coup.result = coup.outcome, "void", None
        if not said["void"]:
            restated = {part.name: said[part.name] for part in fields(Result)}
            coup.status, coup.result = "result", build(Result, restated)
        by = step.given.fields.get("by", "") if step.given else ""
        coup.reason = coup.why = said["reason"]
        coup.corrections.append(
            Restatement(_wall_ms(line), said["revision"], by, coup.reason, before, coup.outcome)
        )
        coup.slips = coup.staked = coup.returned = 0  # its settlements follow, in full

    def _post(self, coup: Coup, line: Line) -> None:
        if not (self._trail.withdrawn and self._trail.is_withdrawn(line.id)):
            coup.ledger.append(line)

    def _coup(self, line: Line, *, begun: bool) -> Coup:
        if (coup := self._coups.get(line.coup)) is None:
            coup = Coup(self._shoe, line.coup, "not-dealt", self._decks, self._trail.table)
            self._coups[line.coup] = coup
        if not coup.finished:
            coup.wall_ms, coup.record, coup.dealer = _wall_ms(line), line.id, self._dealer
            coup.round = line.fields.get("round") or coup.round
            if begun:
                coup.status = "in-play" if self._shoe == self._trail.shoes[-1] else "cut-off"
        return coup


_TAKERS: dict[str, Callable[[_Tally, Line, Step], None]] = {
    "Booted": _Tally.booted,
    "Action": _Tally.acted,
    "carried": _Tally.carried,
    "handover": _Tally.handed_over,
    "card": _Tally.card,
    "reading": _Tally.reading,
    "irregularity": _Tally.irregularity,
    "slip": _Tally.slip,
    "settlement": _Tally.settlement,
    "result": _Tally.ending,
    "void": _Tally.ending,
    "correction": _Tally.correction,
}


def _wall_ms(line: Line) -> int:
    return round(datetime.fromisoformat(line.fields["time"]).timestamp() * 1000)
