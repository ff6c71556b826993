"""A journal and its archives as one record, read a shoe at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from controller.errors import CannotRun
from controller.journal.archives import BadArchive, file_name, folder_of, linked, unpack
from controller.journal.reader import Reader, open_reader
from controller.journal.records import UNREADABLE, Archived, Record, fits
from controller.journal.schema import FILE_ERRORS, LANDMARK
from controller.journal.trail import STARTS, Detail, Step, Stretch, Trail, correcting


def stretches_of(journal: Reader) -> list[Stretch]:
    """The shoes that are not archived."""
    query = f"SELECT shoe, id FROM records WHERE {LANDMARK} AND type = 'carried' ORDER BY shoe"
    starts = journal.db.execute(query).fetchall()
    if not starts:
        return []
    (lowest,) = journal.db.execute("SELECT min(id) FROM records").fetchone()
    firsts = [lowest, *(first for _, first in starts[1:])]
    afters = [*firsts[1:], journal.head()[0] + 1]
    return [
        Stretch(shoe, first, after - 1)
        for (shoe, _), first, after in zip(starts, firsts, afters, strict=True)
    ]


def _readable_stretches(journal: Reader, archived: Archived | None) -> list[Stretch]:
    """For a damaged file, in which a shoe may have lost its `carried` note. It reads it all."""
    stretches: list[Stretch] = []
    shoe, first = (archived.shoe, archived.last + 1) if archived else (0, 1)
    before: Record | None = None
    for record in journal.readable(first):
        misfit = before and before.id == record.id - 1 and not fits(before.hash, record)
        if not misfit and isinstance(record.shoe, int) and record.shoe > shoe:
            shoe = record.shoe
            stretches.append(Stretch(shoe, stretches[-1].last + 1 if stretches else first, 0))
        if stretches:
            stretches[-1] = stretches[-1]._replace(last=record.id)
        before = record
    return stretches


def in_play_from(journal: Reader, stretches: list[Stretch]) -> int:
    """The input that began the shoe in the box, which may itself be that shoe's first card.

    After a lost tail the shoe has a new number, but the same cards.
    """
    for stretch in reversed(stretches):
        with suppress(*FILE_ERRORS):  # an earlier answer only hides more
            cause = journal.input_before(stretch.first)
            if cause and cause.type != "TailLost":
                return cause.id
    return 0


class JournalTrail(Trail):
    def __init__(self, journal: Reader, path: Path, table: str) -> None:
        super().__init__(table)
        self.journal = journal
        self._folder = folder_of(path)
        self._archived = {shoe.shoe: (shoe, link) for shoe, link in linked(journal.archives())}
        try:
            stretches = stretches_of(journal)
        except FILE_ERRORS:
            self.flaw("part of the journal cannot be read")
            stretches = _readable_stretches(journal, max(journal.archives(), default=None))
        self._live = {stretch.shoe: stretch for stretch in stretches}
        self._correcting = [
            shoe for shoe, _ in self._archived.values() if shoe.corrects < shoe.shoe
        ]
        self.withdrawn = journal.withdrawn()
        self.shoes = sorted({*self._archived, *self._live, *self._corrected_after_loss()})
        self.in_play_from = in_play_from(journal, list(self._live.values()))

    def _corrected_after_loss(self) -> Iterator[int]:
        """A whole shoe may have gone with a lost tail, and have only its corrections here."""
        if self.withdrawn:
            with suppress(*FILE_ERRORS):
                corrections = self.journal.select(f"{LANDMARK} AND type = 'correction'")
                yield from (one.shoe for one in corrections if isinstance(one.shoe, int))
            for later in self._correcting:
                if not self._archived.keys() >= set(range(later.corrects, later.shoe)):
                    records = self._records(later.shoe)
                    yield from (one.shoe for one in records if one.type == "correction")

    def shoes_within(self, since_ms: float, until_ms: float) -> list[int]:
        dealt = {shoe for shoe in self.shoes if self._may_fall_within(shoe, since_ms, until_ms)}
        corrected = {
            shoe
            for later in self._correcting
            if later.shoe in dealt
            for shoe in self.shoes
            if later.corrects <= shoe < later.shoe
        }
        live = [self._live[shoe] for shoe in dealt if shoe in self._live]
        with suppress(*FILE_ERRORS):
            for one in self.journal.select(f"{LANDMARK} AND type = 'correction'"):
                if any(first <= one.id <= last for _, first, last in live):
                    corrected.add(one.shoe)
        return [shoe for shoe in self.shoes if shoe in dealt or shoe in corrected]

    def _may_fall_within(self, shoe: int, since_ms: float, until_ms: float) -> bool:
        if shoe in self._archived:
            archived = self._archived[shoe][0]
            return archived.latest_ms >= since_ms and archived.earliest_ms < until_ms
        if (stretch := self._live.get(shoe)) is None:
            return False
        query = (
            "SELECT min(at), max(at) FROM (SELECT json_extract(body, '$.at[0]') AS at FROM records "
            "WHERE id BETWEEN ? AND ? AND kind = 'input' AND json_valid(body))"
        )
        try:
            span = self.journal.db.execute(query, (stretch.first, stretch.last)).fetchone()
        except FILE_ERRORS:
            return True
        earliest, latest = span
        return not all(isinstance(ms, int) for ms in span) or (
            latest >= since_ms and earliest < until_ms
        )

    def starts(self, shoe: int) -> Iterator[Step]:
        if shoe in self._live:
            with suppress(*FILE_ERRORS):  # if the file is damaged, all of the shoe is tried
                clause = f"id BETWEEN ? AND ? AND type IN {STARTS} ORDER BY id"
                ids = [one.id for one in self.journal.select(clause, *self._live[shoe][1:])]
                return self._steps(record for at in ids for record in self._checked(at, at))
        return self._steps(record for record in self._records(shoe) if record.type in STARTS)

    def steps(self, shoe: int, detail: Detail = "all") -> Iterator[Step]:
        yield from self._steps(self._records(shoe))
        for later in self._correcting:
            if later.corrects <= shoe < later.shoe:
                yield from correcting(self._steps(self._records(later.shoe)), shoe)
        end = self._live[shoe].last if shoe in self._live else 0
        for correction in self._corrections(shoe, end):
            try:
                cause = self.journal.input_before(correction)
                after = self.journal.input_after(correction)
                last = after.id - 1 if after else self.journal.head()[0]
            except FILE_ERRORS:
                yield from self._steps(self._checked(correction, correction))
                self.flaw(f"the records around correction {correction} cannot be read")
            else:
                yield from self._steps(self._checked(cause.id if cause else correction, last))

    def _corrections(self, shoe: int, after: int) -> list[int]:
        clause = f"{LANDMARK} AND shoe = ? AND id > ? AND type = 'correction' ORDER BY coup, id"
        try:
            return [record.id for record in self.journal.select(clause, shoe, after)]
        except FILE_ERRORS:
            later = self.journal.readable(after + 1)
            return [one.id for one in later if (one.type, one.shoe) == ("correction", shoe)]

    def _records(self, shoe: int) -> Iterator[Record]:
        try:
            if shoe in self._live:
                yield from self._checked(*self._live[shoe][1:])
            elif shoe in self._archived:
                archived, previous = self._archived[shoe]
                yield from unpack(self._folder / file_name(archived), archived, previous)
        except BadArchive as error:
            self.flaw(str(error))

    def _checked(self, first: int, last: int) -> Iterator[Record]:
        """The first record after a gap has nothing to be checked against, and is given as it is."""
        previous, expected = None, first
        with suppress(*FILE_ERRORS):
            previous = self.journal.hash_before(first)
        for record in self.journal.readable(first, last):
            if record.id != expected:
                self._flaw_gap(expected, record.id - 1)
                previous = None
            if previous is None or fits(previous, record):
                yield record
            else:
                self._flaw_misfit(record)
            previous, expected = record.hash, record.id + 1
        if expected <= last:
            self._flaw_gap(expected, last)

    def _flaw_gap(self, first: int, last: int) -> None:
        which = f"record {first}" if first == last else f"records {first} to {last}"
        self.flaw(f"{which} cannot be read")


@contextmanager
def open_trail(path: Path, table: str) -> Iterator[Trail]:
    with open_reader(path) as journal:
        try:
            yield JournalTrail(journal, path, table)
        except (BadArchive, *UNREADABLE) as error:
            # The cause is left out, as it may quote a hidden card.
            raise CannotRun(
                f"the journal {path} holds a record that cannot be read; run `tableside verify`"
            ) from error
