from collections.abc import Iterator
from typing import Annotated

import typer

from controller.audit import listing, options
from controller.audit.changes import settings_changes
from controller.audit.coup_details import coup_details, find_coup
from controller.audit.coups import Selection, candidates, find_last
from controller.audit.sources import Sources, open_sources
from controller.journal.records import to_json

LATEST = 100


def history(
    config: options.Configs = None,
    studio: options.Studio = None,
    table: options.Tables = None,
    shoe: options.Shoe = None,
    coup: options.Coup = None,
    round_id: options.Round = None,
    day: options.Day = None,
    since: options.Since = None,
    until: options.Until = None,
    dealer: options.Dealer = None,
    last: Annotated[int | None, typer.Option(min=1, help="Only this many, the newest.")] = None,
    changes: Annotated[
        bool, typer.Option("--settings", help="List changes of release and settings instead.")
    ] = False,
    time_zone: options.TimeZone = None,
    closing_hour: options.ClosingHour = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """List coups by shoe, time or dealer, or show one in full."""
    with open_sources(config, studio, table) as sources:
        days = sources.days.changed(time_zone, closing_hour)
        wanted = options.selection(days, shoe, since, until, day, dealer)
        if changes:
            lines = _changes(sources, wanted, as_json)
        elif coup or round_id is not None:
            details = coup_details(*find_coup(sources.trails, shoe, coup, round_id))
            full = details.summary(sources.pictures(details.coup.table))
            lines = iter([to_json(full)]) if as_json else listing.in_full(full)
        else:
            lines = _coups(sources, wanted, last, as_json)
        for line in lines:
            print(options.printable(line))
    sources.exit_if_flawed()


def _changes(sources: Sources, wanted: Selection, as_json: bool) -> Iterator[str]:
    for trail in sources.trails:
        for start in settings_changes(trail, wanted):
            yield from [to_json(start)] if as_json else listing.change_of_settings(start)


def _coups(sources: Sources, wanted: Selection, last: int | None, as_json: bool) -> Iterator[str]:
    trails, unasked = sources.trails, wanted == Selection() and not (last or as_json)
    last, count = LATEST if unasked else last, 0
    width = max(len("Table"), *(len(trail.table) for trail in trails))

    def beside(table: str, row: str) -> str:
        return f"{table:{width}} {row}" if sources.several else row

    with options.progress_bar("Reading", printing=True) as progress:
        found = filter(wanted.holds, candidates(trails, wanted, progress=progress))
        for count, coup in enumerate(find_last(trails, wanted, last) if last else found, 1):
            if count == 1 and not as_json:
                yield beside("Table", listing.HEADING)
            yield to_json(coup.summary()) if as_json else beside(coup.table, listing.row(coup))
    if not count:
        options.say("no coup found")
    elif unasked and count == LATEST:
        options.say(f"these are the latest {LATEST}; for more, use --shoe, --since or --last")
