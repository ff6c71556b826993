"""Two tables in two currencies, over a closing hour, read from an auditor's role."""

import csv
import json
from collections import Counter
from contextlib import closing
from datetime import date, time
from zoneinfo import ZoneInfo

import openpyxl
import psycopg
import pytest

from controller.audit.days import Days
from controller.studio.schema import add_role
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.journals import Croupier
from tests.support.pages import Page
from tests.support.postgres import join_studio

# The tables open at 02:00 on 2 March in Manila, which is still the day of 1 March.
DAY = ("--day", "2026-03-01")
HIDDEN = ("QS", "JH", "8D", "7C")


def deal(folder, name, currency, decimals):
    (folder / name).mkdir()
    display = {"currency_code": currency, "decimals": decimals}
    with Croupier(folder / name, seed=name, table={"id": name}, display=display) as table:
        table.deal_shoes(1, coups=10, slips=3, mishaps=2)
        table.deal_shoes(1, coups=2)
        table.bet("term-1", banker=500, tie=100)
        table.bet("term-1", banker=1000, player_pair=200)
        table.bet("term-2", player=300)
        table.bet("term-2")
        table.deal(NATURAL)
        table.bet("term-3", tie=700)
        table.lose_tail()
        table.wait(5 * 3600)
        table.deal_shoes(1, coups=2)
        table.correct(2, 3, BANKER_WINS, "the video shows it")
        table.burn(HIDDEN)
        table.bet(tie=100)
        table.deal(TIE)
        table.scan(m.Drawn("player_1", None))
        table.act("void", by="Bo", why="a card fell")
        table.acknowledge()
        return table.path, [
            json.loads(one.body) for one in table.journal.numbered("ledger", 0, 999)
        ]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return {"t1": deal(folder, "t1", "HKD", 2), "t2": deal(folder, "t2", "KRW", 0)}


def studio_of(postgres, tables):
    """The owner's URL, and an auditor's."""
    owner = postgres.new_studio()
    for path, _ in tables.values():
        join_studio(path.with_suffix(".toml"), owner)
    database = owner.rpartition("/")[2]
    password = add_role(owner, f"audit_{database}", None)
    return owner, postgres.url(database, f"audit_{database}:{password}")


@pytest.fixture(scope="module")
def urls(postgres, tables):
    return studio_of(postgres, tables)


@pytest.fixture
def studio(urls, cli):
    """Runs a command as the auditor."""
    owner, auditor = urls
    said = cli("studio", "set-day", owner, "--time-zone", "Asia/Manila", "--closing-hour", "6")
    assert said.out == "a day closes at 06:00, Asia/Manila\n"
    return lambda command, *arguments: cli(command, "--studio", auditor, *arguments)


def configs(tables):
    return [part for path, _ in tables.values() for part in ("--config", path.with_suffix(".toml"))]


def test_the_studio_says_what_the_tables_own_journals_say(studio, tables, cli):
    day = (*DAY, "--time-zone", "Asia/Manila", "--closing-hour", "06:00")
    for command in (["history"], ["export"], ["export", "--ledger"], ["report"]):
        for when in (day, ("--since", "2026-01-01T00:00Z", *day[2:])):
            own = cli(*command, *configs(tables), "--json", *when)
            assert (own.status, bool(own.objects)) == (0, True)
            assert studio(*command, "--json", *when).objects == own.objects
    assert {row["table"] for row in csv.DictReader(studio("export").out.splitlines())} == {*tables}
    assert {row["table"] for row in studio("history", "--json", "--table", "t2").objects} == {"t2"}
    assert [row["release"] for row in studio("history", "--settings", "--json").objects] == [
        row["release"] for row in cli("history", *configs(tables), "--settings", "--json").objects
    ]
    assert studio("history", "--last", 3).out.startswith("Table  Shoe")


def wallet_of(lines):
    """What a wallet holds: by coup and seat, the last stake, and the last revision's return."""
    stakes, returns = {}, {}
    for line in lines:
        seat = (line["shoe"], line["coup"], line["terminal"], line["seat"])
        if line["type"] == "slip":
            stakes[seat] = sum(line["bets"].values())
        else:
            returns[seat] = sum(line["returned"].values())
    return sum(stakes.values()), sum(returns.values())


def test_the_ledgers_sums_are_the_reports_and_a_wallets(studio, tables):
    (figures,) = studio("report", "--json", *DAY).objects
    rows = list(csv.DictReader(studio("export", "--ledger", *DAY).out.splitlines()))
    assert [money["currency"] for money in figures["money"]] == ["HKD", "KRW"]
    for money, (table, (_, sent)) in zip(figures["money"], tables.items(), strict=True):
        lines, own = [x for x in sent if x["shoe"] <= 2], [r for r in rows if r["table"] == table]
        assert sorted(int(row["line"]) for row in own) == [line["line"] for line in lines]
        debits, credits = wallet_of(lines)
        assert (money["turnover"] + 700, money["returns"]) == (debits, credits)
        assert (money["unsettled_slips"], money["unsettled"]) == (1, 700)
        assert sum(int(row["to_player"]) for row in own) == credits - debits
        for name in ("turnover", "returns", "house_win"):
            for group in ("table", "dealer", "terminal"):
                sums = Counter()
                for row in own:
                    sums[row[group]] += int(row[name])
                assert sums == Counter({k: v[name] for k, v in money[f"by_{group}"].items()})
            assert sum(each[name] for each in money["by_bet"].values()) == money[name]
        assert money["by_bet"]["player_pair"] == {
            "slips": 1, "turnover": 200, "returns": 0, "house_win": 200,
        }  # fmt: skip
    assert studio("export", "--ledger", *DAY, "--format", "xlsx").status == 0
    assert openpyxl.load_workbook("studio-ledger.xlsx")["Ledger"].max_row == len(rows) + 1


