"""A machine that does not hold its table: it follows the database, and takes the table when free.

Every machine starts as this. Like `Holder`, it has no socket, thread or clock.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from controller.errors import CannotRun
from controller.journal.copying import Broken, History, Unsent, adopt, set_aside
from controller.journal.lease import Pulse
from controller.journal.records import Record
from controller.journal.writer import DiskFailure, Journal
from controller.studio.holder import Holder, machine, remember_epoch
from controller.studio.messages import (
    ANSWER_MS,
    LEASE_MS,
    MOST_RECORDS,
    RETRY_MS,
    Answer,
    Away,
    Look,
    Standing,
    Take,
)

LOOK_MS = 200
# An outage ends every lease. The holder may have dealt on meanwhile, so it gets the first chance.
PATIENCE_MS = 7000

Status = Literal["starting", "standing-by", "catching-up", "down"]


class Spare:
    def __init__(
        self, journal: Journal, me: str, on_unsent: Callable[[Unsent], None], *, deposed: bool
    ) -> None:
        self._journal, self._me, self._on_unsent = journal, me, on_unsent
        self.status: tuple[Status, str] = "starting", ""
        self.held_by = ""
        self.holder: Holder | None = None  # what this machine has become
        self.followed = False  # the journal is not as this machine left it
        self._joining = False  # the studio has only what this journal wrote as a lone table
        self._may_resume = not deposed
        self._epoch: int | None = journal.mark("epoch")  # `None` in a lone table's journal
        self._asked: Look | Take | None = None
        self._next: Look | Take = Look(journal.last_id)
        self._asked_ms = self._next_ms = 0
        self._heard_ms: int | None = None
        self._patient_ms: int | None = None  # until when it leaves a lapsed lease alone
        self._succeeds = False  # another machine held the table last
        self._rival = False  # and it has not given the table up
        self._leased_ms: int | None = None  # when a lease was last seen to run
        self._lapsed, self._unproven_ms = False, 0
        self._step = 1  # how far to look back for the last record that both have

    def request(self, now_ms: int) -> Look | Take | None:
        if self._asked or self.holder or now_ms < self._next_ms:
            return None
        self._asked, self._asked_ms = self._next, now_ms
        return self._asked

    def wait_ms(self, now_ms: int) -> int:
        return LOOK_MS if self._asked else max(0, self._next_ms - now_ms)

    def still_true(self, pulse: Pulse) -> Pulse:
        """What this machine knew when it last ran the table. The database knows the numbers."""
        if self.followed:
            return Pulse()
        return pulse if self._joining else Pulse(boot=pulse.boot, sighted_ms=pulse.sighted_ms)

    def answered(self, answer: Answer, now_ms: int) -> None:
        asked, self._asked = self._asked, None
        self._next, self._next_ms = Look(self._journal.last_id), now_ms + RETRY_MS
        if isinstance(answer, Away):
            self._go_without(answer)
            return
        if self._patient_ms is None:
            self._patient_ms = now_ms + (LEASE_MS if self.status[0] == "starting" else PATIENCE_MS)
        elif self._heard_ms is None or now_ms - self._heard_ms > ANSWER_MS:
            self._patient_ms = now_ms + PATIENCE_MS
        self._heard_ms, self.held_by = now_ms, machine(answer.holder)
        try:
            if not self._has_all(answer):
                self._catch_up(asked.after if isinstance(asked, Look) else None, answer)
                self._next_ms = now_ms
            elif isinstance(asked, Take) and answer.holder == self._me:
                self._become_holder(answer)
            else:
                self._stand_by(answer, now_ms)
        except DiskFailure as error:
            self.status = "down", f"the journal cannot be written: {error}"
        except Broken as error:
            self.status = "down", f"the studio's copy cannot be followed: {error}"

    def _go_without(self, away: Away) -> None:
        if self._may_resume and self._epoch:
            # It held the table last, as far as it knows. It deals, and publishes nothing.
            self.holder = Holder(self._journal, self._me, self._epoch)
            self.holder.late = bool(self._journal.mark("rival"))  # which may believe the same
            self.holder.answered(away, 0)
        elif away.lasting and self._patient_ms is None:
            raise CannotRun(away.detail)
        self.status, self._heard_ms = ("down", away.detail), None

    def _has_all(self, standing: Standing) -> bool:
        return History(self._journal).hash_of(standing.last_id) == standing.last_hash

    def _stand_by(self, standing: Standing, now_ms: int) -> None:
        self._succeeds = bool(standing.epoch) and self._epoch != standing.epoch
        self._rival = self._succeeds and bool(standing.holder)
        self._note_lease(now_ms, runs=not standing.expired)
        if self._journal.last_id < standing.joined_at:
            self.status = "catching-up", "the table has not finished joining the studio"
            return
        if self._epoch and self._epoch < standing.epoch:
            self._remember(0)
        if self._may_take(standing, now_ms):
            self._remember(self._epoch or 0)  # a machine that cannot write must not take it
            self._next, self._next_ms = Take(standing.epoch, self._journal.last_id), now_ms
        else:
            self.status, self._next_ms = ("standing-by", ""), now_ms + LOOK_MS

    def _note_lease(self, now_ms: int, *, runs: bool) -> None:
        """A lease shows a live holder only once it is seen renewed.

        After a lapse it must last longer, as it is renewed before the holder's backlog is copied.
        """
        if runs:
            if self._leased_ms is None:
                self._unproven_ms = now_ms + LEASE_MS
            if self._lapsed or now_ms - (self._leased_ms or now_ms) > LEASE_MS:
                self._unproven_ms = now_ms + 2 * LEASE_MS
            self._leased_ms = now_ms
        self._lapsed = self._rival and not runs

    def _may_take(self, standing: Standing, now_ms: int) -> bool:
        if self._may_resume and standing.holder == self._me:
            return True  # the daemon has restarted, and the journal's lock shows that it is alone
        held_last = self._may_resume and self._epoch == standing.epoch
        patient = now_ms < (self._patient_ms or 0) and not held_last
        return standing.expired and not (standing.holder and patient)

    def _become_holder(self, standing: Standing) -> None:
        journal = self._journal
        # Two machines may have dealt: even one that gave the table up can restart cut off.
        contested = self._rival or (self._leased_ms is None and bool(journal.mark("rival")))
        with journal.transaction():
            journal.set_mark("sent", max(standing.sent, journal.mark("sent") or 0))
            if journal.last_id == standing.last_id and self.followed:
                journal.set_mark("scanner", standing.scanner)
            if self._succeeds:
                journal.set_mark("rival", True)
        self._joining = standing.joined_at == journal.last_id and not self.followed
        self.holder = Holder(journal, self._me, 0)
        recent_ms = max(self._asked_ms - LEASE_MS, self._unproven_ms)
        self.holder.late = contested and (self._leased_ms or 0) <= recent_ms
        self.holder.confirmed(standing, self._asked_ms)

    def _remember(self, epoch: int) -> None:
        remember_epoch(self._journal, epoch)
        self._epoch = epoch

    def _catch_up(self, after: int | None, standing: Standing) -> None:
        journal, records = self._journal, standing.records
        if after is None:
            return
        if after and not (records and History(journal).hash_of(after) == records[0].hash):
            self._next = Look(max(0, min(after, standing.last_id) - self._step))
            self._step *= 2
            return
        self._step = 1
        if not (new := self._lacking(after, records[1:] if after else records)):
            self._next = Look(records[-1].id)
            return
        if new[0].id <= journal.last_id:
            self._set_aside(new[0].id - 1)
        with journal.transaction():
            runs = [run for run in standing.withdrawn if run[1] >= journal.last_id]
            adopt(journal, new, runs)
            journal.set_mark("sent", min(standing.sent, journal.last_id))
            journal.set_mark("scanner", b"")
            journal.set_mark("epoch", 0)
        self._epoch, self.followed, self._next = 0, True, Look(journal.last_id)
        if standing.last_id - journal.last_id > MOST_RECORDS:
            share = 100 * journal.last_id // standing.last_id
            self.status = "catching-up", f"this machine has {share}% of the journal"
        else:
            self.status = "standing-by", ""

    def _lacking(self, after: int, records: Sequence[Record]) -> Sequence[Record]:
        """From the first that the journal does not have."""
        history = History(self._journal)
        own = history.after(after, history.hash_of(after) or b"", len(records))
        same = sum(mine.hash == theirs.hash for mine, theirs in zip(own, records, strict=False))
        return records[same:]

    def _set_aside(self, after: int) -> None:
        """Only what a holder wrote after it had lost the table. That was never published."""
        journal = self._journal
        if self._epoch is None or after < History(journal).archived:
            raise CannotRun(
                f"the studio has a table of this name already, and the journal {journal.path} "
                f"differs from its copy from record {after + 1} on. If this is another table, give "
                "it its own table.id. To make this machine the spare, move the journal away"
            )
        with journal.transaction():
            journal.set_mark("rival", True)
        self.followed = True
        self._on_unsent(set_aside(journal, after))
