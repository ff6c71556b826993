"""The alerts that take time. `tests/failures` has those that follow a part's health."""

import re

from controller.daemon.metrics import Metrics
from tests.failures.catalogue import FAILURES
from tests.support.alerts import ALERTS, RULES, promtool, run_scenarios, scenario
from tests.support.journals import Croupier
from tests.support.shared import ROOT
from tests.test_docs import anchors

# A value a minute. Each alert is quiet at the first time, and fires at the second.
STORIES = {
    "Restarting": ({"tableside_start_time_seconds": "1 2 3 4"}, "2m", "3m"),
    "CoupHeld": ({"tableside_held_seconds": "0 60 120"}, "1m", "2m"),
    "NoResults": (
        {"tableside_last_result_age_seconds": "900+60x30", "tableside_paused": "1x5 0x25"},
        "19m",
        "21m",
    ),
    "SuspectShoe": ({"tableside_suspect_shoe": "0 1"}, "0m", "1m"),
    "FlaggedCoups": ({"tableside_flagged_coups": "0 2"}, "0m", "1m"),
    "NoisyCable": (
        {"tableside_frames_total": "0+40x9", "tableside_damaged_frames_total": "0 1 1 1 9"},
        "3m",
        "4m",
    ),
    "CameraDisagrees": (
        {'tableside_camera_checks_total{finding="disagreed"}': "0 0 1"},
        "1m",
        "2m",
    ),
    "OutboxLate": ({"tableside_outbox_age_seconds": "2 62"}, "0m", "1m"),
    "BackupOld": ({"tableside_backup_age_seconds": "93000+60x80"}, "65m", "75m"),
    "SlowStart": (
        {'tableside_device_status{device="camera",status="starting"}': "1x3"},
        "1m",
        "3m",
    ),
    "MoneyStuck": ({'tableside_terminal_stuck{awaits="credit"}': "0 1"}, "0m", "1m"),
    "WalletFailing": ({"tableside_terminal_wallet_failures_total": "0 0 9"}, "1m", "2m"),
}


def test_the_rules_are_sound_and_each_fires_when_it_should():
    promtool("check", "rules", RULES)
    run_scenarios(
        "1m",
        *(
            scenario(series, "1m", (quiet, ".*", False), (fires, alert, True))
            for alert, (series, quiet, fires) in STORIES.items()
        ),
    )


def test_every_alert_is_tested():
    assert set(ALERTS) == {*STORIES, *(one.alert for one in FAILURES if one.alert)}


def test_every_alert_links_to_its_cure():
    links = re.findall(r"runbook_url: (\S+)#(\S+)", RULES.read_text())
    assert len(links) == len(ALERTS)
    for page, heading in links:
        assert heading in anchors((ROOT / page).read_text())


def test_every_metric_that_a_rule_names_is_there_from_the_start(tmp_path):
    with Croupier(tmp_path) as table:
        served = Metrics(table.settings).text().decode()
    named = set(re.findall(r"\btableside_(?!terminal_)\w+", RULES.read_text()))
    assert {name for name in named if f"# TYPE {name} " not in served} == set()
    assert 'tableside_camera_checks_total{finding="disagreed"} 0' in served