def test_a_correction_after_the_close_shows_on_both_days(studio):
    assert studio("report", *DAY).out == "studio-report.html\n"
    page = Page("studio-report.html")
    assert "This day closed at 2026-03-02 06:00." in page.text
    late = page.rows("Corrections after the day closed")
    assert [row[4:] for row in late] == [["-19.50 HKD", "Yes"], ["-1,950 KRW", "Yes"]]
    assert late[0][3] == "From player to banker, by supervisor-1: the video shows it"
    assert [row[1:] for row in page.rows("Slips still unsettled")] == [
        ["cut-off", "term-3", "1", "", "7.00 HKD"],
        ["cut-off", "term-3", "1", "", "700 KRW"],
    ]
    dealers = {row[0]: (row[1], row[-1]) for row in page.rows("Mishaps by dealer")}
    assert dealers["dealer-1"] == ("20", "t1, t2")

    studio("report")
    page = Page("studio-report.html")
    assert "Studio: report of 2026-03-02" in page.text
    assert [row[-1] for row in page.rows("Corrections after the day closed")] == ["No", "No"]


def test_an_auditor_answers_a_dispute_in_the_shoe_in_play_and_sees_no_hidden_card(studio):
    tie, void = studio("history", "--json", "--table", "t2").objects[-2:]
    said = ""
    for coup in (void, tie):
        said += studio("history", "--round", coup["round"], "--json").out
        assert studio("report", "--round", coup["round"], "--terminal", "term-1", "c.html")[0] == 0
        said += Page("c.html").html
    assert "<td>Bo</td><td>Void</td><td>a card fell</td>" in said
    assert Page("c.html").rows("Slips")[-1][5:] == ["100", "900"]
    assert not [card for card in (*HIDDEN, "Q♠", "J♥") if card in said]
    assert "add --table" in studio("history", "--shoe", 1, "--coup", 1).err


def test_verify_checks_every_table_or_one_day(studio, urls, tables, cli):
    found = studio("verify", "--json").objects
    assert [(one["table"], one["ok"], one["audited"], one["rerun"]) for one in found] == [
        (table, True, 4, 2) for table in tables
    ]
    assert "hidden from this role" in found[0]["notes"][-1]
    (whole,) = cli("verify", "--studio", urls[0], "--table", "t1", "--json").objects
    (own,) = cli("verify", *configs(tables)[:2], "--json").objects
    assert whole == own | {"pictures": None}
    for day, shoes in (("2026-03-01", 3), ("2026-03-02", 2), ("2026-02-01", 0)):
        (found,) = studio("verify", "--json", "--table", "t2", "--day", day).objects
        assert (found["problem"], found["audited"]) == (None, shoes)


FIRST = "id = (SELECT min(id) FROM tableside.stored_records WHERE type = '{}')"


@pytest.mark.parametrize(
    ("change", "words", "report_status"),
    [
        (
            "UPDATE {}records SET body = replace(body, '00', '01') WHERE "
            + FIRST.format("settlement"),
            "(settlement, shoe 1, coup 1) is altered",
            1,
        ),
        ("DELETE FROM {}records WHERE " + FIRST.format("settlement"), "is missing", 1),
        ("DELETE FROM {}landmarks WHERE " + FIRST.format("result"), "`landmarks` table", 0),
        ("INSERT INTO {}withdrawn VALUES ('t1', 5, 9)", "`withdrawn` table", 0),
    ],
)
def test_a_change_by_the_databases_owner_is_found(
    postgres, tables, cli, change, words, report_status
):
    owner, auditor = studio_of(postgres, {"t1": tables["t1"]})
    with closing(psycopg.connect(owner, autocommit=True)) as db:
        db.execute("SET session_replication_role = replica")
        db.execute(change.format("tableside.stored_"))
    ran = cli("verify", "--studio", auditor)
    assert (ran.status, words in ran.out) == (1, True)
    assert cli("report", "--studio", auditor, *DAY).status == report_status


def test_days_follow_the_clocks_and_bear_the_date_of_most_of_their_hours():
    early, late = (Days(ZoneInfo("Europe/Malta"), time(hour)) for hour in (6, 23))
    lengths = [
        (early.closing_ms(day) - early.opening_ms(day)) / 3_600_000
        for day in (date(2026, 3, 28), date(2026, 3, 29), date(2026, 10, 24))
    ]
    assert lengths == [23, 24, 25]
    day = date(2026, 3, 1)
    for days, opens in ((early, "2026-03-01 06:00"), (late, "2026-02-28 23:00")):
        start = days.opening_ms(day)
        assert f"{days.local(start):%Y-%m-%d %H:%M}" == opens
        assert (days.day_of(start - 1), days.day_of(start)) == (date(2026, 2, 28), day)
