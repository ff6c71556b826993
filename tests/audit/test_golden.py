"""Every release must open, verify, export and deal on from the files of every earlier one."""

import json
import lzma
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from controller.audit.saved_events import within
from controller.devices.camera.layout import load_layout
from controller.devices.camera.reading import Deck
from controller.devices.scanner.codes import load_codes
from controller.game.cards import DECK
from controller.journal import rerun
from controller.table.facts import Irregularity
from tests.support import golden
from tests.support.coups import NATURAL
from tests.support.journals import Croupier
from tests.support.tampering import rechain, record_id, sql


def test_a_journal_with_every_kind_of_input_is_read_whole(tmp_path, cli):
    folder = Path(__file__).parent / "golden/format-1"
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect("table.db")) as db:
        db.executescript(lzma.decompress((folder / "table.sql.xz").read_bytes()).decode())
    coups = [json.loads(line) for line in (folder / "coups.jsonl").read_text().splitlines()]

    (finding,) = cli("verify", "--json").objects
    assert (finding["problem"], finding["coups"]) == (None, len(coups))
    assert within(coups, cli("export", "--json").objects)
    for coup in coups:
        assert cli("history", "--shoe", coup["shoe"], "--coup", coup["coup"]).status == 0

    with Croupier(tmp_path) as table:
        table.burn(["AS", "2S"])
        table.deal(NATURAL)
    (finding,) = cli("verify", "--json").objects
    assert (finding["problem"], finding["coups"]) == (None, len(coups) + 1)


@pytest.mark.parametrize("name", golden.tables())
def test_each_reader_says_what_the_release_said(tmp_path, cli, name):
    golden.unpack(name, tmp_path)
    stored = (tmp_path / "table.db").read_bytes()
    (finding,) = cli("verify", "--json").objects
    assert within(golden.said(tmp_path, "verify.json"), [finding])
    assert (finding["audited"], finding["rerun"]) == (finding["shoes"], 0)
    history = cli("history", "--json", "--since", "1970-01-02")
    assert within(golden.said(tmp_path, "history.jsonl"), history.objects)
    if not name.startswith("clean"):
        assert within(golden.said(tmp_path, "export.jsonl"), cli("export", "--json").objects)
        assert cli("replay", "--json", "table.db").objects == golden.said(tmp_path, "replay.jsonl")
    assert (tmp_path / "table.db").read_bytes() == stored


def test_old_journals_pass_whatever_becomes_of_the_procedure(tmp_path, cli, monkeypatch):
    """Its words change, and then it is given a new number. Only the rerun can tell."""
    golden.unpack("archived", tmp_path)
    with Croupier(tmp_path) as table:
        table.deal_shoes(2, coups=5, mishaps=1)

    def verify():
        (found,) = cli("verify", "--json").objects
        return found["ok"], found["audited"], found["rerun"], found["diverged"], found["problem"]

    assert verify() == (True, 7, 2, 0, None)

    real = rerun.step

    def reworded(*given):
        state, entries = real(*given)
        return state, [
            entry._replace(fact=replace(entry.fact, detail="in other words"))
            if isinstance(entry.fact, Irregularity)
            else entry
            for entry in entries
        ]

    monkeypatch.setattr(rerun, "step", reworded)
    *counts, problem = verify()
    assert counts == [False, 7, 0, 2]
    assert "diverges" in problem
    assert "altered" not in problem

    monkeypatch.setattr(rerun, "PROCEDURE", rerun.PROCEDURE + 1)
    assert verify() == (True, 7, 0, 0, None)


def changed(field, value):
    return f"body = json_set(body, '$.{field}', {value})"


