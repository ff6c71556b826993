"""The studio's database, in memory. test_database.py holds it to PostgreSQL's answers."""

from controller.journal.records import FIRST_HASH
from controller.studio.messages import LEASE_MS, MOST_RECORDS, Copy, Look, Standing, Take


class ModelDatabase:
    """One table's part of it. `clock` gives the database's own time, in milliseconds."""

    def __init__(self, clock):
        self._clock = clock
        self.records, self.withdrawn = [], []
        self.epoch, self.holder, self.expires_ms = 0, "", float("-inf")
        self.joined_at, self.sent, self.scanner = 0, 0, b""
        self._spare, self._spare_ms = "", float("-inf")

    @property
    def head(self):
        return len(self.records), self.records[-1].hash if self.records else FIRST_HASH

    @property
    def expired(self):
        return self.expires_ms <= self._clock()

    def ask(self, me, request):
        return {Look: self._look, Take: self._take, Copy: self._copy}[type(request)](me, request)

    def _standing(self):
        following = self._spare != self.holder and self._clock() - self._spare_ms < 5000
        marks = self.joined_at, self.sent, self.scanner, self._spare if following else ""
        return Standing(self.epoch, self.holder, self.expired, *self.head, *marks)

    def _look(self, me, look):
        if self._clock() - self._spare_ms >= 1000:
            self._spare, self._spare_ms = me, self._clock()
        if look.after >= len(self.records):
            return self._standing()
        records = self.records[max(0, look.after - 1) : look.after + MOST_RECORDS]
        runs = [run for run in self.withdrawn if look.after <= run[1] < records[-1].id]
        return self._standing()._replace(records=records, withdrawn=runs)

    def may_take(self, me, take):
        return self.holder == me or (self.epoch == take.epoch and self.expired)

    def _take(self, me, take):
        if take.last_id >= self.joined_at and self.may_take(me, take):
            self.joined_at = self.joined_at if self.epoch else take.last_id
            self.epoch, self.holder = self.epoch + 1, me
            self.expires_ms = self._clock() + LEASE_MS
        return self._standing()

    def may_copy(self, me, copy):
        return (self.epoch, self.holder) == (copy.epoch, me)

    def follows(self, copy):
        return self.head == (copy.after, copy.after_hash)

    def _copy(self, me, copy):
        if self.may_copy(me, copy):
            if self.follows(copy):
                self.records += copy.records
                self.withdrawn += [run for run in copy.withdrawn if run not in self.withdrawn]
                self.sent, self.scanner = min(copy.sent, len(self.records)), copy.scanner
            self.holder = me if copy.lease_ms else ""
            self.expires_ms = self._clock() + copy.lease_ms
        return self._standing()
