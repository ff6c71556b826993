import json
import random
from itertools import groupby

import pytest

from controller.game.roads import DERIVED, places, roads_view
from tests.support.shared import shared

WINNERS = {"B": "banker", "P": "player", "T": "tie"}


@pytest.fixture
def grids(tableside):
    def run(*arguments):
        status, out, err = tableside("roads", "--json", *arguments)
        assert (status, err, out.count("\n")) == (0, "", 1)
        return json.loads(out)

    return run


def view(letters, leading_tie="mark"):
    return roads_view([{"winner": WINNERS[letter]} for letter in letters], leading_tie)


def shoes(count):
    """Streaky, so that tails often meet."""
    chance = random.Random(5)
    for _ in range(count):
        lengths = chance.choices([1, 1, 1, 2, 2, 3, 4, 6, 7, 9, 15], k=chance.randrange(25))
        yield "".join(chance.choice("BBPPT") * length for length in lengths)


def test_a_studios_boards_cell_for_cell(grids):
    tables = json.loads(shared("roads/studio.json").read_text())
    assert tables
    for table in tables:
        theirs = {road: table[road] for road in ("big_road", *DERIVED)}
        assert grids(table["outcomes"], "--leading-tie", "column") == theirs
        assert (grids(table["outcomes"]) == theirs) == (table["outcomes"][0] != "T")


def test_a_worked_shoe(grids):
    assert grids("BBPTTPBBBPBT") == {
        "big_road": {
            "rows": ["BPBPB", "BPB..", "..B..", ".....", ".....", "....."],
            "ties": ["02001", "000..", "..0..", ".....", ".....", "....."],
        },
        "big_eye_boy": {"rows": ["RU"] * 3 + [".."] * 3, "ask_banker": "U", "ask_player": "R"},
        "small_road": {
            "rows": ["RU", ".U", ".U", "..", "..", ".."],
            "ask_banker": "R",
            "ask_player": "U",
        },
        "cockroach_pig": {"rows": ["U"] + ["."] * 5, "ask_banker": "R", "ask_player": "U"},
    }


def test_a_tail_turns_above_another_and_stays_turned(grids):
    assert grids("B" * 8 + "P" * 9 + "B" * 5)["big_road"]["rows"] == [
        "BPB...",
        "BPB...",
        "BPB...",
        "BPBB..",
        "BPPPPP",
        "BBB...",
    ]


def test_after_a_tail_on_the_top_row_the_next_streak_starts_beyond_it(grids):
    shoe = "B" * 13 + "P" * 11 + "B" * 9 + "P" * 7 + "B" * 5 + "PP" + "B"
    assert grids(shoe)["big_road"]["rows"] == [
        "BPBPBPPB",
        "BPBPBBBB",
        "BPBPPPPP",
        "BPBBBBBB",
        "BPPPPPPP",
        "BBBBBBBB",
    ]


def test_places_agree_with_filling_a_board_cell_by_cell():
    for shoe in shoes(200):
        board = {}
        for _, streak in groupby(shoe):
            cell = next((column, 0) for column in range(999) if (column, 0) not in board)
            turned = False
            for mark in streak:
                assert cell not in board
                board[cell] = mark
                column, row = cell
                turned |= row == 5 or (column, row + 1) in board
                cell = (column + 1, row) if turned else (column, row + 1)
        assert places(shoe) == list(board)


def test_derived_roads_agree_with_the_croupiers_method():
    """Look `back` columns left, then up one: red if both cells are filled or both are empty."""
    for shoe in shoes(60):
        streaks = [list(streak) for _, streak in groupby(shoe.replace("T", ""))]
        cells = [(n, row) for n, streak in enumerate(streaks) for row in range(len(streak))]
        shown = view(shoe)
        for road, back in DERIVED.items():
            expected = []
            for column, row in cells:
                # A new column gets the opposite of what carrying on the last one would have.
                at, down = (column, row) if row else (column - 1, len(streaks[column - 1]))
                if at >= back:
                    alike = ((at - back, down) in cells) == ((at - back, down - 1) in cells)
                    expected.append("red" if alike == bool(row) else "blue")
            assert [cell["colour"] for cell in shown[road]] == expected


