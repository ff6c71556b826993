"""An archived shoe's file: JSON Lines under xz. A header, then a record a line.

Hashes do not compress, and can be worked out again. So a line keeps only enough of its hash to
show which record was altered; the header has the whole of the last.
"""

import json
import lzma
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from controller.errors import CannotRun
from controller.journal.reader import Reader
from controller.journal.records import (
    FIRST_HASH,
    UNREADABLE,
    Archived,
    Content,
    Record,
    chained,
    to_json,
)

FORMAT = "tableside-archive"
VERSION = 1
MOST_LINE = 16 << 20
_KEPT_OF_HASH = 4


class BadArchive(Exception):
    pass


def folder_of(journal: Path) -> Path:
    """Journals in one folder, such as a table's backups, share it: no two files' names clash."""
    return journal.resolve().parent / "archive"


def file_name(shoe: Archived) -> str:
    """With the hash in it, no name can come to mean another history after a restore."""
    return f"shoe-{shoe.shoe:06}-{shoe.hash[:12]}.jsonl.xz"


def pack(path: Path, shoe: Archived, records: Iterable[Record]) -> None:
    header = {"format": FORMAT, "version": VERSION, **shoe._asdict()}
    rows = ([*record[:-1], record.hash[:_KEPT_OF_HASH].hex()] for record in records)
    # The default preset saves only a fifth more, for eight times the work.
    with lzma.open(path, "wt", preset=1, encoding="ascii") as file:
        file.writelines(f"{to_json(line)}\n" for line in chain([header], rows))


def unpack(path: Path, shoe: Archived, previous: bytes) -> Iterator[Record]:
    """Each record is checked against the chain, which stood at `previous`, before it is given."""
    wanted = shoe.first
    try:
        with lzma.open(path) as file:
            _check_header(path, json.loads(file.readline(MOST_LINE)), shoe)
            while line := file.readline(MOST_LINE):
                record_id, *columns, kept = json.loads(line)
                previous = chained(previous, wanted, Content(*columns))
                if record_id != wanted or previous[:_KEPT_OF_HASH].hex() != kept:
                    raise BadArchive(f"record {wanted} is altered, missing or reordered in {path}")
                yield Record._make((wanted, *columns, previous))
                wanted += 1
    except FileNotFoundError:
        raise BadArchive(
            f"records {shoe.first} to {shoe.last} are missing: there is no file {path}"
        ) from None
    except PermissionError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None
    except (OSError, EOFError, lzma.LZMAError, *UNREADABLE):
        raise BadArchive(f"record {wanted} cannot be read: {path} is damaged") from None
    if wanted <= shoe.last:
        raise BadArchive(f"records {wanted} to {shoe.last} are missing from {path}")
    if previous.hex() != shoe.hash:
        raise BadArchive(f"records {shoe.first} to {shoe.last} have been rewritten in {path}")


def _check_header(path: Path, header: dict[str, int | str], shoe: Archived) -> None:
    if header["format"] == FORMAT and int(header["version"]) > VERSION:
        raise CannotRun(f"{path} is a version {header['version']} archive; upgrade tableside")
    if not {"format": FORMAT, **shoe._asdict()}.items() <= header.items():
        raise BadArchive(
            f"record {shoe.first}: {path} is not the file that the journal lists for it"
        )


def linked(shoes: Iterable[Archived]) -> Iterator[tuple[Archived, bytes]]:
    """Each shoe, with the hash that its first record is chained to."""
    previous = FIRST_HASH
    for shoe in shoes:
        yield shoe, previous
        try:
            previous = bytes.fromhex(shoe.hash)
        except UNREADABLE:
            raise BadArchive(
                f"the journal's entry for archived shoe {shoe.shoe} is damaged"
            ) from None


def archived_records(journal: Reader, path: Path, only: int | None = None) -> Iterator[Record]:
    """Those of every archived shoe, or of one."""
    for shoe, previous in linked(journal.archives()):
        if only in (None, shoe.shoe):
            yield from unpack(folder_of(path) / file_name(shoe), shoe, previous)


def all_records(journal: Reader, path: Path) -> Iterator[Record]:
    """From the very first, through the archives."""
    yield from archived_records(journal, path)
    yield from journal.records()
