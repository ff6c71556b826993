"""A coup a row: CSV, TSV and Excel workbooks."""

import csv
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import BinaryIO

from controller.game.tableau import SLOTS, Slot
from controller.rehearsal.recordings.columns import Columns, columns_of, is_header, weight
from controller.rehearsal.recordings.items import Item, NewShoe, Row, Unfit
from controller.rehearsal.recordings.words import (
    card_at,
    card_in,
    is_prose,
    tidy,
    winner_at,
    winner_in,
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
    "player_1, player_2, player_3, banker_1, banker_2, banker_3"
)

Cells = tuple[str, Sequence[str]]  # a place, and the row there
Fields = tuple[str, Mapping[str, str]]  # the same, by what each cell means


def separator_of(opening: Iterable[str]) -> str | None:
    """The separator that makes a header of one of these lines."""
    for line in opening:
        cut = {mark: line[:_HEADER_CHARACTERS].split(mark) for mark in ",;\t|"}
        best = max(cut, key=lambda mark: weight(cut[mark]))
        if is_header(cut[best]):
            return best
    return None


def read_csv(lines: Iterator[str]) -> Iterator[Item]:
    opening = list(islice(lines, MOST_TITLE_ROWS))
    cells = _csv_cells(chain(opening, lines), separator_of(opening) or ",")
    columns = _find_header(cells)
    if columns is None:
        raise Unfit(None, _NO_HEADER)
    yield from read_fields(_fields(cells, columns))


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
    """Every sheet that has a header, in order."""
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
            if (columns := _find_header(cells)) is not None:
                found = True
                yield from read_fields(_fields(cells, columns))
    except _DAMAGE as why:
        raise Unfit(None, f"it is not a sound Excel workbook ({why})") from None
    if not found:
        raise Unfit(None, _NO_HEADER)


def _find_header(rows: Iterator[Cells]) -> Columns | None:
    for place, cells in islice(rows, MOST_TITLE_ROWS):
        if is_header(cells):
            return columns_of(place, cells)
    return None


def _fields(rows: Iterable[Cells], columns: Columns) -> Iterator[Fields]:
    for place, cells in rows:
        fields = {name: tidy(cells[at]) for name, at in columns.items() if at < len(cells)}
        written = [text for name, text in fields.items() if text and name not in ("winner", "shoe")]
        if written and card_in(written[0]):
            yield place, fields
        elif is_header(cells):  # files that were joined end to end
            columns = columns_of(place, cells)
        elif winner_in(fields.get("winner", "")) or not _is_note(written):
            yield place, fields


def _is_note(written: list[str]) -> bool:
    """An empty row, a subtitle or a footer, as against a coup that is mistyped."""
    return not written or (len(written) < 4 and is_prose(words_in(" ".join(written))))


def read_fields(rows: Iterable[Fields]) -> Iterator[Item]:
    shoe = ""
    for place, fields in rows:
        # A shoe's number is often written on its first row only.
        if (named := fields.get("shoe", "").casefold()) and named != shoe:
            shoe = named
            yield NewShoe(place)
        written = _hands(place, fields) if "player" in fields else fields
        laid = {slot: card_at(place, word) for slot in SLOTS if (word := written.get(slot))}
        _refuse_filler(place, laid)
        yield Row(place, laid, winner_at(place, fields.get("winner", "")))


def _hands(place: str, fields: Mapping[str, str]) -> dict[str, str]:
    written: dict[str, str] = {}
    for hand in ("player", "banker"):
        words = words_in(fields.get(hand, ""))
        if len(words) > 3:
            raise Unfit(place, f"{hand.title()} has {len(words)} cards; a hand holds at most 3")
        written |= {f"{hand}_{at}": word for at, word in enumerate(words, 1)}
    return written


def _refuse_filler(place: str, laid: Mapping[Slot, str]) -> None:
    third = "0?" in (laid.get("player_3"), laid.get("banker_3"))
    if third and not any(laid.get(slot, "?").endswith("?") for slot in SLOTS[:4]):
        raise Unfit(
            place,
            "a third card of 0, among cards with suits, could be a ten or no card; "
            "write the card, or leave the cell empty",
        )
