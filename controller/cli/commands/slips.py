"""`tableside slips`."""

from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.audit.wallet_ledger import ledger_lines
from controller.cli.running import Console
from controller.config import Settings, load
from controller.errors import CannotRun
from controller.journal import lost_slips
from controller.journal.lost_slips import LostCoup
from controller.journal.reader import open_reader
from controller.journal.records import to_json


def slips(
    config: options.Config,
    ledger: Annotated[
        Path | None, typer.Option(help="Load the wallet's copy of the ledger: JSON Lines.")
    ] = None,
    shoe: Annotated[int | None, typer.Option(min=1, help="The shoe of a coup to settle.")] = None,
    coup: Annotated[int | None, typer.Option(min=1, help="That coup.")] = None,
    player: Annotated[str, typer.Option(help='Player\'s cards, such as "9S KH".')] = "",
    banker: Annotated[str, typer.Option(help="Banker's cards.")] = "",
    void: Annotated[bool, typer.Option("--void", help="Return the stakes instead.")] = False,
    why: Annotated[str, typer.Option(help="For the journal.")] = "settled after data loss",
    by: Annotated[str | None, typer.Option(help="The supervisor, who is asked for a PIN.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a slip.")] = False,
) -> None:
    """List the slips that data loss left unsettled, and settle or return them."""
    settings = load(config)
    path = settings.journal.path
    if ledger:
        with open_reader(path) as journal:
            lost_slips.load(journal, path, ledger_lines(ledger, settings.table.id))
    if shoe or coup or player or banker or void:
        if not (shoe and coup and bool(player) == bool(banker) != void):
            raise CannotRun("give --shoe and --coup, with either --player and --banker, or --void")
        with open_reader(path) as journal:
            if not lost_slips.is_cut_off(journal, shoe, coup):
                raise CannotRun("that coup was not cut off by data loss; correct it on the console")
        hands = {"player": _cards(player), "banker": _cards(banker)}
        _settle(settings, by, {"shoe": shoe, "coup": coup, "why": why, **hands})
        options.say(f"shoe {shoe}, coup {coup} is {'void' if void else 'settled'}")
    with open_reader(path) as journal:
        owed = lost_slips.unsettled(journal, path)
    for lost in owed:
        (_print_json if as_json else _print)(lost)
    if not all(lost.confirmed for lost in owed):
        options.say(
            "slips may have been added, changed, cancelled or settled since, and later coups "
            "lost too. Load the wallet's copy of the ledger with --ledger FILE"
        )
    elif not owed:
        options.say("no slip is waiting")


def _cards(hand: str) -> list[str]:
    return hand.replace(",", " ").split()


def _settle(settings: Settings, by: str | None, correction: dict[str, object]) -> None:
    console = Console(settings)
    if settings.display.staff:
        if by is None:
            raise CannotRun("this needs a supervisor; name one with --by")
        console.post("/api/session", {"name": by, "pin": typer.prompt("PIN", hide_input=True)})
    console.post("/api/actions/correct", correction)


def _print(lost: LostCoup) -> None:
    source = "the wallet's copy" if lost.confirmed else "the journal, which may be out of date"
    print(f"shoe {lost.shoe}, coup {lost.coup}: {len(lost.slips)} unsettled, by {source}")
    for slip in lost.slips.values():
        bets = ", ".join(f"{name} {stake}" for name, stake in slip.bets.items())
        print(options.printable(f"  {slip.terminal}, seat {slip.seat}: {bets}"))


def _print_json(lost: LostCoup) -> None:
    coup = lost.model_dump(include={"shoe", "coup", "round", "confirmed"})
    for slip in lost.slips.values():
        shown = ("terminal", "seat", "id", "reference", "bets")
        print(to_json(coup | {name: getattr(slip, name) for name in shown}))
