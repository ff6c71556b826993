"""Rows for other programs: of finished coups, which `tableside replay` reads back, or of money."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from controller.audit.coups import Coup
from controller.audit.ledger import postings
from controller.journal.records import to_json

Format = Literal["csv", "jsonl", "xlsx"]

FORMAT_OF: dict[str, Format] = {".csv": "csv", ".jsonl": "jsonl", ".json": "jsonl", ".xlsx": "xlsx"}
CARDS = ("player_1", "player_2", "player_3", "banker_1", "banker_2", "banker_3")
SHEET_ROWS = 1_048_576

_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@])')
_WIDTHS = {"time": 20, "reason": 24, "dealer": 16, "irregularities": 24, "round": 26, "bets": 24}


class Sheet(NamedTuple):
    name: str
    columns: tuple[str, ...]
    rows: Callable[[Coup], Iterable[list[Any]]]
    objects: Callable[[Coup], Iterable[Mapping[str, Any]]]


def _coup_rows(coup: Coup) -> Iterator[list[Any]]:
    if coup.finished:
        cells = coup.summary()
        for hand in ("player", "banker"):
            cells |= {f"{hand}_{at}": card for at, card in enumerate(cells.get(hand, ()), 1)}
        cells["irregularities"] = " ".join(cells["irregularities"])
        yield [cells.get(name) for name in COUPS.columns]


def _coup_objects(coup: Coup) -> Iterator[dict[str, Any]]:
    if coup.finished:
        fields = coup.summary()
        event = {"v": 1, "seq": fields.pop("seq"), "type": fields.pop("status"), **fields}
        # Such a line is not what was published under its `seq`.
        yield event | {"restated": bool(coup.revision or coup.withdrawn)}


def _ledger_rows(coup: Coup) -> Iterator[list[Any]]:
    for line, turnover, returns, to_player in postings(coup):
        said = line.fields
        bets, returned = said["bets"], said.get("returned")
        yield [
            coup.table, said["line"], said["time"], line.type, coup.round, coup.shoe, coup.coup,
            coup.dealer, said["terminal"], said["seat"], said.get("id"), said.get("reference"),
            said.get("cause"), said.get("revision"), coup.setup.currency.name,
            " ".join([f"{bet}:{stake}" for bet, stake in bets.items()]),
            sum(bets.values()), None if returned is None else sum(returned.values()),
            turnover, returns, turnover - returns, to_player,
        ]  # fmt: skip


def _ledger_objects(coup: Coup) -> Iterator[dict[str, Any]]:
    """The published line, with the columns that it lacks."""
    for line, row in zip(coup.ledger, _ledger_rows(coup), strict=True):
        yield dict(zip(LEDGER.columns, row, strict=True)) | line.fields


COUPS = Sheet(
    "coups",
    (
        *("shoe", "coup", "time", *CARDS, "player_total", "banker_total", "winner"),
        *("player_pair", "banker_pair", "natural", "status", "revision", "reason", "dealer"),
        *("irregularities", "slips", "staked", "returned", "seq", "withdrawn", "table", "round"),
    ),
    _coup_rows,
    _coup_objects,
)
LEDGER = Sheet(
    "ledger",
    (
        *("table", "line", "time", "type", "round", "shoe", "coup", "dealer", "terminal", "seat"),
        *("id", "reference", "cause", "revision", "currency", "bets", "staked", "returned"),
        *("turnover", "returns", "house_win", "to_player"),
    ),
    _ledger_rows,
    _ledger_objects,
)


@lru_cache(maxsize=4096)  # most cells repeat
def _harmless(text: str) -> str:
    return _FORMULA.sub(r"\1'", _CONTROL.sub(" ", text))


def write_csv(sheet: Sheet, coups: Iterable[Coup], file: IO[str]) -> None:
    writer = csv.writer(file)
    writer.writerow(sheet.columns)
    for coup in coups:
        writer.writerows(
            [_harmless(cell) if type(cell) is str else cell for cell in row]
            for row in sheet.rows(coup)
        )


def write_json_lines(sheet: Sheet, coups: Iterable[Coup], file: IO[str]) -> None:
    for coup in coups:
        file.writelines(f"{to_json(fields)}\n" for fields in sheet.objects(coup))


def write_workbook(kind: Sheet, coups: Iterable[Coup], path: Path) -> None:
    from openpyxl import Workbook  # slow to load
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)

    def new_sheet() -> Any:
        count = len(book.worksheets)
        sheet = book.create_sheet(kind.name.title() + f" {count + 1}" * bool(count))
        sheet.freeze_panes = "C2"
        for at, name in enumerate(kind.columns, 1):
            sheet.column_dimensions[get_column_letter(at)].width = _WIDTHS.get(name, len(name) + 3)
        header = [WriteOnlyCell(sheet, name) for name in kind.columns]
        for cell in header:
            cell.font = Font(bold=True)
        sheet.append(header)
        return sheet

    def as_text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, _CONTROL.sub(" ", value))
        cell.data_type = "s"  # openpyxl would take a leading = for a formula
        return cell

    sheet, time_at = new_sheet(), kind.columns.index("time")
    for count, row in enumerate(row for coup in coups for row in kind.rows(coup)):
        if count and count % (SHEET_ROWS - 1) == 0:
            sheet = new_sheet()
        row[time_at] = datetime.fromisoformat(row[time_at]).replace(tzinfo=None)
        sheet.append([as_text(cell) if cell and isinstance(cell, str) else cell for cell in row])
    book.save(path)