@pytest.mark.parametrize("leading_tie", ["mark", "column"])
def test_ask_roads_foretell_the_next_mark(leading_tie):
    for shoe in {shoe[:end] for shoe in shoes(20) for end in (0, 1, 5, 12, 25, 60)}:
        now = view(shoe, leading_tie)
        for letter in "BP":
            then = view(shoe + letter, leading_tie)
            for road in DERIVED:
                asked = now["ask"][WINNERS[letter]][road]
                made = [cell["colour"] for cell in then[road][len(now[road]) :]]
                assert made == ([asked] if asked else [])
                assert then[road][: len(now[road])] == now[road]


@pytest.mark.parametrize(
    ("shoe", "leading_tie", "row", "ties"),
    [
        ("", "mark", "", ""),
        ("TT", "mark", ".", "2"),
        ("TTBTP", "mark", "BP", "30"),
        ("TT", "column", "T", "1"),
        ("TTBTP", "column", "TBP", "110"),
        ("B" + "T" * 11, "mark", "B", "b"),
        ("B" + "T" * 16 + "P", "mark", "BP", "f0"),
    ],
)
def test_ties(grids, shoe, leading_tie, row, ties):
    road = grids(shoe, "--leading-tie", leading_tie)["big_road"]
    below = ["." * len(row)] * 5
    assert road == {"rows": [row, *below], "ties": [ties, *below]}


def test_roads_that_have_not_begun_are_empty(grids):
    empty = {"rows": [""] * 6, "ask_banker": None, "ask_player": None}
    for shoe in ("", "TTT", "BBB"):
        assert [grids(shoe)[road] for road in DERIVED] == [empty] * 3


def test_the_view_carries_pairs_naturals_totals_and_counts():
    keys = ("winner", "player_total", "banker_total", "player_pair", "banker_pair", "natural")
    coups = [("tie", 6, 6, True, False, False), ("player", 8, 4, None, True, True)]
    coups += [("banker", 0, 7, False, False, False)] + [("tie", 9, 9, False, False, True)] * 17
    shown = roads_view([dict(zip(keys, coup, strict=True)) for coup in coups], "mark")

    assert json.loads(json.dumps(shown)) == shown
    plain = {"player_pair": False, "banker_pair": False, "natural": False}
    assert shown["big_road"] == [
        {"column": 0, "row": 0, "winner": "player", "total": 8, "ties": 1}
        | (plain | {"banker_pair": True, "natural": True}),
        {"column": 1, "row": 0, "winner": "banker", "total": 7, "ties": 17} | plain,
    ]
    beads = shown["bead_plate"]
    first = {"column": 0, "row": 0, "winner": "tie", "total": 6}
    assert beads[0] == first | plain | {"player_pair": True}
    assert [(bead["column"], bead["row"]) for bead in beads[5:8]] == [(0, 5), (1, 0), (1, 1)]
    assert shown["counts"] == {"coups": 20, "banker": 1, "player": 1, "tie": 18} | {
        "player_pair": 1,
        "banker_pair": 1,
        "natural": 18,
    }


def test_a_very_long_run_is_laid_out():
    assert places("B" * 50_000 + "PB" * 25_000)[-1] == (50_000, 0)


def test_outcomes_may_be_typed_loosely_but_not_wrongly(grids, tableside):
    assert grids(" b, p\nT;b ") == grids("BPTB")
    status, out, err = tableside("roads", "--json", "BPX")
    assert (status, out) == (2, "")
    assert "character 3" in err


def test_the_drawing_fits_the_terminal(tableside, monkeypatch):
    monkeypatch.setenv("COLUMNS", "12")
    out = tableside("roads", "BB" + "T" * 16 + "PBPB")[1]
    assert "Coups 22, Banker 4, Player 2, tie 16" in out
    assert "B   P   B\nB16 .   .\n" in out
    assert "\n\nP   B\n.   .\n" in out
    assert "next is blue if Banker wins, red if Player does" in out
