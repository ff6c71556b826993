"""`tableside roads`."""

import json
import shutil
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from controller.errors import CannotRun
from controller.game.roads import DERIVED, HANDS, ROWS, LeadingTie, roads_view

Cell = dict[str, Any]

WINNERS = {"B": "banker", "P": "player", "T": "tie"}
LETTERS = {"banker": "B", "player": "P", "tie": "T", "red": "R", "blue": "U"}
INKS = {"B": "red", "P": "bright_blue", "T": "green", "R": "red", "U": "bright_blue"}


def roads(
    outcomes: Annotated[
        str, typer.Argument(help="The winners, oldest first: B for Banker, P Player, T tie.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    leading_tie: Annotated[
        LeadingTie,
        typer.Option(help="Ties before the first win: marked on its cell, or in their own column."),
    ] = "mark",
) -> None:
    """Draw the scoreboard's roads for a run of outcomes."""
    view = roads_view(_read(outcomes), leading_tie)
    typer.echo(json.dumps(_grids(view)) if as_json else _drawing(view))


def _read(text: str) -> list[dict[str, str]]:
    outcomes = []
    for place, letter in enumerate(text, 1):
        if letter.upper() in WINNERS:
            outcomes.append({"winner": WINNERS[letter.upper()]})
        elif not (letter.isspace() or letter in ",;"):
            raise CannotRun(
                f"character {place} of the outcomes is {letter!r}; "
                "use B for Banker, P for Player and T for a tie"
            )
    return outcomes


def _grid(cells: Sequence[Cell], text: Callable[[Cell], str]) -> list[list[str]]:
    width = max((cell["column"] + 1 for cell in cells), default=0)
    grid = [["."] * width for _ in range(ROWS)]
    for cell in cells:
        grid[cell["row"]][cell["column"]] = text(cell)
    return grid


def _letter(cell: Cell) -> str:
    return LETTERS.get(cell.get("colour") or cell["winner"], ".")


def _grids(view: dict[str, Any]) -> dict[str, Any]:
    def rows(road: str, text: Callable[[Cell], str] = _letter) -> list[str]:
        return ["".join(row) for row in _grid(view[road], text)]

    ties = rows("big_road", lambda cell: f"{min(cell['ties'], 15):x}")
    return {"big_road": {"rows": rows("big_road"), "ties": ties}} | {
        road: {"rows": rows(road)}
        | {f"ask_{hand}": LETTERS.get(view["ask"][hand][road]) for hand in HANDS}
        for road in DERIVED
    }


def _drawing(view: dict[str, Any]) -> str:
    counts = "Coups {coups}, Banker {banker}, Player {player}, tie {tie}".format(**view["counts"])
    parts = [
        counts,
        _board("Bead plate", view["bead_plate"]),
        _board("Big road (a number counts ties)", view["big_road"]),
    ]
    for road in DERIVED:
        title = f"{road.replace('_', ' ').capitalize()} (R red, U blue)"
        banker, player = (view["ask"][hand][road] for hand in HANDS)
        if banker:
            title += f"; next is {banker} if Banker wins, {player} if Player does"
        parts.append(_board(title, view[road]))
    return "\n\n".join(parts)


def _board(title: str, cells: Sequence[Cell]) -> str:
    """One road, in as many bands as the terminal's width needs."""
    if not cells:
        return f"{title}\nNo marks yet."
    grid = _grid(cells, lambda cell: f"{_letter(cell)}{cell.get('ties') or ''}")
    pitch = 1 + max(len(text) for row in grid for text in row)
    across = max(1, shutil.get_terminal_size().columns // pitch)

    def line(texts: list[str]) -> str:
        padded = [text.ljust(pitch) for text in texts[:-1]] + texts[-1:]
        return "".join(typer.style(text, fg=INKS.get(text[0], "bright_black")) for text in padded)

    bands = (
        "\n".join(line(row[start : start + across]) for row in grid)
        for start in range(0, len(grid[0]), across)
    )
    return f"{title}\n" + "\n\n".join(bands)
