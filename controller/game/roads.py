"""The five roads: scoreboards of one shoe's outcomes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from controller.game.tableau import Hand, Winner

# Ties before the first win are marked on that win's cell, or take a column of their own.
LeadingTie = Literal["mark", "column"]
Colour = Literal["red", "blue"]
Outcome = Mapping[str, Any]

ROWS = 6
HANDS: tuple[Hand, ...] = ("banker", "player")
# How many streaks back each derived road looks.
DERIVED: Mapping[str, int] = {"big_eye_boy": 1, "small_road": 2, "cockroach_pig": 3}


@dataclass
class Mark:
    """A cell of the big road. Ties that still await the first win have no `winner`."""

    winner: Winner | None
    coup: int  # index among the outcomes
    ties: int = 0


def big_road(winners: Iterable[Winner], leading_tie: LeadingTie) -> list[Mark]:
    marks: list[Mark] = []
    for coup, winner in enumerate(winners):
        if winner == "tie" and marks:
            marks[-1].ties += 1
        elif winner == "tie" and leading_tie == "mark":
            marks.append(Mark(None, coup, ties=1))
        elif marks and marks[-1].winner is None:
            marks[-1] = Mark(winner, coup, marks[-1].ties)
        else:
            marks.append(Mark(winner, coup))
    return marks


def places(marks: Iterable[object]) -> list[tuple[int, int]]:
    """Each mark's column and row: a column for each run of equal marks, with dragon tails."""
    # Every run starts to the right of the last, so a row is free from some column onwards.
    free_from = [0] * ROWS
    laid = []
    for _, run in groupby(marks):
        column, row, turned = free_from[0], -1, False
        for _ in run:
            turned = turned or row + 1 == ROWS or column < free_from[row + 1]
            if turned:
                column += 1
            else:
                row += 1
            free_from[row] = column + 1
            laid.append((column, row))
    return laid


def colour_of(lengths: Sequence[int], streak: int, depth: int, back: int) -> Colour | None:
    """A derived road's mark for win number `depth` (from 1) of a streak (from 0), if it has one."""
    if depth == 1:
        if streak <= back:
            return None
        return "red" if lengths[streak - 1] == lengths[streak - 1 - back] else "blue"
    if streak < back:
        return None
    return "blue" if lengths[streak - back] == depth - 1 else "red"


def roads_view(outcomes: Sequence[Outcome], leading_tie: LeadingTie = "mark") -> dict[str, Any]:
    """Every road, the ask roads and the counts, ready for JSON. Cells are in the order made.

    Each outcome has `winner` and may have `player_pair`, `banker_pair`, `natural`, `player_total`
    and `banker_total`. A void coup is no outcome.
    """
    beads = [_bead(outcome) for outcome in outcomes]
    marks = big_road((bead["winner"] for bead in beads), leading_tie)
    sides = [mark.winner for mark in marks]
    lengths = [len(list(streak)) for side, streak in groupby(sides) if side]

    def ask(hand: Hand, back: int) -> Colour | None:
        if sides and sides[-1] == hand:
            return colour_of(lengths, len(lengths) - 1, lengths[-1] + 1, back)
        return colour_of(lengths, len(lengths), 1, back)

    wins = Counter(bead["winner"] for bead in beads)
    return {
        "bead_plate": [
            {"column": at // ROWS, "row": at % ROWS, **bead} for at, bead in enumerate(beads)
        ],
        "big_road": [
            {"column": column, "row": row, **beads[mark.coup]}
            | {"winner": mark.winner, "ties": mark.ties}
            for mark, (column, row) in zip(marks, places(sides), strict=True)
        ],
        **{road: _derived(lengths, back) for road, back in DERIVED.items()},
        "ask": {hand: {road: ask(hand, back) for road, back in DERIVED.items()} for hand in HANDS},
        "counts": {
            "coups": len(beads),
            **{winner: wins[winner] for winner in (*HANDS, "tie")},
            **{flag: sum(bead[flag] for bead in beads) for flag in _FLAGS},
        },
    }


_FLAGS = ("banker_pair", "player_pair", "natural")


def _bead(outcome: Outcome) -> dict[str, Any]:
    winner = outcome["winner"]
    return {
        "winner": winner,
        "total": outcome.get("player_total" if winner == "player" else "banker_total"),
        **{flag: bool(outcome.get(flag)) for flag in _FLAGS},
    }


def _derived(lengths: Sequence[int], back: int) -> list[dict[str, Any]]:
    colours = [
        colour
        for streak, length in enumerate(lengths)
        for depth in range(1, length + 1)
        if (colour := colour_of(lengths, streak, depth, back))
    ]
    return [
        {"column": column, "row": row, "colour": colour}
        for colour, (column, row) in zip(colours, places(colours), strict=True)
    ]
