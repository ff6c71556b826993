"""The two layers of checking: the auditor for every shoe, and a rerun where there can be one."""

from dataclasses import dataclass, field
from typing import Any

from controller.audit.auditor import Auditor, Breach
from controller.audit.auditor.records import Lookup
from controller.audit.pictures import PictureCheck
from controller.audit.saved_events import KeptEvents
from controller.journal.chain import Unsound, named
from controller.journal.records import UNREADABLE, Record, body_of
from controller.journal.rerun import Diverges, Rerun
from controller.table.inputs import Moment

MOST_NOTES = 100


@dataclass
class Finding:
    table: str
    problem: str | None = None
    records: int = 0  # checked
    shoes: int = 0
    coups: int = 0
    audited: int = 0  # shoes
    rerun: int = 0
    diverged: int = 0
    seq: int = 0
    head: str | None = None
    kept_events: int = 0
    pictures: dict[str, int] | None = None
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if len(self.notes) < MOST_NOTES:
            self.notes.append(text)

    def fail(self, problem: str, *, last: bool = False) -> None:
        """The first problem is told, and the one that ends the check. Others become notes."""
        if self.problem is None:
            self.problem = problem
        elif last:
            self.problem += f"; then {problem}"
        else:
            self.note(problem)


@dataclass
class Witnesses:
    """What a table's records are compared with."""

    events: KeptEvents
    heads: set[str]
    pictures: PictureCheck | None = None


class Layers:
    """Takes records whose place in the chain is checked. Raises `Unsound` if it cannot go on."""

    def __init__(
        self,
        finding: Finding,
        witnesses: Witnesses,
        lookup: Lookup,
        withdrawn: dict[int, int],
        resume_at: Moment | None = None,
    ) -> None:
        self.auditor = Auditor(lookup, from_the_first=resume_at is None)
        self.last = 0
        self._rerun = Rerun(resume_at)
        self._finding, self._witnesses, self._withdrawn = finding, witnesses, withdrawn
        self._whole, self._seq_before = resume_at is None, 0

    def take(self, record: Record, previous: bytes | None) -> None:
        if record.kind == "input":
            self._check_settled(record.id)
        try:
            body = body_of(record)
            self.auditor.take(record, body, previous)
            self._count(record, body)
        except Breach as breach:
            raise Unsound(f"{named(record)} {breach}") from None
        except (*UNREADABLE, ArithmeticError):
            raise Unsound(f"{named(record)} is altered: it cannot be read") from None
        try:
            if previous and record.hash:
                self._rerun.take(record, body, previous)
            else:
                self._rerun.stop()  # a studio hides the shoe in play from an auditor
        except Diverges as difference:
            self._diverged(difference)
        self.last = record.id

    def finish(self, *, whole: bool = True) -> None:
        """Unless the records are `whole`, they end where the next shoe's begin."""
        self._check_settled(self.last + 1)
        try:
            if whole:
                self._rerun.check_nothing_is_due(self.last + 1)
        except Diverges as difference:
            self._diverged(difference)

    def check_withdrawn(self, stored: set[tuple[int, int]]) -> None:
        for first, last in sorted(stored ^ set(self.auditor.withdrawn.items())):
            raise Unsound(f"the `withdrawn` table is altered at records {first} to {last}")

    def check_witnesses(self) -> None:
        for head in sorted(self._witnesses.heads):
            raise Unsound(
                f"no record {'' if self._whole else 'that was checked '}has the hash {head}: "
                "the journal was rewritten before that head, or its newest records are lost"
            )
        self._witnesses.events.check_none_is_left(self._seq_before)

    def total_up(self) -> None:
        finding, pictures = self._finding, self._witnesses.pictures
        finding.rerun, finding.kept_events = self._rerun.shoes, self._witnesses.events.matched
        finding.pictures = pictures.counts if pictures else None

    def _diverged(self, difference: Diverges) -> None:
        self._finding.diverged += 1
        self._finding.fail(str(difference))

    def _check_settled(self, record_id: int) -> None:
        if (line := self.auditor.unsettled()) is not None:
            raise Unsound(
                f"record {record_id} should settle the slip in ledger line {line}: "
                "that settlement is missing"
            )

    def _count(self, record: Record, body: dict[str, Any]) -> None:
        finding, witnesses = self._finding, self._witnesses
        finding.records += 1
        if witnesses.heads and record.hash:
            witnesses.heads.discard(record.hash.hex())
        if record.kind == "event":
            self._count_event(record, body)
        elif record.type == "carried":
            if not finding.audited:
                self._seq_before = body["seq"]
            finding.audited += 1
        elif record.type == "picture" and witnesses.pictures:
            found = witnesses.pictures.take(body["picture"], body.get("sha256"))
            picture = f"{named(record)}: the picture {body['picture']}"
            if found == "altered":
                finding.fail(f"{picture} is altered or swapped: it does not match its hash")
            elif found == "missing":
                finding.note(f"{picture} is missing, though older ones are still kept")

    def _count_event(self, record: Record, event: dict[str, Any]) -> None:
        finding, kept = self._finding, self._witnesses.events
        if kept.waiting and not any(a <= record.id <= b for a, b in self._withdrawn.items()):
            kept.compare(record)
        finding.seq = event["seq"]
        finding.shoes += record.type == "shoe-started"
        finding.coups += record.type in ("result", "void")
        # The hash of a later record would let a face-down card be guessed.
        if record.type in ("result", "shoe-ended") and record.hash:
            finding.head = record.hash.hex()
        elif record.type == "irregularity" and event["reason"] == "journal-tail-lost":
            finding.note(f"record {record.id}, {event['time']}: {event['detail']}")
