"""A coup a row: CSV, TSV and Excel workbooks."""

import csv
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

from controller.game.tableau import SLOTS
from controller.rehearsal.recordings.columns import (
    HANDS,
    Columns,
    columns_of,
    is_header,
    names_winners,
)
from controller.rehearsal.recordings.items import Item, Unfit
from controller.rehearsal.recordings.rows import END_OF_SHOE, Fields, read_fields, stated_in
from controller.rehearsal.recordings.winners import are_winners, read_winners, refuse_codes, run_in
from controller.rehearsal.recordings.words import (
    card_in,
    is_marker,
    is_prose,
    tidy,
    words_in,
)

MOST_TITLE_ROWS = 100
MOST_WORKBOOK_BYTES = 1_000_000_000  # unpacked
_HEADER_CHARACTERS = 100_000

# openpyxl lets through whatever its zip and XML readers raise.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError, TypeError,
    ValueError,
)  # fmt: skip

_NO_HEADER = (
    f"no header in the first {MOST_TITLE_ROWS} rows; expected the columns "
    "player_1, player_2, player_3, banker_1, banker_2, banker_3; or player, banker; or winner"
)

Cells = tuple[str, Sequence[str]]  # a place, and the row there


class _NoHeader(Unfit):
    pass


def separator_of(opening: Iterable[str]) -> str | None:
    """The separator that makes a header of one of these lines."""
    cuts = [(mark, line[:_HEADER_CHARACTERS].split(mark)) for line in opening for mark in ",;\t|"]
    fitting = (mark for fits in (is_header, names_winners) for mark, cut in cuts if fits(cut))
    return next(fitting, None)


def read_csv(lines: Iterator[str]) -> Iterator[Item]:
    opening = list(islice(lines, MOST_TITLE_ROWS))
    yield from _read_rows(_csv_cells(chain(opening, lines), separator_of(opening) or ","))


def _csv_cells(lines: Iterable[str], separator: str) -> Iterator[Cells]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if ended:  # the reader looks past the last line only from inside a quoted cell
                raise csv.Error("a quotation mark is never closed")
            yield f"line {start}", cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise Unfit(f"line {start}", str(error)) from None


def read_workbook(file: BinaryIO) -> Iterator[Item]:
    """Every sheet that has a header or winners, in order."""
    import openpyxl  # slow to load, and most recordings are not workbooks

    found = False
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_WORKBOOK_BYTES:
            raise Unfit(None, f"it unpacks to over {MOST_WORKBOOK_BYTES:,} bytes")
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it cannot keep
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some writers misstate them
            name = f"sheet {sheet.title!r}, " if len(sheets) > 1 else ""
            cells = (
                (f"{name}row {number}", ["" if value is None else str(value) for value in values])
                for number, values in enumerate(sheet.iter_rows(values_only=True), 1)
            )
            with suppress(_NoHeader):
                yield from _read_rows(cells)
                found = True
    except _DAMAGE as why:
        raise Unfit(None, f"it is not a sound Excel workbook ({why})") from None
    if not found:
        raise Unfit(None, _NO_HEADER)


def _read_rows(rows: Iterator[Cells]) -> Iterator[Item]:
    opening = list(islice(rows, MOST_TITLE_ROWS))
    lines = [" ".join(cells) for _, cells in opening]
    # A row of winners, "Player, Banker, Tie", looks like a header too.
    written = [(at, cells) for at, (_, cells) in enumerate(opening) if not _only_winners(cells)]
    fitting = (at for fits in (is_header, names_winners) for at, cells in written if fits(cells))
    at = next(fitting, None)
    if at is None and are_winners(lines):
        return read_winners((place, " ".join(cells)) for place, cells in chain(opening, rows))
    if at is None:
        at = next((at for at, (_, cells) in enumerate(opening) if is_header(cells)), None)
    if at is None:
        refuse_codes(lines)
        raise _NoHeader(None, _NO_HEADER)
    return read_fields(_fields(chain(opening[at + 1 :], rows), columns_of(*opening[at])))


def _only_winners(cells: Sequence[str]) -> bool:
    return run_in(" ".join(cell for cell in cells if not cell.strip().isdigit())) is not None


def _fields(rows: Iterable[Cells], columns: Columns) -> Iterator[Fields]:
    for place, cells in rows:
        fields = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        written = [text for name in (*SLOTS, *HANDS) if (text := tidy(fields.get(name, "")))]
        stated = stated_in(fields) or tidy(fields.get("side", ""))
        if (written and card_in(written[0])) or run_in(stated):
            yield place, fields
        elif is_header(cells) or names_winners(cells):  # files that were joined end to end
            columns = columns_of(place, cells)
        elif len(written) < 2 and any(map(is_marker, cells)):
            yield from ((place, END_OF_SHOE), (place, {}))
        elif filled := sum(bool(cell.strip()) for cell in cells):
            yield place, {} if _is_note(written, filled, len(cells)) else fields


def _is_note(written: list[str], filled: int, cells: int) -> bool:
    """A subtitle or a footer, as against a coup that is mistyped or has no cards."""
    if written:
        return len(written) < 4 and is_prose(words_in(" ".join(written)))
    return filled == 1 or filled < cells / 2
