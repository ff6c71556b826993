"""Keeping a damaged -wal file. SQLite would use it up to the damage, and write over the rest.

The format is that of https://www.sqlite.org/fileformat2.html#the_write_ahead_log.
"""

import shutil
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, NamedTuple

from controller.errors import CannotRun
from controller.journal.files import make_private, name_beside, replacing

MOST_SALVAGED_BYTES = 1 << 30  # a salvage is a whole copy, and the table waits for it
SPARE_BYTES = 200 << 20  # that it leaves on the disk

_HEADER = struct.Struct(">I12x8sII")  # magic, salt, checksum
_FRAME = struct.Struct(">II8sII")  # page, the file's pages if this commits, salt, checksum
_MAGIC = {0x377F0682: "<", 0x377F0683: ">"}  # and the byte order of the checksums


class Kept(NamedTuple):
    wal: Path
    salvaged: Path | None  # the journal as it would have been, damage and all
    commits: int  # that SQLite will drop; a power cut alone can tear the last one

    def __str__(self) -> str:
        salvaged = f", and what it held is in {self.salvaged.name}" if self.salvaged else ""
        return f"its -wal file was damaged; it is kept as {self.wal.name}{salvaged}"


class _Frame(NamedTuple):
    page: int
    pages: int
    salt: bytes  # frames with another salt are left over from before the last checkpoint
    checksum: tuple[int, int]
    summed: bytes  # the first two fields, and the page


def keep_if_damaged(journal: Path) -> Kept | None:
    """Call this before SQLite opens the journal."""
    journal = journal.resolve()
    wal = Path(f"{journal}-wal")
    try:
        if not wal.stat().st_size:
            return None
        with journal.open("rb") as file:
            (page_size,) = struct.unpack(">16xH", file.read(18))
        with wal.open("rb") as file:
            salt, dropped = _dropped(file, page_size)
    except (OSError, struct.error):
        return None  # SQLite says what is wrong with a file that cannot be read
    if dropped is None:
        return None
    copy = name_beside(journal, "damaged", "-wal")
    with replacing(copy) as draft:
        make_private(draft)
        shutil.copyfile(wal, draft)
    salvaged = None
    with suppress(CannotRun):
        salvaged = _salvage(journal, wal, page_size, salt) if dropped else None
    return Kept(copy, salvaged, dropped)


def _frames(wal: IO[bytes], page_size: int) -> Iterator[_Frame]:
    wal.seek(_HEADER.size)
    while len(data := wal.read(_FRAME.size + page_size)) == _FRAME.size + page_size:
        page, pages, salt, first, second = _FRAME.unpack_from(data)
        yield _Frame(page, pages, salt, (first, second), data[:8] + data[_FRAME.size :])


def _sum(data: bytes, order: str, start: tuple[int, int]) -> tuple[int, int]:
    first, second = start
    for one, other in struct.iter_unpack(f"{order}II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second


def _dropped(wal: IO[bytes], page_size: int) -> tuple[bytes, int | None]:
    """The salt in use, and how many commits lie past the damage: `None` if there is no damage."""
    header = wal.read(_HEADER.size)
    magic, salt, first, second = _HEADER.unpack(header)
    order, checksum, sound = _MAGIC.get(magic, ""), (first, second), 0
    header_is_sound = bool(order) and _sum(header[:24], order, (0, 0)) == checksum
    if header_is_sound:
        for frame in _frames(wal, page_size):
            checksum = _sum(frame.summed, order, checksum)
            if (frame.salt, frame.checksum) != (salt, checksum):
                break
            sound += 1
    else:
        salts = (frame.salt for frame in _frames(wal, page_size) if any(frame.salt))
        salt = next((one for one, other in pairwise(salts) if one == other), salt)
    commits = [
        bool(frame.pages)
        for frame in islice(_frames(wal, page_size), sound, None)
        if frame.salt == salt
    ]
    return salt, sum(commits) if any(commits) or not header_is_sound else None


def _salvage(journal: Path, wal: Path, page_size: int, salt: bytes) -> Path | None:
    """Every page is taken, whatever its checksum. The records' own hashes show which are wrong."""
    size = journal.stat().st_size + wal.stat().st_size
    if size > min(MOST_SALVAGED_BYTES, shutil.disk_usage(journal.parent).free - SPARE_BYTES):
        return None
    path = name_beside(journal, "salvaged")
    with replacing(path) as draft:
        make_private(draft)
        shutil.copyfile(journal, draft)
        with wal.open("rb") as source, draft.open("r+b") as copy:
            pages: dict[int, bytes] = {}
            for frame in _frames(source, page_size):
                if frame.salt == salt and 0 < frame.page * page_size <= size:
                    pages[frame.page] = frame.summed[8:]
                    while frame.pages and pages:
                        number, page = pages.popitem()
                        copy.seek((number - 1) * page_size)
                        copy.write(page)
    return path
