import sys
from pathlib import Path
from typing import Annotated

import typer

from controller.audit import exports, options
from controller.audit.coups import find
from controller.config import load
from controller.errors import CannotRun
from controller.journal.files import replacing
from controller.journal.shoes import open_trail


def export(
    config: options.Config,
    file: Annotated[
        Path | None,
        typer.Argument(help="A .csv, .jsonl or .xlsx file.", show_default="standard output"),
    ] = None,
    form: Annotated[
        exports.Format | None,
        typer.Option("--format", case_sensitive=False, show_default="by the file's ending, or csv"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
    shoe: options.Shoe = None,
    since: options.Since = None,
    until: options.Until = None,
    dealer: options.Dealer = None,
) -> None:
    """Write finished coups, as corrected, in a form that replay reads back."""
    settings, wanted = load(config), options.selection(shoe, since, until, dealer)
    form = "jsonl" if as_json else form
    form = form or (exports.FORMAT_OF.get(file.suffix.lower()) if file else "csv")
    if form is None:
        raise CannotRun(f"{file} does not end in .csv, .jsonl or .xlsx; rename it, or use --format")
    if form == "xlsx" and file is None:
        file = Path(f"{settings.table.id}-coups.xlsx")
    write = exports.write_csv if form == "csv" else exports.write_json_lines
    with open_trail(settings.journal.path) as trail:
        coups = (coup for coup in find(trail, wanted) if coup.finished)
        if file is None:
            write(coups, sys.stdout)
        else:
            options.check_output(file, settings.journal.path, config)
            with replacing(file) as draft:
                if form == "xlsx":
                    exports.write_workbook(coups, draft)
                else:
                    with draft.open("w", encoding="utf-8", newline="") as text:
                        write(coups, text)
            options.say(f"wrote {file}")
    options.exit_if_flawed(trail)
