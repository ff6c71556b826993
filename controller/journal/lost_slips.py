"""The slips of coups that a lost tail cut off. Only the wallet's copy of the ledger has them all.

A supervisor loads that copy into a file beside the journal, and a correction settles from there.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from controller.errors import CannotRun
from controller.journal.files import make_private, replacing
from controller.journal.reader import SENDABLE, Reader
from controller.journal.records import build
from controller.journal.schema import LANDMARK
from controller.table.facts import SlipAccepted
from controller.table.inputs import Past

Line = Mapping[str, Any]
Place = tuple[int, int]

_JUMP = 1_000_000  # a lost tail skips at least this many lines


class Loss(NamedTuple):
    """A lost tail. The journal has the ledger up to line `after`, and again after line `until`."""

    shoe: int
    coup: int  # the one that it cut off
    after: int
    until: int
    lines: list[Line]  # that coup's, as far as the journal has them
    next_shoe: int

    def covers(self, shoe: int, coup: int) -> bool:
        """Whether that coup's ending, if it had one, went with this tail."""
        return (self.shoe, self.coup) <= (shoe, coup) and shoe < self.next_shoe


class LostCoup(BaseModel):
    shoe: int
    coup: int
    round: str = ""
    slips: dict[str, SlipAccepted] = {}
    settled: set[str] = set()  # the slips for which the ledger has a settlement
    confirmed: bool = False  # by the wallet's copy

    def add(self, line: Line) -> None:
        seat = f"{line['terminal']}/{line['seat']}"
        self.round = self.round or line.get("round") or ""
        if line["type"] == "settlement" and line["cause"] != "returned":
            self.settled.add(seat)
        elif line["type"] == "slip" and line["bets"]:
            self.slips[seat] = build(SlipAccepted, dict(line))
        else:
            self.slips.pop(seat, None)


class _Stored(BaseModel):
    format: Literal["tableside-slips"] = "tableside-slips"
    version: Literal[1] = 1
    coups: list[LostCoup] = []


def losses(journal: Reader) -> Iterator[Loss]:
    """Those in shoes that are not archived."""
    for first, last in journal.withdrawn().items():
        clause = f"{LANDMARK} AND type != 'correction' AND id < ? AND {SENDABLE} ORDER BY id DESC"
        mark = journal.first(clause, first)
        jump = journal.first("id > ? AND type = 'carried' ORDER BY id", last)
        if jump is None or (mark is None and journal.archives()):
            continue
        shoe, coup = (mark.shoe, mark.coup + (mark.type != "carried")) if mark else (0, 0)
        clause = f"kind = 'ledger' AND id > ? AND id < ? AND {SENDABLE} ORDER BY id"
        start = journal.shoe_start(shoe)
        after, lines = json.loads(start.body)["ledger"] if start else 0, []
        for record in journal.select(clause, start.id if start else 0, first):
            after = record.number
            if (record.shoe, record.coup) == (shoe, coup):
                lines.append(json.loads(record.body))
        yield Loss(shoe, coup, after, json.loads(jump.body)["ledger"], lines, jump.shoe)


def is_cut_off(journal: Reader, shoe: int, coup: int) -> bool:
    return any(loss.covers(shoe, coup) for loss in losses(journal))


def confirmed_past(journal: Reader, path: Path, shoe: int, coup: int) -> Past | None:
    """What a correction of a cut-off coup needs, once the wallet's copy has been loaded."""
    try:
        lost = _read(path).get((shoe, coup))
    except CannotRun:
        return None
    if lost is None:
        return None
    corrections = sum(record.type == "correction" for record in journal.landmarks(shoe, coup))
    return Past(None, corrections, tuple(lost.slips.values()), True, lost.round)


def unsettled(journal: Reader, path: Path) -> list[LostCoup]:
    """With only the slips that are still owed a settlement. An unconfirmed one may show none."""
    coups = {(loss.shoe, loss.coup): _cut_coup(loss) for loss in losses(journal) if loss.shoe}
    owed = []
    for place, lost in sorted((coups | _read(path)).items()):
        slips = {seat: slip for seat, slip in lost.slips.items() if seat not in lost.settled}
        corrected = any(record.type == "correction" for record in journal.landmarks(*place))
        if (slips or not lost.confirmed) and not corrected:
            owed.append(lost.model_copy(update={"slips": slips}))
    return owed


def load(journal: Reader, path: Path, ledger: Iterable[Line]) -> None:
    """`ledger` is this table's lines as the wallet has them, in any order, repeats and all."""
    found = list(losses(journal))
    if not found:
        raise CannotRun("this journal has had no data loss; after a restore, start the table first")
    lines: dict[int, Line] = {}
    for line in ledger:
        wanted = any(loss.after <= line["line"] <= loss.until for loss in found)
        if wanted and lines.setdefault(line["line"], line) != line:
            raise CannotRun(f"the wallet's copy has two different lines {line['line']}")
    coups = _read(path)
    for loss in found:
        coups |= _confirmed(loss, lines)
    with replacing(_file(path)) as draft:
        make_private(draft)
        draft.write_text(_Stored(coups=list(coups.values())).model_dump_json(), encoding="utf-8")


def _confirmed(loss: Loss, lines: Mapping[int, Line]) -> dict[Place, LostCoup]:
    if loss.lines and (last := loss.lines[-1])["line"] == loss.after:
        if loss.after not in lines:
            raise CannotRun(f"the wallet's copy lacks line {loss.after}, where the journal was cut")
        if lines[loss.after] != last:
            raise CannotRun(f"the wallet's line {loss.after} is not the one in this journal")
    coups = {(loss.shoe, loss.coup): _cut_coup(loss)} if loss.shoe else {}
    before = loss.after
    for number in sorted(number for number in lines if loss.after < number <= loss.until):
        if 1 < number - before < _JUMP:
            raise CannotRun(f"the wallet's copy lacks line {before + 1}, which may change a slip")
        before, line = number, lines[number]
        shoe, coup = place = line["shoe"], line["coup"]
        if loss.covers(shoe, coup):
            coups.setdefault(place, LostCoup(shoe=shoe, coup=coup)).add(line)
    for lost in coups.values():
        lost.confirmed = True
    return coups


def _cut_coup(loss: Loss) -> LostCoup:
    lost = LostCoup(shoe=loss.shoe, coup=loss.coup)
    for line in loss.lines:
        lost.add(line)
    return lost


def _file(journal: Path) -> Path:
    return Path(f"{journal.resolve()}-slips")


def _read(journal: Path) -> dict[Place, LostCoup]:
    try:
        stored = _Stored.model_validate_json(_file(journal).read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError):
        raise CannotRun(
            f"{_file(journal)} cannot be read; delete it, and load the wallet's copy again"
        ) from None
    return {(lost.shoe, lost.coup): lost for lost in stored.coups}
