"""`tableside books`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from controller.errors import CannotRun
from controller.terminal.money.books import Books
from controller.terminal.money.outstanding import Outstanding, outstanding
from controller.terminal.money.storage import reading, writing


def books(
    file: Annotated[Path, typer.Argument(help="The terminal's --books.")],
    everything: Annotated[
        bool, typer.Option("--all", help="Also list what is waiting but not yet stuck.")
    ] = False,
    refund: Annotated[
        list[int] | None,
        typer.Option(
            metavar="SLIP",
            help="Give back the stakes of a slip that its table will never settle. "
            "Stop the terminal first; it pays when it starts again.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print an object a line.")] = False,
) -> None:
    """List the money that is stuck in a terminal's books. Exits with 1 if any is."""
    with reading(file) as storage:
        found = outstanding(Books(storage))
    if refund:
        _refund(file, refund)
        return
    stuck = sum(each.stuck for each in found)
    for each in found:
        if everything or each.stuck:
            typer.echo(json.dumps(each._asdict()) if as_json else _line(each))
    typer.echo(f"{stuck} stuck, and {len(found) - stuck} waiting as usual", err=as_json)
    raise typer.Exit(1 if stuck else 0)


def _line(each: Outstanding) -> str:
    # Quoted, so that a name cannot move the cursor or start a line.
    return (
        f"slip {each.slip}: {each.awaits} awaited for {each.seconds:.0f} s: "
        f"{each.amount} minor units of {each.currency!r}, player {each.player!r}, "
        f"table {each.table!r}, round {each.round!r}"
        + (f", transaction {each.transaction}" if each.transaction else "")
        + (f" ({each.trouble})" if each.trouble else "")
    )


def _refund(file: Path, slips: list[int]) -> None:
    with writing(file) as storage:
        books = Books(storage)
        waiting = {it.slip for it in outstanding(books) if it.awaits in ("answer", "settlement")}
        for slip in slips:
            if slip not in waiting:
                raise CannotRun(f"slip {slip} is not waiting for its table; nothing was refunded")
            books.refund(books.slip(slip))
        storage.commit()
    typer.echo("The stakes go back when the terminal starts.")
