"""Checking a table's journal from its first record to its last, in flat memory."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from controller.audit.layers import Finding, Layers, Witnesses
from controller.audit.pictures import PictureCheck
from controller.audit.saved_events import KeptEvents
from controller.errors import CannotRun
from controller.journal.archives import BadArchive, all_records, archived_records
from controller.journal.archiving import Describer
from controller.journal.chain import Unsound, chain_of, check_file
from controller.journal.lease import Pulse, last_pulse, lease_path
from controller.journal.reader import Reader, open_reader
from controller.journal.records import FIRST_HASH, UNREADABLE, Record
from controller.journal.recovery import coup_records
from controller.table.inputs import Moment

PROGRESS_EVERY = 5000


def verify_journal(
    path: Path,
    table: str,
    *,
    heads: Collection[str] = (),
    events: Sequence[Path] = (),
    archives: bool = True,
    pictures: Path | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Finding:
    finding = Finding(table)
    pulse = last_pulse(path)  # before the snapshot, so that a running table is never ahead of it
    with closing(KeptEvents(events, table)) as kept:
        witnesses = Witnesses(kept, set(heads), PictureCheck(pictures) if pictures else None)
        try:
            with open_reader(path) as journal:
                _Walk(journal, path, finding, archives).run(witnesses, pulse, progress)
        except (Unsound, BadArchive) as error:
            finding.fail(str(error), last=True)
        except CannotRun as error:
            if not is_damage(error.__cause__):
                raise
            finding.problem = f"the file is damaged, and no record can be read: {error.__cause__}"
    return finding


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT


class _Walk:
    def __init__(self, journal: Reader, path: Path, finding: Finding, archives: bool) -> None:
        self._journal, self._path, self._finding = journal, path, finding
        self._archived = journal.archives()
        self._base = self._archived[-1] if self._archived and not archives else None
        self._start = self._base.last if self._base else 0  # the records after it are checked

    def run(self, witnesses: Witnesses, pulse: Pulse, progress: Callable[[float], None]) -> None:
        journal, base = self._journal, self._base
        resume_at = Moment(base.wall_ms, base.steady_ms) if base else None
        layers = Layers(self._finding, witnesses, self._coup, journal.withdrawn(), resume_at)
        layers.last = self._start
        try:
            self._records(layers, progress)
            self._tail(layers, pulse)
            layers.check_witnesses()
            self._tables(layers)
        except (sqlite3.DatabaseError, *UNREADABLE):
            where = f"after record {layers.last}"
            raise Unsound(f"the file is damaged: what comes {where} cannot be read") from None
        finally:
            layers.total_up()
        check_file(journal)

    def _coup(self, shoe: int, coup: int) -> Iterable[Record] | None:
        if not self._archived or shoe > self._archived[-1].shoe:
            return coup_records(self._journal, shoe, coup)
        if self._base:
            return None
        records = archived_records(self._journal, self._path, shoe)
        return (record for record in records if (record.shoe, record.coup) == (shoe, coup))

    def _records(self, layers: Layers, progress: Callable[[float], None]) -> None:
        journal, archived = self._journal, self._archived
        previous, records = FIRST_HASH, all_records(journal, self._path)
        if base := self._base:
            previous, records = bytes.fromhex(base.hash), journal.records()
            self._finding.note(f"archived records 1 to {base.last} were not checked")
        ends = {shoe.last: shoe for shoe in archived if shoe.last > self._start}
        describer = Describer()
        total = _last_id(journal)
        for record, before in chain_of(journal, records, self._start, previous):
            layers.take(record, before)
            if ends:
                describer.take(record)
                if shoe := ends.pop(record.id, None):
                    if describer.described() != shoe:
                        raise Unsound(f"the entry for archived shoe {shoe.shoe} is altered")
                    describer = Describer()
            if record.id % PROGRESS_EVERY == 0:
                progress(record.id / max(total, record.id))
        if archived and layers.last == archived[-1].last:
            raise Unsound(f"record {layers.last + 1} and all after it are missing")
        layers.finish()

    def _tail(self, layers: Layers, pulse: Pulse) -> None:
        seq, line = layers.auditor.numbers.values()
        if pulse.seq > seq or pulse.ledger > line:
            gap = (
                f"the journal ends at seq {seq} and ledger line {line}, but "
                f"{lease_path(self._path).name} shows that it had reached {pulse.seq} and "
                f"{pulse.ledger}"
            )
            if not pulse.restored:
                raise Unsound(f"record {layers.last + 1} and all after it are missing: {gap}")
            self._finding.note(f"a backup was restored: {gap}")

    def _tables(self, layers: Layers) -> None:
        runs = self._journal.withdrawn().items()
        layers.check_withdrawn({run for run in runs if run[1] >= self._start})
        if (self._journal.mark("sent") or 0) > layers.last:
            raise Unsound(
                f"record {layers.last + 1} and all after it are missing: "
                "the journal notes that the broker was sent later ones"
            )


def _last_id(journal: Reader) -> int:
    """Only for showing progress: a damaged end must not hide how much is sound."""
    try:
        return journal.head()[0]
    except sqlite3.DatabaseError:
        return 0
