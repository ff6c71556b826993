"""Giving a journal's records out to a copy, and taking in those that another machine wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from controller.journal.archives import BadArchive, file_name, folder_of, linked, unpack
from controller.journal.backups import time_stamp
from controller.journal.files import make_private, replacing
from controller.journal.records import FIRST_HASH, Record, chained, to_json
from controller.journal.writer import Journal

UNSENT_FORMAT = "tableside-unsent"
UNSENT_VERSION = 1


class Broken(Exception):
    """A record is missing, or does not match its hash."""


class Unsent(NamedTuple):
    """Records that were taken out of the journal."""

    first: int
    last: int
    published: bool  # the broker has acknowledged some of them
    file: Path


class History:
    """The journal and its archives as one row of records. Reading on in order is cheap."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.archived = max((shoe.last for shoe in journal.archives()), default=0)
        self._given = 0, FIRST_HASH
        self._paused: tuple[Record, Iterator[Record]] | None = None

    def hash_of(self, record_id: int) -> bytes | None:
        if record_id == self._given[0]:
            return self._given[1]
        if record_id == 0:
            return FIRST_HASH
        record = next(self._from(record_id), None)
        return record.hash if record and record.id == record_id else None

    def after(self, record_id: int, previous: bytes, most: int) -> list[Record]:
        """About `most` records, ending with all of an input's facts: a spare may start there."""
        paused, self._paused = self._paused, None
        if paused and paused[0].id == record_id + 1:
            record: Record | None = paused[0]
            source = paused[1]
        else:
            source = self._from(record_id + 1)
            record = next(source, None)
        records: list[Record] = []
        while record and (len(records) < most or record.kind != "input"):
            records.append(record)
            record = next(source, None)
        check_chain(record_id, previous, records)
        if record and record.id <= self.archived:
            self._paused = record, source
        if records:
            self._given = records[-1].id, records[-1].hash
        return records

    def _from(self, first: int) -> Iterator[Record]:
        if first <= self.archived:
            folder = folder_of(self._journal.path)
            try:
                for shoe, previous in linked(self._journal.archives()):
                    if shoe.last >= first:
                        records = unpack(folder / file_name(shoe), shoe, previous)
                        yield from (record for record in records if record.id >= first)
            except BadArchive as error:
                raise Broken(str(error)) from None
        yield from self._journal.records(first - 1)


def check_chain(after: int, previous: bytes, records: Sequence[Record]) -> None:
    for record_id, record in enumerate(records, after + 1):
        previous = chained(previous, record_id, record.content)
        if (record.id, record.hash) != (record_id, previous):
            raise Broken(f"record {record_id} is missing or does not match its hash")


def withdrawn_within(journal: Journal, after: int, last: int) -> list[tuple[int, int]]:
    """The runs that were withdrawn by an input among these records."""
    query = "SELECT first, last FROM withdrawn WHERE last >= ? AND last < ? ORDER BY last"
    return journal.db.execute(query, (after, last)).fetchall()


def adopt(
    journal: Journal, records: Sequence[Record], withdrawn: Sequence[tuple[int, int]]
) -> None:
    """Inside a transaction. The records follow the journal's last."""
    check_chain(journal.last_id, journal.last_hash, records)
    journal.append(record.content for record in records)
    journal.db.executemany("REPLACE INTO withdrawn VALUES (?, ?)", withdrawn)


def set_aside(journal: Journal, after: int) -> Unsent:
    """Move the records that follow `after` out to a file beside the journal."""
    path, last, sent = journal.path, journal.last_id, journal.mark("sent") or 0
    file = path.with_name(f"{path.stem}-unsent-{time_stamp()}-{journal.last_hash.hex()[:8]}.jsonl")
    published = any(record.id <= sent for record in journal.outgoing(after, 1))
    with replacing(file) as draft:
        make_private(draft)
        with draft.open("w", encoding="ascii") as lines:
            print(to_json({"format": UNSENT_FORMAT, "version": UNSENT_VERSION}), file=lines)
            for record in journal.records(after):
                print(to_json(record._asdict() | {"hash": record.hash.hex()}), file=lines)
    with journal.transaction():
        journal.last_id, journal.last_hash = after, journal.hash_before(after + 1)
        journal.db.execute("DELETE FROM records WHERE id > ?", (after,))
        journal.db.execute("DELETE FROM withdrawn WHERE last >= ?", (after,))
        journal.set_mark("sent", min(sent, after))
    return Unsent(after + 1, last, published, file)
