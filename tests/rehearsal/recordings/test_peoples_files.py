"""Files in the shapes that studios' feeds and players' notebooks have."""

import json

import openpyxl
import pytest

NINE = {"winner": "PLAYER_WIN", "playerCards": ["0H", "9S"], "bankerCards": ["5D", "JC"]}
NESTED = {
    "bets": {"player": 100, "banker": 50},
    "winners": [{"name": "Ann", "won": 200}],
    "result": {
        "player": {"score": 9, "cards": [{"rank": 10, "suit": "hearts"}, {"code": "9S"}]},
        "banker": {"score": 5, "cards": ["5D", "JC", None]},
        "outcome": "Player",
    },
}


@pytest.fixture
def save(tmp_path):
    def saved(name, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


def replayed(cli, path):
    done = cli("replay", "--json", path)
    assert done.status == 0, done.err
    events = map(json.loads, done.out.splitlines())
    return [event for event in events if event["type"] == "result"], done.err


def outcomes(cli, path):
    done = cli("roads", "--json", "--file", path)
    assert done.status == 0, done.err
    return [json.loads(line)["outcomes"] for line in done.out.splitlines()], done.err


def test_hands_with_any_usual_separator(cli, save):
    hands = [
        "10H-9S",
        "10h/9s",
        "TH+9S",
        "10♥9♠",
        "♥10♠9",
        "H10_S9",
        "(0H, 9S)",
        "TH、9S",
        "TH 9S -",
    ]
    hands += ["Ten of hearts, Nine of spades", "10-H 9-S"]
    rows = "".join(f'"{hand}";5D JC\n' for hand in hands)
    results, _ = replayed(cli, save("a.csv", "闲家牌;庄家牌\n" + rows))
    assert [result["player"] for result in results] == [["TH", "9S"]] * len(hands)


def test_a_hand_of_points_is_not_taken_for_a_number(cli, save):
    results, _ = replayed(cli, save("a.csv", 'player,banker\n"9,0","5,0"\n10-9,5-J\n'))
    assert [result["player"] for result in results] == [["9?", "0?"], ["T?", "9?"]]


@pytest.mark.parametrize(
    "content",
    [
        [NINE | {"player": 9, "banker": 5}],
        {"tableId": "1", "gameResult": [NINE]},
        json.dumps({"data": {"shoes": [{"shoe": 4, "rounds": [NINE]}]}}),
        [NESTED],
        {"cards": {"player": "TH 9S", "banker": "5D JC"}, "score": {"player": 9, "banker": 5}},
        json.dumps(NINE | {"type": "Result"}) + '\n{"type": "heartbeat"}',
        [{"CardP1": "TH", "CardP2": "9S", "CardB1": "5D", "CardB2": "JC"}],
    ],
    ids=range(7),
)
def test_coups_wrapped_or_nested_in_json(cli, save, content):
    [result], _ = replayed(cli, save("a.json", content))
    assert (result["player"], result["banker"]) == (["TH", "9S"], ["5D", "JC"])


def test_markers_part_shoes_and_are_counted(cli, save):
    blank = {"player_hand": "N/A", "banker_hand": "N/A", "outcome": "Tie"}
    path = save("a.json", [{"event": "new shoe"}, NINE, {"event": "SHOE_END"}, blank, NINE])
    results, summary = replayed(cli, path)
    assert [(result["shoe"], result["coup"]) for result in results] == [(1, 1), (2, 2)]
    assert "2 items passed over, 1 row with no cards" in summary
    assert outcomes(cli, path)[0] == ["P", "TP"]


def test_rows_without_cards_keep_their_coups_numbers(cli, save):
    rows = 'player,player_cards,banker,banker_cards,side\n8,"Q,8",1,"A,K",閒\n2,,3,,莊\n6,,6,,和\n'
    path = save("a.csv", rows + '6,"2,4",7,"J,7",莊\nTotal,,,,\n')
    results, summary = replayed(cli, path)
    assert [result["coup"] for result in results] == [1, 4]
    assert "2 rows with no cards, 1 item passed over" in summary
    assert outcomes(cli, path)[0] == ["PBTB"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "7,T,B,B,P\n\n8,P,P,T\n"),
        (
            "a.csv",
            "Shoe,Hand 1,Hand 2,Hand 3,Hand 4\n1,Tie,Banker,Banker,Player\n2,Player,Player,Tie,",
        ),
        ("a.txt", "Friday at the club\nShoe 1: tbbp\nShoe 2: ppt\n"),
        ("a.txt", "Shoe 1\n1. T\n2. B\n3. B\n4. P\nShoe 2\n1. P\n2. P\n3. T\n"),
        ("a.csv", "1;T\n1;B\n1;B\n1;P\n2;P\n2;P\n2;T\n"),
        ("a.txt", "和莊莊閒\n闲 闲 和\n"),
        ("a.csv", "Results\n\nTable ID;Result\na;tie\na;banker\n;B\na;PLAYER\nb;P\nb;P\nb;T\n"),
        ("a.csv", "shoe_id,outcomes\n1,TBBP\n2,PPT\n"),
        ("a.txt", "靴号\t结果\n1\t和\n1\t庄\n1\t庄赢\n1\t闲\n2\t闲家\n2\t闲\n2\t和局\n"),
        ("a.json", [["T", "B", "B", "P"], ["P", "P", "T"]]),
        ("a.json", ["TBBP", "PPT"]),
        ("a.json", [{"id": 1, "results": ["T", "B", "B", "P"]}, {"id": 2, "results": "PPT"}]),
    ],
    ids=range(12),
)
def test_winners_with_no_cards(cli, save, name, content):
    shoes, summary = outcomes(cli, save(name, content))
    assert shoes == ["TBBP", "PPT"]
    assert "shoes 2; coups 7; Banker 2; Player 3; tie 2" in summary