OTHER_WINNER = "iif(body ->> 'winner' = 'tie', 'player', 'tie')"


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("result", changed("winner", OTHER_WINNER), "its cards give another winner"),
        ("result", changed("player[0]", "substr(body ->> '$.player[0]', 1, 1) || '?'"), "player"),
        ("result", changed("player_pair", "json('true')"), "another player_pair"),
        ("result", changed("time", "'2020-01-01T00:00:00.000Z'"), "another time"),
        ("result", "coup = 9", "another coup"),
        ("card", changed("card", "'0?'"), "no witness read that card"),
        ("reading", changed("card", "'0?'"), "no device or person gave that card"),
        ("settlement", changed("returned", "json('{\"banker\":9950}')"), "another returned"),
        ("settlement", changed("seat", 7), "no slip of that seat"),
        ("settlement", changed("revision", 1), "another revision"),
        ("slip", changed("bets", "json('{\"banker\":1}')"), "another bets"),
        ("slip", 'body = replace(body, \'"win":"\', \'"win":"1\')', "another pay table"),
        ("correction", changed("winner", OTHER_WINNER), "another winner"),
        ("correction", changed("corrects", 1), "another corrects"),
        ("shoe-ended", changed("coups", 1), "another coups"),
    ],
)
def test_an_old_record_that_is_altered_is_named_though_every_hash_fits(
    tmp_path, cli, kind, change, words
):
    golden.unpack("faulty-angel-eye-140", tmp_path)
    path = tmp_path / "table.db"
    altered = record_id(path, kind)
    sql(path, f"UPDATE records SET {change} WHERE id = ?", altered)
    rechain(path, heads=True)
    ran = cli("verify")
    assert ran.status == 1
    assert f"FAILS: record {altered} ({kind}, shoe " in ran.out
    assert words in ran.out


def test_an_old_result_that_is_turned_into_a_void_is_found(tmp_path, cli):
    golden.unpack("stopped-shoe-mid-coup", tmp_path)
    path = tmp_path / "table.db"
    altered = record_id(path, "result")
    void = "type = 'void', body = json_set(body, '$.type', 'void', '$.reason', 'supervisor')"
    sql(path, f"UPDATE records SET {void} WHERE id = ?", altered)
    refund = "json_set(body, '$.cause', 'void', '$.returned', json_extract(body, '$.bets'))"
    sql(path, f"UPDATE records SET body = {refund} WHERE type = 'settlement'")
    rechain(path, heads=True)
    ran = cli("verify")
    assert ran.status == 1
    assert f"FAILS: record {altered} (void, shoe " in ran.out


@pytest.mark.parametrize(
    ("kind", "words"),
    [("settlement", "missing"), ("result", "no slip of that seat"), ("betting-closed", "missing")],
)
def test_an_old_record_that_is_removed_is_missed(tmp_path, cli, kind, words):
    golden.unpack("stopped-shoe-mid-coup", tmp_path)
    path = tmp_path / "table.db"
    removed = record_id(path, kind)
    sql(path, "DELETE FROM records WHERE id = ?", removed)
    rechain(path, heads=True)
    ran = cli("verify")
    assert (ran.status, words in ran.out) == (1, True)


def test_the_backup_of_the_release_is_restored(tmp_path, cli):
    golden.unpack("archived", tmp_path)
    shutil.rmtree(tmp_path / "archive")
    for path in tmp_path.glob("table.db*"):
        path.unlink()
    assert cli("restore").status == 0
    assert within(golden.said(tmp_path, "export.jsonl"), cli("export", "--json").objects)
    assert cli("verify", "--no-archives").status == 0


def test_the_capture_of_the_release_gives_the_same_results(cli):
    def results(events):
        return [(e["player"], e["banker"], e["winner"]) for e in events if e["type"] == "result"]

    said = (golden.GOLDEN / "shoe.replay.jsonl").read_text().splitlines()
    replayed = cli("replay", "--json", golden.GOLDEN / "shoe.capture").objects
    assert results(replayed) == results(map(json.loads, said))
    assert len(results(replayed)) == 3


def test_the_reader_codes_the_profile_and_the_deck_of_the_release_load():
    codes = load_codes(golden.GOLDEN / "codes.json")
    assert codes == {str(7000 + 13 * at): card for at, card in enumerate(DECK)}
    layout, empty = load_layout(golden.GOLDEN / "profile")
    assert (layout.size, empty.shape, len(layout.boxes)) == ((1280, 720), (720, 1280, 3), 6)
    deck = Deck.load(golden.GOLDEN / "deck")
    assert deck.known == {"TH", "2C", "KS", "7D", "AS", "QD", "9H", "5C"}
    assert Deck.load(golden.GOLDEN / "profile").known
