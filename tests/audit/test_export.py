import csv
from datetime import datetime

import openpyxl
import pytest

from controller.audit import exports
from tests.support.coups import NATURAL, TIE
from tests.support.journals import Croupier

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", " =1+1", "x;=1+1", "\x00=1+1"]


def hands(coups):
    return [(coup["player"], coup["banker"], coup["winner"]) for coup in coups if "winner" in coup]


@pytest.mark.parametrize("name", ["coups.csv", "coups.jsonl", "COUPS.XLSX"])
def test_replay_reads_back_the_coups_as_corrected(dealt, cli, monkeypatch, name):
    monkeypatch.setattr(exports, "SHEET_ROWS", 12)
    assert cli("export", name).status == 0
    replayed = cli("replay", "--json", name)
    assert replayed.status == 0
    assert not [event for event in replayed.objects if event["type"] in ("irregularity", "void")]
    results = hands(replayed.objects)
    assert results == hands(cli("history", "--json").objects)
    assert (len(results), results[0]) == (17, (["9S", "KH"], ["2D", "3C"], "player"))


def test_json_lines_are_the_published_events_unless_restated(dealt, cli):
    lines = cli("export", "--json").objects
    assert [(line["type"], line["restated"]) for line in lines[:4]] == [
        ("result", True),
        ("result", False),
        ("result", False),
        ("void", False),
    ]
    cli("export", "coups.jsonl")
    (finding,) = cli("verify", "--json", "--events", "coups.jsonl").objects
    assert (finding["ok"], finding["kept_events"]) == (True, 16)


def test_a_coup_in_play_is_left_out(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.bet(tie=100)
        table.deal(TIE)
        table.bet(tie=100)
        (row,) = csv.DictReader(cli("export").out.splitlines())
    wanted = {"player_1": "4D", "player_3": "", "winner": "tie", "staked": "100", "returned": "900"}
    assert wanted.items() <= row.items()


def test_nobodys_text_becomes_a_formula(tmp_path, cli):
    with Croupier(tmp_path) as table:
        for number, text in enumerate(FORMULAS, 1):
            table.act("handover", dealer=text)
            table.deal(NATURAL)
            table.correct(1, number, why=text)
    lines = cli("export").out.splitlines()
    for separator in ",;":
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    cli("export", "--format", "xlsx")
    header, *rows = openpyxl.load_workbook("t1-coups.xlsx").active.iter_rows()
    assert not [cell for row in rows for cell in row if cell.data_type == "f"]
    first = {name.value: cell.value for name, cell in zip(header, rows[0], strict=True)}
    assert (first["dealer"], first["time"]) == ("=1+1", datetime(2026, 3, 1, 18, 0, 9, 600_000))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("table.db", "own files"),
        ("table.toml", "own files"),
        ("nowhere/coups.csv", "cannot write nowhere/coups.csv"),
        (".", "name an ordinary file"),
    ],
)
def test_a_bad_destination_loses_nothing(dealt, cli, name, message):
    ran = cli("export", "--format", "csv", name)
    assert ran.status == 2
    assert message in ran.err
    assert cli("verify").status == 0


def test_no_repeated_option_is_dropped_in_silence(dealt, cli):
    (dealt.parent / "other").mkdir()
    with Croupier(dealt.parent / "other", table={"id": "t2"}) as table:
        table.deal(TIE)
    ran = cli("export", "--json", "--config", "table.toml", "--config", table.config)
    assert ([coup["table"] for coup in ran.objects], ran.err) == (["t1"] * 19 + ["t2"], "")
    assert (
        "for table t1"
        in cli("export", "--config", "table.toml", "--config", dealt.with_suffix(".toml")).err
    )
    assert "--shoe is repeated" in cli("export", "--shoe", 1, "--shoe=2").err


def test_the_ledger_has_what_a_wallet_was_sent_and_no_more(tmp_path, cli):
    with Croupier(tmp_path, table={"early_card": "return", "betting_seconds": 60}) as table:
        table.bet("=1+1", tie=100)
        table.deal(TIE)  # early, so the slip goes back
        sound = table.journal.last_id
        table.bet(tie=200)
        table.lose_tail(sound)
    rows = list(csv.DictReader(cli("export", "--ledger").out.splitlines()))
    columns = ("type", "terminal", "cause", "turnover", "to_player")
    assert [[row[name] for name in columns] for row in rows] == [
        ["slip", "'=1+1", "", "0", "-100"],
        ["settlement", "'=1+1", "returned", "0", "100"],
    ]
