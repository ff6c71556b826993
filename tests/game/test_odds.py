import csv
import json
from fractions import Fraction
from itertools import groupby

import pytest

from controller.game.bets import BETS, pay_table
from controller.game.odds import edges, event_counts, line_counts, sequences
from tests.support.shared import shared


@pytest.mark.parametrize(
    ("bet", "variant", "overrides", "per_cent"),
    [
        ("player", "commission", {}, "1.235"),
        ("banker", "commission", {}, "1.058"),
        ("banker", "no-commission", {}, "1.458"),
        ("banker", "ez", {}, "1.018"),
        ("tie", "commission", {}, "14.360"),
        ("tie", "commission", {"win": "9"}, "4.844"),
        ("tie", "commission", {"win": "10"}, "-4.672"),
        ("player_pair", "commission", {}, "10.361"),
        ("banker_pair", "commission", {}, "10.361"),
        ("either_pair", "commission", {}, "13.710"),
        ("perfect_pair", "commission", {}, "13.029"),
        ("perfect_pair", "commission", {"both_hands": "250"}, "6.624"),
        ("perfect_pair", "commission", {"both_hands": "200"}, "8.047"),
        ("dragon_7", "ez", {}, "7.611"),
        ("panda_8", "ez", {}, "10.188"),
        ("player_dragon_bonus", "commission", {}, "2.652"),
        ("banker_dragon_bonus", "commission", {}, "9.373"),
        ("lucky_6", "commission", {}, "16.684"),
        ("lucky_6", "commission", {"three_cards": "23"}, "11.698"),
        ("super_6", "commission", {}, "29.977"),
        ("super_6", "commission", {"win": "15"}, "13.818"),
        ("small", "commission", {}, "5.283"),
        ("big", "commission", {}, "4.346"),
    ],
)
def test_house_edges_with_eight_decks(bet, variant, overrides, per_cent):
    edge = edges(8, {bet: pay_table(bet, variant, overrides)})[bet]
    assert round(edge * 100, 3) == Fraction(per_cent)


def test_every_sequence_is_counted_once_for_each_bet():
    for bet in BETS:
        assert line_counts(1, bet, pay_table(bet, "ez", {})).total() == sequences(1)


def test_one_deck_has_no_perfect_pair():
    assert event_counts(1)["perfect_pair_at_least_one_hand"] == 0


def test_the_command_agrees_with_published_counts(tableside):
    rows = list(csv.DictReader(shared("odds/combinations.csv").read_text().splitlines()))
    assert rows
    for decks, published in groupby(rows, lambda row: row["decks"]):
        report = json.loads(tableside("odds", "--decks", decks, "--json")[1])
        for row in published:
            ours = Fraction(report["events"][row["event"]], report["total"])
            assert ours == Fraction(int(row["combinations"]), int(row["total"])), row


def test_the_command_prints_one_object(tableside):
    status, out, _ = tableside("odds", "--json")
    (line,) = out.splitlines()
    report = json.loads(line)
    assert status == 0
    assert [report[key] for key in ("decks", "total", "banker", "player", "tie")] == [
        8,
        4998398275503360,
        2292252566437888,
        2230518282592256,
        475627426473216,
    ]
    assert report["bets"].keys() == {*BETS, "banker_no_commission", "banker_ez"}
    assert report["bets"]["player_pair"] == {
        "edge": 43 / 415,
        "exact_edge": "43/415",
        "lines": {"win": {"pays": "11", "count": 4998398275503360 * 31 // 415}},
    }


def test_the_command_prints_a_table(tableside):
    lines = [" ".join(line.split()) for line in tableside("odds")[1].splitlines()]
    assert "banker 2,292,252,566,437,888 45.8597%" in lines
    assert "banker 1.058% win 0.95 to 1 45.8597%" in lines
    assert not any("favour" in line for line in lines)


@pytest.mark.parametrize("decks", ["0", "101", "eight"])
def test_the_command_refuses_an_impossible_shoe(tableside, decks):
    status, out, err = tableside("odds", "--decks", decks)
    assert (status, out) == (2, "")
    assert "decks" in err


SETTINGS = """
table = { id = "t1", decks = 6 }
scanner = { protocol = "manual" }

[bets]
variant = "ez"
limits = { banker = [1, 100], tie = [1, 100] }
pays = { tie = { win = 10 } }
"""


def test_the_command_shows_a_tables_own_bets(tableside, tmp_path):
    settings = tmp_path / "table.toml"
    settings.write_text(SETTINGS)

    report = json.loads(tableside("odds", "--config", settings, "--json")[1])
    assert (report["decks"], report["total"]) == (6, 878869206895680)
    assert list(report["bets"]) == ["banker", "tie"]
    assert report["bets"]["banker"]["lines"]["win_on_three_card_7"]["count"] == 19805383926144

    out = tableside("odds", "--config", settings, "--decks", 8)[1]
    assert "-4.672%" in out
    assert out.endswith("These pay tables favour the bettor: tie.\n")


def rounding_warnings(tableside, folder, rounding, least):
    settings = folder / "table.toml"
    bets = f'rounding = "{rounding}"\nlimits = {{ banker = [{least}, 900], player = [1, 9] }}'
    settings.write_text(f"{SETTINGS.partition('[bets]')[0]}[bets]\n{bets}")
    warnings = json.loads(tableside("odds", "--config", settings, "--json")[1])["warnings"]
    assert all(warning in tableside("odds", "--config", settings)[1] for warning in warnings)
    return warnings


@pytest.mark.parametrize(
    ("rounding", "least", "stakes", "safe"),
    [
        ("nearest", 10, "a stake of 10", 11),  # 19.5 is paid as 20
        ("up", 10, "12 stakes from 10 to 39", 40),  # 10 to 19, 38 and 39
        ("up", 20, "2 stakes from 38 to 39", 40),  # the least stake itself is paid exactly
    ],
)
def test_rounding_that_favours_the_bettor_is_named(
    tableside, tmp_path, rounding, least, stakes, safe
):
    (warning,) = rounding_warnings(tableside, tmp_path, rounding, least)
    assert f"favours the bettor on banker, at {stakes}:" in warning
    assert warning.endswith(f"least stake on banker to {safe}")
    assert rounding_warnings(tableside, tmp_path, rounding, safe) == []
    assert rounding_warnings(tableside, tmp_path, "down", 1) == []


def test_the_command_names_bad_odds_in_the_settings(tableside, tmp_path):
    settings = tmp_path / "table.toml"
    settings.write_text(SETTINGS.replace("win = 10", 'win = "evens"'))
    status, out, err = tableside("odds", "--config", settings)
    assert (status, out) == (2, "")
    assert "tie's line win cannot pay 'evens'" in err