def test_winners_in_a_workbook(cli, tmp_path):
    book = openpyxl.Workbook()
    for row in ["Result", "Banker", "Tie", "Void", "Player"]:
        book.active.append([row])
    book.save(tmp_path / "a.xlsx")
    shoes, summary = outcomes(cli, tmp_path / "a.xlsx")
    assert shoes == ["BTP"]
    assert "void, or no winner 1" in summary


def test_roads_count_a_winner_that_its_cards_deny(cli, save):
    shoes, summary = outcomes(cli, save("a.csv", "player,banker,winner\nK 9,5 J,\nK 9,5 J,B\n"))
    assert shoes == ["PB"]
    assert "against its cards 1" in summary


def test_chinese_winners_as_the_argument(cli):
    assert cli("roads", "--json", "莊莊和閒").out == cli("roads", "--json", "BBTP").out != ""


EIGHT = {"winner": "B", "playerCards": ["3H", "4S"], "bankerCards": ["QD", "2C", "6C"]}


@pytest.mark.parametrize(
    ("content", "shoes", "passed_over"),
    [
        ({"r1": NINE, "r2": EIGHT}, ["PB"], 0),
        ({"table": "a", "rounds": {"x": {"winner": "P"}, "y": {"winner": "B"}}}, ["PB"], 0),
        ({"tables": {"a": {"results": ["B", "T"]}, "b": {"results": ["P"]}}}, ["BT", "P"], 0),
        ({"shoe1": "BBTP", "shoe2": "PB"}, ["BBTP", "PB"], 0),
        ({"shoe1": ["B", "T"], "shoe2": ["P", "B"]}, ["BT", "PB"], 0),
        ({"latest": NINE, "history": [EIGHT, NINE]}, ["BP"], 1),
        ({"road": ["B", "P"], "rounds": [EIGHT, NINE]}, ["BP"], 1),
        ([{"winner": "P", "road": ["B", "B"], "bets": [{"result": "lost"}]}], ["P"], 0),
        ([{"round": NINE, "bet": {"result": "win"}}], ["P"], 0),
        ([NINE, {"gameType": "dragontiger", "result": {"outcome": "Tie"}}], ["P"], 1),
        ([NINE | {"type": "GAME_END"}, EIGHT | {"type": "round.finished"}], ["PB"], 0),
    ],
)
def test_no_coup_in_json_is_lost_or_read_twice(cli, save, content, shoes, passed_over):
    found, summary = outcomes(cli, save("a.json", content))
    assert found == shoes
    assert summary.partition("not a coup ")[2].strip() == str(passed_over or "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "B\nP\nshuffle\nP\nT\n"),
        ("a.txt", "庄\n闲\n换靴\n闲\n和\n"),
        ("a.txt", "Shoe 1\nB\nP\nShoe 2\nP\nT\n"),
        ("a.csv", "id,result\n1,B\n2,P\n3,New shoe\n4,P\n5,T\n"),
        ("a.csv", "player,banker\n3 4,Q 2 6\nK 9,5 J\nEnd of shoe,\nK 9,5 J\n7 K,7 Q\n"),
        ("a.json", ["B", "P", "shuffle", "P", "T"]),
        ("a.json", [EIGHT, NINE, {"new_shoe": True}, NINE, {"winner": "T"}]),
    ],
)
def test_a_marker_begins_a_shoe_in_every_format(cli, save, name, content):
    assert outcomes(cli, save(name, content))[0] == ["BP", "PT"]


def test_a_shoe_runs_over_several_lines_under_its_heading(cli, save):
    path = save("a.txt", "Shoe 1\nBBTP\nPB\nShoe 2\nPP\nB\n")
    assert outcomes(cli, path)[0] == ["BBTPPB", "PPB"]


def test_a_shoe_may_have_a_name_but_a_mistyped_winner_is_none(cli, save):
    assert outcomes(cli, save("a.txt", "Monday: BBTP\nNaN,P,B,P,P\n"))[0] == ["BBTP", "PBPP"]
    done = cli("roads", "--file", save("a.txt", "Bnaker Player Banker Player Banker\n"))
    assert "'Bnaker' is not a winner" in done.err


def test_a_winner_with_its_total_is_not_taken_for_a_label(cli, save):
    done = cli("roads", "--file", save("a.txt", "B\nP\nB6\nP\n"))
    assert done.status == 2
    assert "line 3: 'B6' is not a winner" in done.err


def test_how_a_bet_fared_is_not_the_winner(cli, save):
    path = save("a.csv", "bet,result,outcome\nB,P,lose\nB,T,push\nB,B,push\n")
    assert outcomes(cli, path)[0] == ["PTB"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "p1,p2,p3,b1,b2,b3\nKH,9S,x,5D,JC,-1\n"),
        ("a.csv", "player;dealer_hand\n[('K', 'Hearts'), ('9', 'Spades')];['5D', 'JC']\n"),
        ("a.json", {"player": [["K", "hearts"], [9, "spades"]], "banker": ["5D", "JC"]}),
    ],
)
def test_hands_as_programs_print_them(cli, save, name, content):
    (result,), _ = replayed(cli, save(name, content))
    assert (result["player"], result["banker"]) == (["KH", "9S"], ["5D", "JC"])
