"""`tableside roads`."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from controller.errors import CannotRun
from controller.game.roads import DERIVED, HANDS, ROWS, LeadingTie, roads_view
from controller.rehearsal.recordings import open_recording
from controller.rehearsal.recordings.outcomes import outcomes_of
from controller.rehearsal.recordings.winners import run_in
from controller.rehearsal.recordings.words import winner_in

Cell = dict[str, Any]

LETTERS = {"banker": "B", "player": "P", "tie": "T", "red": "R", "blue": "U"}
INKS = {"B": "red", "P": "bright_blue", "T": "green", "R": "red", "U": "bright_blue"}


def roads(
    outcomes: Annotated[
        str | None, typer.Argument(help="The winners, oldest first: B for Banker, P Player, T tie.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="Read the winners from a recording, shoe by shoe.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object a shoe.")] = False,
    leading_tie: Annotated[
        LeadingTie,
        typer.Option(help="Ties before the first win: marked on its cell, or in their own column."),
    ] = "mark",
) -> None:
    """Draw the scoreboard's roads for a run of outcomes."""
    if file and outcomes is None:
        _draw_file(file, as_json, leading_tie)
    elif outcomes is not None and not file:
        view = roads_view([{"winner": winner} for winner in _read(outcomes)], leading_tie)
        typer.echo(json.dumps(_grids(view)) if as_json else _drawing(view))
    else:
        raise CannotRun("give the outcomes, such as BBPT, or --file; one of the two")


def _draw_file(path: Path, as_json: bool, leading_tie: LeadingTie) -> None:
    won: Counter[str] = Counter()
    others: Counter[str] = Counter()
    shoes = 0
    with open_recording(path, needs_cards=False) as recording:
        if recording.kind != "shoe":
            raise CannotRun(f"{path}: first save its results with `tableside replay --json`")
        for shoes, winners in enumerate(outcomes_of(recording.items, others), 1):
            won.update(winners)
            view = roads_view([{"winner": winner} for winner in winners], leading_tie)
            run = {"outcomes": "".join(LETTERS[winner] for winner in winners)}
            drawn = json.dumps(run | _grids(view)) if as_json else _drawing(view)
            typer.echo(drawn if as_json else f"Shoe {shoes}\n{drawn}\n")
    if not shoes:
        raise CannotRun(f"{path}: it holds no winner; write B, P and T, or name a column winner")
    counts = {"shoes": shoes, "coups": won.total(), "Banker": won["banker"]}
    counts |= {"Player": won["player"], "tie": won["tie"], **+others}
    summary = "; ".join(f"{name} {count:,}" for name, count in counts.items())
    typer.echo(f"{typer.format_filename(path)}: {summary}", err=as_json)


def _read(text: str) -> Sequence[str]:
    if run := run_in(text) if re.fullmatch(r"[\w\s,;]*", text) else None:
        return [winner for winner in run if winner != "aborted"]
    for place, letter in enumerate(text, 1):
        if not (winner_in(letter) or letter.isspace() or letter in ",;"):
            raise CannotRun(
                f"character {place} of the outcomes is {letter!r}; "
                "use B for Banker, P for Player and T for a tie"
            )
    return []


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
