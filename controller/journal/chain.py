"""Checking records against the hash chain, and a journal's file against itself."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice

from controller.journal.reader import Reader
from controller.journal.records import Record, fits


class Unsound(Exception):
    """What is wrong with a journal. It names places and fields, and never a value."""


def named(record: Record) -> str:
    return f"record {record.id} ({record.type}, shoe {record.shoe}, coup {record.coup})"


def chain_of(
    journal: Reader, records: Iterable[Record], last: int, previous: bytes
) -> Iterator[tuple[Record, bytes]]:
    """Each record with the hash before it, as far as the chain holds after record `last`."""
    try:
        for record in records:
            if record.id != last + 1:
                gap = f"s {last + 1} to {record.id - 1} are" if record.id > last + 2 else ""
                raise Unsound(f"record{gap or f' {last + 1} is'} missing")
            if not fits(previous, record):
                raise Unsound(_misfit(journal, record, previous))
            yield record, previous
            last, previous = record.id, record.hash
    except sqlite3.DatabaseError:
        raise Unsound(f"the file is damaged, and cannot be read past record {last}") from None


def _misfit(journal: Reader, record: Record, previous: bytes) -> str:
    for other in islice(journal.records(record.id), 10_000):
        if fits(previous, other._replace(id=record.id)):
            return f"record {record.id} is reordered: it now stands at {other.id}"
    return f"{named(record)} is altered: it does not match its hash"


def check_file(journal: Reader) -> None:
    """An index that disagrees with the records would give a reader wrong answers."""
    try:
        report = journal.file_damage(thorough=True)
    except sqlite3.DatabaseError:
        report = "it cannot be checked"
    if report:
        raise Unsound(f"the records are sound, but the file is damaged: {report}")
