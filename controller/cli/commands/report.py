from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.audit.coups import Selection, find, find_last
from controller.audit.report.figures import Figures
from controller.audit.report.page import page
from controller.config import load
from controller.journal.files import replacing
from controller.journal.shoes import open_trail

SHIFT_HOURS = 8


def report(
    config: options.Config,
    file: Annotated[
        Path | None, typer.Argument(help="The HTML file.", show_default="TABLE-report.html")
    ] = None,
    shoe: options.Shoe = None,
    since: options.Since = None,
    until: options.Until = None,
    dealer: options.Dealer = None,
) -> None:
    """Write a report with charts: on the last eight hours of play, unless told otherwise."""
    settings, wanted = load(config), options.selection(shoe, since, until, dealer)
    file = file or Path(f"{settings.table.id}-report.html")
    options.check_output(file, settings.journal.path, config)
    scope = f"shoe {shoe}" if shoe else "shift report"
    with open_trail(settings.journal.path) as trail:
        if not (shoe or since or until):
            for last in find_last(trail, wanted, 1):
                since_ms = last.wall_ms - SHIFT_HOURS * 3_600_000
                wanted = Selection(since_ms=since_ms, dealer=dealer)
        figures = Figures(find(trail, wanted))
        html = page(
            settings.table.id, f"{scope}, {dealer}" if dealer else scope, figures, trail.flaws
        )
    with replacing(file) as draft:
        draft.write_text(html, "utf-8")
    print(options.printable(file))
    options.exit_if_flawed(trail)
