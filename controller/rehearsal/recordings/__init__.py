"""Recorded shoes in every format, read as a stream of items."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Literal

from controller.errors import CannotRun
from controller.rehearsal.recordings import captures, results, tables, text, winners
from controller.rehearsal.recordings.items import MOST_LINE, Cardless, Item, NewShoe, Skipped, Unfit

Kind = Literal["shoe", "wire", "journal"]

SUFFIXES = (".txt", ".shoe", ".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".bin", ".hex")
MOST_WITHOUT_CARDS = 10_000  # rows at the start of a file
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class Recording:
    path: Path
    kind: Kind
    items: Iterator[Item]
    header: captures.Header | None  # of a timed capture
    share_read: Callable[[], float]


@contextmanager
def open_recording(path: Path, *, needs_cards: bool = True) -> Iterator[Recording]:
    """Opening, and reading `items` later, both raise `CannotRun` with the cause and the place."""
    with _explained(path):
        file = path.open("rb")
    # What is not UTF-8 does no harm in a title or a comment, and is refused in a card.
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace") as as_text:
        with _explained(path):
            size = os.fstat(file.fileno()).st_size
            if file.peek().startswith(_SQLITE):
                recording = _journal(path)
            else:
                kind, items, header = _choose(path.suffix.lower(), file, _lines(as_text))
                items = _checked(path, _with_cards(items) if needs_cards else items)
                recording = Recording(
                    path, kind, items, header, lambda: size and file.tell() / size
                )
        yield recording


def _journal(path: Path) -> Recording:
    from controller.rehearsal.recordings.journals import JournalFile  # slow to load

    journal = JournalFile(path)
    items = _checked(path, journal.items())
    return Recording(path, "journal", items, None, lambda: journal.share_read)


def _choose(
    suffix: str, file: io.BufferedReader, lines: Iterator[str]
) -> tuple[Kind, Iterator[Item], captures.Header | None]:
    if f'"{captures.FORMAT}"'.encode() in file.peek()[:256]:
        return "wire", captures.read_timed(lines), captures.read_header(next(lines))
    if suffix not in SUFFIXES:
        known = ", ".join(SUFFIXES)
        raise Unfit(None, f"a recording is a journal, a timed capture or a file ending in {known}")
    if suffix == ".bin":
        return "wire", captures.read_bin(file), None
    if suffix == ".hex":
        return "wire", captures.read_hex(lines), None
    if suffix == ".xlsx":
        return "shoe", tables.read_workbook(file), None
    opening = list(islice(lines, tables.MOST_TITLE_ROWS))
    lines = chain(opening, lines)
    if suffix in (".json", ".jsonl"):
        return "shoe", results.read_json(lines), None
    # Excel gives a tab-separated table the ending .txt.
    if suffix in (".csv", ".tsv") or tables.separator_of(line.split("#")[0] for line in opening):
        return "shoe", tables.read_csv(lines), None
    if winners.are_winners(opening):
        return "shoe", winners.read_winners((f"line {n}", s) for n, s in enumerate(lines, 1)), None
    winners.refuse_codes(opening)
    return "shoe", text.read_text(lines), None


def _lines(file: io.TextIOWrapper) -> Iterator[str]:
    for number in count(1):
        line = file.readline(MOST_LINE + 1)
        if not line:
            return
        if "\0" in line:
            raise Unfit(f"line {number}", "this is not UTF-8 text; save the file as UTF-8")
        if len(line) > MOST_LINE:
            raise Unfit(f"line {number}", f"the line is over {MOST_LINE:,} characters")
        yield line


def _with_cards(items: Iterator[Item]) -> Iterator[Item]:
    """Winners alone must never pass for a shoe in which nothing was wrong."""
    opening: list[Item] = []
    for item in islice(items, MOST_WITHOUT_CARDS):
        opening.append(item)
        if item.burnt if isinstance(item, NewShoe) else not isinstance(item, Cardless | Skipped):
            yield from chain(opening, items)
            return
    if any(isinstance(item, Cardless) and item.winner for item in opening):
        raise Unfit(None, "it has winners but no cards; read it with `tableside roads --file`")
    if opening:
        raise Unfit(opening[0].place, 'expected the cards, under "player" and "banker"')


def _checked(path: Path, items: Iterator[Item]) -> Iterator[Item]:
    with _explained(path):
        first = next(items, None)
        if first is None:
            raise Unfit(None, "it holds no cards")
        yield first
        yield from items


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror or error}") from None
    except Unfit as error:
        raise CannotRun(f"{path}{f', {error.place}' if error.place else ''}: {error}") from None
