import json
import re
import tracemalloc

import openpyxl
import pytest

from controller.errors import CannotRun
from controller.rehearsal.recordings import open_recording
from controller.rehearsal.recordings.coups import Coup, Left, coups_of
from controller.rehearsal.recordings.items import Cut, Draw, LinkChange, NewShoe, Row, Wire

HEADER = "player_1,player_2,player_3,banker_1,banker_2,banker_3,winner\n"
ROWS = "AH,JS,,JH,8D,,banker\n2D,9S,AD,5D,TH,,banker\n"
COUPS = [
    ({"player_1": "AH", "banker_1": "JH", "player_2": "JS", "banker_2": "8D"}, "banker"),
    (
        {"player_1": "2D", "banker_1": "5D", "player_2": "9S", "banker_2": "TH", "player_3": "AD"},
        "banker",
    ),
]
CAPTURE = '{"format": "tableside-capture", "v": 1, "protocol": "lines", "started": "2026-03-03"}\n'


@pytest.fixture
def read(tmp_path):
    def items(name, content=None):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with open_recording(tmp_path / name) as recording:
            return list(recording.items)

    return items


def coups(items):
    return [(item.laid, item.winner) for item in items if isinstance(item, Row)]


def test_a_text_shoe(read):
    text = (
        "\ufeffTable 3, shoe 7\r\nBurn: 2c\rburn: J, 4♦\n\n10h,Th; H10 # KS\ncut 0 1\nburn: AS\nq"
    )
    assert read("a.SHOE", text) == [
        NewShoe("line 2", ("2C", "J?", "4D")),
        *[Draw("line 5", "TH")] * 3,
        Cut("line 6"), Draw("line 6", "0?"), Draw("line 6", "A?"),
        NewShoe("line 7", ("AS",)), Draw("line 8", "Q?"),
    ]  # fmt: skip


@pytest.mark.parametrize(("cut_at", "dealt", "left"), [(0, 1, 10), (3, 2, 6), (4, 2, 6), (5, 3, 2)])
def test_the_cut_card_sets_the_last_coup(read, cut_at, dealt, left):
    cards = ["9S", "KS", "KH", "KD"] * 3 + ["2S", "3S"]
    cards.insert(cut_at, "CUT")
    _, *played, rest = coups_of(read("a.txt", " ".join(cards)))
    assert [type(part) for part in played] == [Coup] * dealt
    assert rest == Left("line 1", left)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", HEADER + ROWS),
        ("a.csv", "\ufeffsep=;\r" + (HEADER + ROWS).replace(",", " ; ").replace("\n", "\r")),
        ("a.tsv", (HEADER + ROWS).upper().replace(",", "\t")),
        ("a.txt", (HEADER + ROWS).replace(",", "\t")),
        ("a.csv", f"Caf\xe9, table 3\n\n{HEADER},,,\n{ROWS}\n{HEADER}Total,2\n".encode("cp1252")),
        ("a.csv", 'P1,B1,P2,B2,P3,B3,Result,Notes\nah,jh,js,8d,-,n/a,B\n2♦,5♦,9♠,10♥,A♦,,b,"a\nb"'),
        (
            "a.csv",
            "Player Card 1,Player's 2nd card,Third Player Card,bcard1,Banker #2,BANKER-3,Outcome,"
            "player total\nAce of Hearts,J S,,JH,8D,,Banker wins,7\n2D,9S,AD,5D,TH,,banco,x",
        ),
        ("a.csv", 'player,banker,winner\nAH JS,JH 8D,banker\n"2D,9S,AD",5D TH,banker'),
        (
            "a.jsonl",
            '{"type": "card"}\n{"player": ["AH", "JS"], "banker": ["JH", "8D"], "winner": "banker"}'
            '\n\n{"player": ["2D", "9S", "AD"], "banker": ["5D", "TH"], "winner": "banker"}',
        ),
        (
            "a.json",
            json.dumps(
                [
                    {
                        "PlayerCards": [{"CardName": card, "CardValue": 0} for card in player],
                        "BankerCards": banker,
                        "WinningHand": "Banker",
                    }
                    for player, banker in [(["Ah", "Js"], "Jh 8d"), (["2d", "9s", "Ad"], "5d Th")]
                ],
                indent=1,
            ),
        ),
    ],
)
def test_tables_as_they_are_saved_and_typed(read, name, content):
    assert coups(read(name, content)) == COUPS


