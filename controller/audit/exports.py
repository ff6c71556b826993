"""Finished coups as a table or as events, in forms that `tableside replay` reads back."""

import csv
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

from controller.audit.coups import Coup
from controller.journal.records import to_json

Format = Literal["csv", "jsonl", "xlsx"]

FORMAT_OF: dict[str, Format] = {".csv": "csv", ".jsonl": "jsonl", ".json": "jsonl", ".xlsx": "xlsx"}
CARDS = ("player_1", "player_2", "player_3", "banker_1", "banker_2", "banker_3")
COLUMNS = (
    *("shoe", "coup", "time", *CARDS, "player_total", "banker_total", "winner"),
    *("player_pair", "banker_pair", "natural", "status", "revision", "reason", "dealer"),
    *("irregularities", "slips", "staked", "returned", "seq", "withdrawn"),
)
SHEET_ROWS = 1_048_576

_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@])')
_WIDTHS = {"time": 20, "reason": 24, "dealer": 16, "irregularities": 24}


def _row(coup: Coup) -> list[Any]:
    cells = coup.summary()
    for hand in ("player", "banker"):
        cells |= {f"{hand}_{at}": card for at, card in enumerate(cells.get(hand, ()), 1)}
    cells["irregularities"] = " ".join(cells["irregularities"])
    row = (cells.get(name) for name in COLUMNS)
    return [_CONTROL.sub(" ", cell) if isinstance(cell, str) else cell for cell in row]


def write_csv(coups: Iterable[Coup], file: IO[str]) -> None:
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for coup in coups:
        writer.writerow(
            _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in _row(coup)
        )


def write_json_lines(coups: Iterable[Coup], file: IO[str]) -> None:
    for coup in coups:
        fields = coup.summary()
        event = {"v": 1, "seq": fields.pop("seq"), "type": fields.pop("status"), **fields}
        # Such a line is not what was published under its `seq`.
        event["restated"] = bool(coup.revision or coup.withdrawn)
        file.write(f"{to_json(event)}\n")


def write_workbook(coups: Iterable[Coup], path: Path) -> None:
    from openpyxl import Workbook  # slow to load
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)

    def new_sheet() -> Any:
        count = len(book.worksheets)
        sheet = book.create_sheet(f"Coups {count + 1}" if count else "Coups")
        sheet.freeze_panes = "C2"
        for at, name in enumerate(COLUMNS, 1):
            sheet.column_dimensions[get_column_letter(at)].width = _WIDTHS.get(name, len(name) + 3)
        header = [WriteOnlyCell(sheet, name) for name in COLUMNS]
        for cell in header:
            cell.font = Font(bold=True)
        sheet.append(header)
        return sheet

    def as_text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # openpyxl would take a leading = for a formula
        return cell

    sheet, time_at = new_sheet(), COLUMNS.index("time")
    for count, coup in enumerate(coups):
        if count and count % (SHEET_ROWS - 1) == 0:
            sheet = new_sheet()
        row = _row(coup)
        row[time_at] = datetime.fromisoformat(coup.time).replace(tzinfo=None)
        sheet.append([as_text(cell) if cell and isinstance(cell, str) else cell for cell in row])
    book.save(path)
