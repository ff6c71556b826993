from typing import Annotated

import typer

from controller.audit import listing, options
from controller.audit.coups import Selection, find, find_last
from controller.audit.dossier import dossier
from controller.audit.trail import open_trail
from controller.config import load
from controller.journal.records import to_json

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
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a coup.")] = False,
) -> None:
    """List coups by shoe, time or dealer, or show one in full."""
    settings, wanted = load(config), options.selection(shoe, since, until, dealer)
    with open_trail(settings.journal.path) as trail:
        if coup:
            shoe = shoe or max(trail.shoes, default=1)
            full = dossier(trail, shoe, coup, settings.camera.pictures)
            for line in [to_json(full)] if as_json else listing.in_full(full):
                print(options.printable(line))
        else:
            unasked = wanted == Selection() and not (last or as_json)
            last, count = LATEST if unasked else last, 0
            for found in find_last(trail, wanted, last) if last else find(trail, wanted):
                if not (count or as_json):
                    print(listing.HEADING)
                print(
                    to_json(found.summary()) if as_json else options.printable(listing.row(found))
                )
                count += 1
            if not count:
                options.say("no coup found")
            elif unasked and count == LATEST:
                options.say(
                    f"these are the latest {LATEST}; for more, use --shoe, --since or --last"
                )
    options.exit_if_flawed(trail)
