import sys
from pathlib import Path
from typing import Annotated

import typer

from controller.audit import exports, options
from controller.audit.coups import candidates, with_setups
from controller.audit.sources import open_sources
from controller.errors import CannotRun
from controller.journal.files import replacing


def export(
    file: Annotated[
        Path | None,
        typer.Argument(help="A .csv, .jsonl or .xlsx file.", show_default="standard output"),
    ] = None,
    config: options.Configs = None,
    studio: options.Studio = None,
    table: options.Tables = None,
    ledger: Annotated[
        bool, typer.Option("--ledger", help="A row for each slip and settlement, not each coup.")
    ] = False,
    form: Annotated[
        exports.Format | None,
        typer.Option("--format", case_sensitive=False, show_default="by the file's ending, or csv"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
    shoe: options.Shoe = None,
    day: options.Day = None,
    since: options.Since = None,
    until: options.Until = None,
    dealer: options.Dealer = None,
    time_zone: options.TimeZone = None,
    closing_hour: options.ClosingHour = None,
) -> None:
    """Write finished coups, as corrected, in a form that replay reads back; or their money."""
    form = "jsonl" if as_json else form
    form = form or (exports.FORMAT_OF.get(file.suffix.lower()) if file else "csv")
    if form is None:
        raise CannotRun(f"{file} does not end in .csv, .jsonl or .xlsx; rename it, or use --format")
    sheet = exports.LEDGER if ledger else exports.COUPS
    write = exports.write_csv if form == "csv" else exports.write_json_lines
    with open_sources(config, studio, table) as sources:
        days = sources.days.changed(time_zone, closing_hour)
        wanted = options.selection(days, shoe, since, until, day, dealer)
        if form == "xlsx" and file is None:
            file = Path(f"{sources.name}-{sheet.name}.xlsx")
        with options.progress_bar("Exporting", printing=file is None) as progress:
            found = candidates(sources.trails, wanted, "ledger" if ledger else "totals", progress)
            coups = filter(wanted.holds, with_setups(sources.trails, found) if ledger else found)
            if file is None:
                write(sheet, coups, sys.stdout)
            else:
                sources.check_output(file)
                with replacing(file) as draft:
                    if form == "xlsx":
                        exports.write_workbook(sheet, coups, draft)
                    else:
                        with draft.open("w", encoding="utf-8", newline="") as text:
                            write(sheet, coups, text)
    if file:
        options.say(f"wrote {file}")
    sources.exit_if_flawed()
