import re
import time
from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.audit.coup_details import coup_details, find_coup, find_reference
from controller.audit.coups import Selection, candidates, find_last, with_setups
from controller.audit.days import Days
from controller.audit.report.as_json import as_json as figures_as_json
from controller.audit.report.dispute import Dispute, Player
from controller.audit.report.figures import Figures
from controller.audit.report.markup import minute
from controller.audit.report.page import page
from controller.audit.setups import Setups
from controller.audit.sources import Sources, open_sources
from controller.errors import CannotRun
from controller.journal.files import replacing
from controller.journal.records import to_json
from controller.journal.trail import Detail, Trail

SHIFT_HOURS = 8


def report(
    file: Annotated[
        Path | None, typer.Argument(help="The HTML file.", show_default="TABLE-report.html")
    ] = None,
    config: options.Configs = None,
    studio: options.Studio = None,
    table: options.Tables = None,
    shoe: options.Shoe = None,
    coup: options.Coup = None,
    round_id: options.Round = None,
    terminal: Annotated[
        str | None, typer.Option(help="With one coup: show this terminal's slips.")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="With --terminal: only this seat's.")] = None,
    reference: Annotated[
        str | None, typer.Option(help="Show the slip with this reference, and its coup.")
    ] = None,
    picture_folder: options.PictureFolder = None,
    day: options.Day = None,
    since: options.Since = None,
    until: options.Until = None,
    dealer: options.Dealer = None,
    time_zone: options.TimeZone = None,
    closing_hour: options.ClosingHour = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures, and write a page only if named.")
    ] = False,
) -> None:
    """Write a page on one coup, or on many: a table's last eight hours, or a studio's last day."""
    player, named = Player(terminal, seat, reference), bool(coup) or round_id is not None
    one_coup = named or reference is not None
    if seat is not None and terminal is None:
        raise CannotRun("--seat needs --terminal")
    if player.given and not one_coup:
        raise CannotRun("--terminal is for one coup; add --round, or --shoe and --coup")
    if as_json and one_coup:
        raise CannotRun("for one coup as JSON, use `tableside history --json`")
    with open_sources(config, studio, table) as sources:
        days = sources.days.changed(time_zone, closing_hour)
        wanted = options.selection(days, shoe, since, until, day, dealer)
        if file:
            sources.check_output(file)
        if one_coup:
            place = (
                find_reference(sources.trails, player.owns, wanted)
                if reference is not None and not named
                else find_coup(sources.trails, shoe, coup, round_id)
            )
            name = f"{place[0].table}-shoe-{place[1]}-coup-{place[2]}"
            html = _dispute(
                *place, days, player, picture_folder or sources.pictures(place[0].table)
            )
        else:
            if not (shoe or since or until or day):
                wanted = _latest(sources, days, wanted)
            with options.progress_bar("Reading") as progress:
                detail: Detail = "totals" if sources.several else "all"
                coups = candidates(sources.trails, wanted, detail, progress)
                coups = with_setups(sources.trails, coups)
                figures = Figures(coups, wanted, days, several=sources.several)
            name = f"{sources.name}-report"
            html = page(*_heading(sources, days, wanted), figures, sources.flaws)
            if as_json:
                print(to_json(figures_as_json(figures)))
    if file or not as_json:
        file = file or Path(re.sub(r"[/\0]", "_", f"{name}.html"))
        sources.check_output(file)
        with replacing(file) as draft:
            draft.write_text(html, "utf-8")
        if not as_json:
            print(options.printable(file))
    sources.exit_if_flawed()


def _dispute(
    trail: Trail, shoe: int, number: int, days: Days, player: Player, pictures: Path | None
) -> str:
    details, setups = coup_details(trail, shoe, number), Setups(trail)
    cards = (record["record"] for record in details.records if record["type"] == "card")
    first, last = (
        setups.at(shoe, at) for at in (next(cards, details.coup.record), details.coup.record)
    )
    return Dispute(trail, details, days, first, last).page(player, pictures)


def _latest(sources: Sources, days: Days, wanted: Selection) -> Selection:
    for last in find_last(sources.trails, wanted, 1):
        if not sources.several:
            return wanted._replace(since_ms=last.wall_ms - SHIFT_HOURS * 3_600_000)
        day = days.day_of(last.wall_ms)
        return wanted._replace(since_ms=days.opening_ms(day), until_ms=days.closing_ms(day))
    return wanted


def _heading(sources: Sources, days: Days, wanted: Selection) -> tuple[str, str]:
    scope, note = f"shoe {wanted.shoe}" if wanted.shoe else "report", ""
    if day := days.whole_day(wanted.since_ms, wanted.until_ms):
        scope = f"{scope} of {day}"
        if wanted.until_ms > time.time() * 1000:
            note = f"This day is still open, until {minute(days, wanted.until_ms)}."
        else:
            note = f"This day closed at {minute(days, wanted.until_ms)}."
    elif not (wanted.shoe or sources.several):
        scope = "shift report"
    who = "Studio" if len(sources.trails) > 1 else f"Table {sources.name}"
    return f"{who}: {scope}" + (f", {wanted.dealer}" if wanted.dealer else ""), note
