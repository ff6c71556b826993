"""Checking a journal from its first record to its last, in flat memory."""

import json
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from controller.audit.rerun import Rerun
from controller.audit.saved_events import KeptEvents
from controller.errors import CannotRun
from controller.journal.archives import BadArchive, all_records
from controller.journal.archiving import Describer
from controller.journal.chain import Unsound, chain_of, check_file
from controller.journal.lease import Pulse, last_pulse, lease_path
from controller.journal.reader import Reader, open_reader
from controller.journal.records import FIRST_HASH, UNREADABLE, Record
from controller.table.inputs import Moment

_PROGRESS_EVERY = 5000


@dataclass
class Finding:
    problem: str | None = None  # the first
    records: int = 0  # sound before it
    shoes: int = 0
    coups: int = 0
    seq: int = 0
    head: str | None = None
    kept_events: int = 0
    notes: list[str] = field(default_factory=list)


def verify_journal(
    path: Path,
    table: str,
    *,
    heads: Collection[str] = (),
    events: Sequence[Path] = (),
    archives: bool = True,
    progress: Callable[[float], None] = lambda share: None,
) -> Finding:
    finding = Finding()
    pulse = last_pulse(path)  # before the snapshot, so that a running table is never ahead of it
    with closing(KeptEvents(events, table)) as kept:
        try:
            with open_reader(path) as journal:
                _Walk(journal, path, finding, kept, set(heads)).run(pulse, archives, progress)
        except (Unsound, BadArchive) as error:
            finding.problem = str(error)
        except CannotRun as error:
            if not is_damage(error.__cause__):
                raise
            finding.problem = f"the file is damaged, and no record can be read: {error.__cause__}"
        finding.kept_events = kept.matched
    return finding


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT


class _Walk:
    def __init__(
        self, journal: Reader, path: Path, finding: Finding, kept: KeptEvents, heads: set[str]
    ) -> None:
        self._journal, self._path, self._finding = journal, path, finding
        self._kept, self._heads = kept, heads
        self._start = self._last = 0  # the records checked are those after the one, to the other
        self._seq_before = 0

    def run(self, pulse: Pulse, archives: bool, progress: Callable[[float], None]) -> None:
        try:
            rerun = self._records(archives, progress)
            self._tail(rerun, pulse)
            self._tables(rerun)
        except (sqlite3.DatabaseError, *UNREADABLE):
            where = f"after record {self._last}"
            raise Unsound(f"the file is damaged: what comes {where} cannot be read") from None
        check_file(self._journal)

    def _records(self, archives: bool, progress: Callable[[float], None]) -> Rerun:
        journal = self._journal
        archived, withdrawn = journal.archives(), journal.withdrawn()
        rerun, previous, records = Rerun(journal), FIRST_HASH, all_records(journal, self._path)
        if archived and not archives:
            base = archived[-1]
            rerun = Rerun(journal, Moment(base.wall_ms, base.steady_ms))
            previous, records = bytes.fromhex(base.hash), journal.records()
            self._start = self._last = base.last
            self._finding.notes.append(f"archived records 1 to {base.last} were not checked")
        ends = {shoe.last: shoe for shoe in archived if shoe.last > self._start}
        describer = Describer()
        total = _last_id(journal)
        for record, before in chain_of(journal, records, self._start, previous):
            rerun.take(record, before)
            comparable = self._kept.waiting and record.kind == "event"
            if comparable and not any(a <= record.id <= b for a, b in withdrawn.items()):
                self._kept.compare(record)
            if ends:
                describer.take(record)
                if shoe := ends.pop(record.id, None):
                    if describer.described() != shoe:
                        raise Unsound(f"the entry for archived shoe {shoe.shoe} is altered")
                    describer = Describer()
            self._count(record)
            if record.id % _PROGRESS_EVERY == 0:
                progress(record.id / max(total, record.id))
        if archived and self._last == archived[-1].last:
            raise Unsound(f"record {self._last + 1} and all after it are missing")
        rerun.check_nothing_is_due(self._last + 1)
        return rerun

    def _count(self, record: Record) -> None:
        finding = self._finding
        self._last = record.id
        finding.records += 1
        if self._heads:
            self._heads.discard(record.hash.hex())
        if record.kind != "event":
            return
        if not finding.seq and self._start:
            self._seq_before = (record.number or 1) - 1
        finding.seq = record.number or 0
        finding.shoes += record.type == "shoe-started"
        finding.coups += record.type in ("result", "void")
        # The hash of a later record would let a face-down card be guessed.
        if record.type in ("result", "shoe-ended"):
            finding.head = record.hash.hex()
        elif record.type == "irregularity":
            event = json.loads(record.body)
            if event["reason"] == "journal-tail-lost":
                finding.notes.append(f"record {record.id}, {event['time']}: {event['detail']}")

    def _tail(self, rerun: Rerun, pulse: Pulse) -> None:
        state = rerun.state
        if pulse.seq > state.seq or pulse.ledger > state.ledger:
            gap = (
                f"the journal ends at seq {state.seq} and ledger line {state.ledger}, but "
                f"{lease_path(self._path).name} shows that it had reached {pulse.seq} and "
                f"{pulse.ledger}"
            )
            if not pulse.restored:
                raise Unsound(f"record {self._last + 1} and all after it are missing: {gap}")
            self._finding.notes.append(f"a backup was restored: {gap}")
        for head in sorted(self._heads):
            raise Unsound(
                f"no record {'that was checked ' * bool(self._start)}has the hash {head}: "
                "the journal was rewritten before that head, or its tail is cut off"
            )
        self._kept.check_none_is_left(self._seq_before)

    def _tables(self, rerun: Rerun) -> None:
        stored = {row for row in self._journal.withdrawn().items() if row[1] >= self._start}
        for first, last in sorted(stored ^ set(rerun.withdrawn.items())):
            raise Unsound(f"the `withdrawn` table is altered at records {first} to {last}")
        if (self._journal.mark("sent") or 0) > self._last:
            raise Unsound(
                f"record {self._last + 1} and all after it are missing: "
                "the journal notes that the broker was sent later ones"
            )


def _last_id(journal: Reader) -> int:
    """Only for showing progress: a damaged end must not hide how much is sound."""
    try:
        return journal.head()[0]
    except sqlite3.DatabaseError:
        return 0