def test_a_shoe_column_may_be_filled_on_first_rows_only(read):
    rows = "".join(f"{shoe},0,9.0,,1,0,\n" for shoe in ("1", "", "1.0", "2"))
    items = read("a.csv", "Shoe No.,p1,p2,p3,b1,b2,b3\n" + rows)
    assert [item.place for item in items if isinstance(item, NewShoe)] == ["line 2", "line 5"]
    assert list(items[1].laid.values()) == ["0?", "A?", "9?", "0?"]


def test_a_workbook_gives_every_sheet_that_has_a_header(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Night")
    for row in [["Table 3"], [], *(line.split(",") for line in (HEADER + ROWS).split())]:
        sheet.append([None, *row])
    sheet.append([None, 0, 9, None, 1, 10.0])
    book.save(tmp_path / "a.xlsx")
    *items, numbers = read("a.xlsx")
    assert coups(items) == COUPS
    assert numbers.place == "sheet 'Night', row 6"
    assert list(numbers.laid.values()) == ["0?", "A?", "9?", "T?"]


def test_captures(read):
    assert read("a.bin", b"\x05\x30") == [Wire(None, b"\x05\x30")]
    assert read("a.hex", "# start\n0x05, 0x30 5a\n") == [Wire("line 2", b"\x05\x30\x5a")]
    timed = CAPTURE + '{"t": 0, "link": true}\n{"t": 1.5, "hex": "41"}\n{"t": 2, "he'
    assert read("any.bin", timed) == [LinkChange("line 2", True, 0), Wire("line 3", b"A", 1.5)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", None, "a.txt: No such file"),
        ("a.txt", "# nothing\n", "a.txt: it holds no cards"),
        ("a.txt", "1OH\nKS", "a.txt, line 1: '1OH' is not a card"),
        ("a.txt", "cards: 5 3 2 1", "line 1: 'cards:' is not a card"),
        ("a.txt", "AS KS".encode("utf-16"), "save the file as UTF-8"),
        ("a.doc", "AS", "ending in .txt"),
        ("a.csv", ROWS, "no header"),
        ("a.csv", HEADER, "no cards"),
        ("a.txt", "1,1,0,2,0,1,0,0,1,1,1,0", "programs give winners different numbers"),
        ("a.txt", "Results\n1102\n0011", "programs give winners different numbers"),
        ("a.csv", "7,1,1,0,2,0,1,0,0,1\n8,1,1,0,2,0,1,0,0,1", "only the digits 0, 1, 2"),
        ("a.json", "[1, 2, 3, 1, 1]", "programs give winners different numbers"),
        ("a.csv", "game,winner\n1,0\n2,1", "line 2: the winner '0' is not"),
        ("a.txt", "B P T B", "winners but no cards; read it with `tableside roads --file`"),
        ("a.csv", "player,banker,winner\n9,5,P", "winners but no cards"),
        ("a.txt", "BBPPBT\nBBPXBBP", "line 2: 'BBPXBBP' is not a winner"),
        ("a.csv", "player,banker\n109,5J", "'109' is not a card"),
        ("a.json", "[" * 20 + "]" * 20, "nested over 16 deep"),
        ("a.csv", "p1,p2,p3,b1,b2\n", "line 1: the header has no column for banker_3"),
        ("a.csv", "P1," + HEADER, "'P1' and 'player_1' both mean player_1"),
        ("a.csv", HEADER + ROWS + "11,12,,13,14,,\n", "line 4: '11' is not a card"),
        ("a.csv", HEADER + "AH,JS,0,JH,8D,0\n", "line 2: a third card of 0"),
        ("a.csv", HEADER + "AH,JS,,JH,8D,,1\n", "line 2: the winner '1' is not"),
        ("a.csv", HEADER + 'AH,JS,,JH,8D,,b,"note\n' + ROWS, "line 2: a quotation mark"),
        ("a.xlsx", HEADER, "not a sound Excel workbook"),
        ("a.jsonl", '{"type": "card"}\n{"player"', "line 2: bad JSON"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.json", '[{"cards": 1}]', "item 1: expected the cards"),
        ("a.json", '[{"player": [null, 1, 2], "banker": [1, 2]}]', "'null' is not a card"),
        ("a.hex", "05 3\n", "line 1: '05 3' is not pairs of hex digits"),
        ("a.capture", CAPTURE.replace("1", "2"), "version 2"),
        ("a.capture", CAPTURE + '{"t": NaN, "hex": ""}\n', 'line 2: expected "t"'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause_and_place(read, name, content, message):
    with pytest.raises(CannotRun, match=re.escape(message)):
        read(name, content)


def test_a_long_table_is_read_in_flat_memory(tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + ROWS * 2500)
    tracemalloc.start()
    with open_recording(tmp_path / "a.csv") as recording:
        assert sum(1 for _ in recording.items) == 5000
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 250_000
