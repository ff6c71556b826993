from collections.abc import Iterator
from typing import Annotated

import typer

from controller.audit import listing, options
from controller.audit.changes import settings_changes
from controller.audit.coup_details import coup_details
from controller.audit.coups import Selection, find, find_last
from controller.config import load
from controller.journal.records import to_json
from controller.journal.shoes import Trail, open_trail

LATEST = 100


def history(
    config: options.Config,
    shoe: options.Shoe = None,
    coup: Annotated[
        int | None, typer.Option(min=1, help="Show this coup in full: of --shoe, or the latest.")
    ] = None,
    since: options.Since = None,
    until: options.Until = None,
    dealer: options.Dealer = None,
    last: Annotated[int | None, typer.Option(min=1, help="Only the latest so many.")] = None,
    changes: Annotated[
        bool, typer.Option("--settings", help="List changes of settings instead.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """List coups by shoe, time or dealer, or show one in full."""
    settings, wanted = load(config), options.selection(shoe, since, until, dealer)
    with open_trail(settings.journal.path) as trail:
        if changes:
            lines = _changes(trail, wanted, as_json)
        elif coup:
            shoe = shoe or max(trail.shoes, default=1)
            full = coup_details(trail, shoe, coup, settings.camera.pictures)
            lines = iter([to_json(full)]) if as_json else listing.in_full(full)
        else:
            lines = _coups(trail, wanted, last, as_json)
        for line in lines:
            print(options.printable(line))
    options.exit_if_flawed(trail)


def _changes(trail: Trail, wanted: Selection, as_json: bool) -> Iterator[str]:
    for start in settings_changes(trail, wanted):
        yield from [to_json(start)] if as_json else listing.change_of_settings(start)


def _coups(trail: Trail, wanted: Selection, last: int | None, as_json: bool) -> Iterator[str]:
    unasked = wanted == Selection() and not (last or as_json)
    last, count = LATEST if unasked else last, 0
    for count, coup in enumerate(
        find_last(trail, wanted, last) if last else find(trail, wanted), 1
    ):
        if count == 1 and not as_json:
            yield listing.HEADING
        yield to_json(coup.summary()) if as_json else listing.row(coup)
    if not count:
        options.say("no coup found")
    elif unasked and count == LATEST:
        options.say(f"these are the latest {LATEST}; for more, use --shoe, --since or --last")
