"""The machine that holds a table: what it copies, and how far it may speak for the table.

It has no socket, thread or clock. Its driver takes each `request` to the database, and brings
back the answer.
"""

from contextlib import suppress
from typing import Literal

from controller.journal.copying import Broken, History, withdrawn_within
from controller.journal.records import FIRST_HASH
from controller.journal.writer import DiskFailure, Journal
from controller.studio.messages import (
    ANSWER_MS,
    LEASE_MS,
    MOST_RECORDS,
    RETRY_MS,
    SILENT,
    Answer,
    Away,
    Copy,
    Standing,
    Take,
)

RENEW_MS = 900
# It stops speaking this long before anyone else can start, whatever the two clocks' rates.
MARGIN_MS = 500

Status = Literal["starting", "ok", "catching-up", "down"]


def remember_epoch(journal: Journal, epoch: int) -> None:
    """0 says that the journal is a studio's, and that another machine has held the table since."""
    with journal.transaction():
        journal.set_mark("epoch", epoch)


class Holder:
    def __init__(self, journal: Journal, me: str, epoch: int) -> None:
        """It starts without a lease. `epoch` is the last that it held."""
        self._journal, self._history, self._me = journal, History(journal), me
        self.epoch = epoch
        self.copied = 0  # the last record that the database is known to have committed
        self.deposed: str | None = None  # why it must become the spare
        self.late = False  # the last holder had time to deal whole coups that were never copied
        self.spare = ""  # the machine that is following, if any
        self._granted = self._level = self._away = False
        self._copied_hash = FIRST_HASH
        self._trouble: str | None = None
        self._broken: str | None = None  # why the next records cannot be read
        self._asked: Take | Copy | None = None
        self._asked_ms = self._next_ms = self._until_ms = 0

    def holds(self, now_ms: int) -> bool:
        """Whether no other machine can have taken the table. Safe from any thread."""
        return now_ms < self._until_ms

    def status(self, now_ms: int) -> tuple[Status, str]:
        """Bets are taken only while it is `ok`."""
        if self._trouble:
            return "down", self._trouble
        if not self._until_ms:
            return "starting", ""
        if not self.holds(now_ms) or (self._asked and now_ms - self._asked_ms > ANSWER_MS):
            return "down", SILENT
        if self._level:
            return "ok", ""
        share = 100 * self.copied // max(1, self._journal.last_id)
        return "catching-up", f"the studio's database has {share}% of the journal"

    def request(self, now_ms: int, sent: int) -> Take | Copy | None:
        """`sent` is the last record that the broker has acknowledged."""
        if self._asked or self.deposed:
            return None
        behind = self.copied < self._journal.last_id and not self._trouble
        if not behind and now_ms < self._next_ms:
            return None
        self._asked_ms = now_ms
        self._asked = self._copy(sent) if self._granted else Take(self.epoch, self._journal.last_id)
        return self._asked

    def due_ms(self, now_ms: int) -> int:
        """When `request` or `status` next changes by itself."""
        due_ms = self._asked_ms + ANSWER_MS + 1 if self._asked else self._next_ms
        return due_ms if due_ms > now_ms else now_ms + RETRY_MS

    def farewell(self, sent: int) -> Copy:
        """Gives the table up. The broker's connection must be closed first."""
        self._until_ms = 1
        return self._copy(sent)._replace(lease_ms=0)

    def _copy(self, sent: int) -> Copy:
        journal, place = self._journal, (self.copied, self._copied_hash)
        records, self._broken = [], None
        try:
            if not self._away:
                records = self._history.after(*place, MOST_RECORDS)
        except Broken as error:
            self._broken = f"the journal cannot be copied: {error}"
        last = self.copied + len(records)
        # The scanner's last frame is true only of the journal's last record.
        scanner = journal.mark("scanner") if last == journal.last_id else None
        withdrawn = withdrawn_within(journal, self.copied, last)
        return Copy(self.epoch, *place, records, withdrawn, sent, scanner or b"")

    def answered(self, answer: Answer, now_ms: int) -> None:
        self._asked, self._away = None, isinstance(answer, Away)
        if isinstance(answer, Away):
            self._trouble, self._level = answer.detail, False
            self._next_ms = now_ms + RETRY_MS
        elif answer.epoch < self.epoch:
            # The database has lost commits. This journal has them, so it should hold the table.
            self.epoch, self._granted, self._next_ms = answer.epoch, False, now_ms
            self._trouble = "the studio's database has lost records, which this journal still has"
        elif answer.holder != self._me or (self._granted and answer.epoch != self.epoch):
            self.step_down(f"{machine(answer.holder) or 'another machine'} has taken the table")
        else:
            self.confirmed(answer, self._asked_ms)

    def confirmed(self, standing: Standing, asked_ms: int) -> None:
        """The database has renewed the lease, at some time after `asked_ms`."""
        journal = self._journal
        with suppress(Broken):  # the next copy meets it too, and says so
            if self._history.hash_of(standing.last_id) != standing.last_hash:
                self.step_down("the studio's database has records that this journal lacks")
                return
        if standing.epoch != self.epoch:
            with suppress(DiskFailure):
                remember_epoch(journal, standing.epoch)
        if not self.holds(asked_ms):
            self._level = False
        self.epoch, self._granted, self.spare = standing.epoch, True, machine(standing.spare)
        self.copied, self._copied_hash = standing.last_id, standing.last_hash
        self._level |= journal.last_id - self.copied < MOST_RECORDS
        self._trouble, self._next_ms = self._broken, asked_ms + RENEW_MS
        self._until_ms = asked_ms + LEASE_MS - MARGIN_MS

    def step_down(self, why: str) -> None:
        self.deposed = self._trouble = why
        self._until_ms = 1


def machine(holder: str) -> str:
    """A holder's name is its host's, and then what tells it from another on that host."""
    return holder.partition(" ")[0]
