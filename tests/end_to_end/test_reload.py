"""Changing the settings of a table that is running."""

import json
import os
import signal
import subprocess
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, Request, build_opener

import pytest

from controller.config import parse, pins
from controller.config.changes import applied
from controller.errors import CannotRun
from controller.journal.reader import open_reader
from tests.support.coups import NATURAL
from tests.support.rig import TABLESIDE


def bet(rig, coup, stake):
    request = {"type": "bet", "id": f"{coup}-{stake}", "shoe": 1, "coup": coup, "seat": 1}
    return rig.listener.ask(request | {"bets": {"player": stake}}).get("reason", "accepted")


def settings_are(status):
    return lambda state: state["health"]["settings"]["status"] == status


def test_limits_change_from_the_next_coup_and_nobody_is_signed_out(rig, cli):
    ana = {"name": "ana", "role": "supervisor", "pin_hash": pins.hashed("1234")}
    rig.start(bets={"limits": {"player": [100, 1000]}}, display={"staff": [ana]})
    browser, session = build_opener(HTTPCookieProcessor(CookieJar())), f"{rig.url}/api/session"
    body = json.dumps({"name": "ana", "pin": "1234"}).encode()
    browser.open(Request(session, body, {"Content-Type": "application/json"})).close()

    staff = [ana, ana | {"name": "bo"}]
    rig.configure(bets={"limits": {"player": [100, 5000]}}, display={"staff": staff})
    assert "differs from what is running, in display.staff, bets.limits" in cli("doctor").out
    assert cli("reload").out == "changed: display.staff, bets.limits\n"
    assert "differs" not in cli("doctor").out
    assert (bet(rig, 1, 2000), bet(rig, 1, 1000)) == ("limit", "accepted")
    rig.deal(NATURAL)
    rig.listener.wait_state(lambda state: (state["coup"], state["phase"]) == (2, "betting"))
    assert bet(rig, 2, 2000) == "accepted"
    with browser.open(session) as response:
        assert json.load(response)["name"] == "ana"
    with open_reader(rig.folder / "table.db") as journal:
        stored = journal.first("type = 'Reconfigured'").body
    assert json.loads(stored)["settings"]["bets"]["limits"]["player"] == [100, 5000]
    assert ana["pin_hash"] not in stored
    assert cli("verify").status == 0


def test_a_coup_keeps_its_currency_and_a_stop_is_no_death(rig, cli):
    rig.start(display={"currency": "HKD"})
    rig.configure(display={"currency": "USD"})
    cli("reload")
    rig.deal(NATURAL)
    rig.listener.wait_state(lambda state: (state["coup"], state["currency"]) == (2, "USD"))
    betting = [one for one in rig.listener.on("state") if one["phase"] == "betting"]
    assert {one["currency"] for one in betting if one["coup"] == 1} == {"HKD"}
    assert (rig.stop(), "died" in rig.log) == (0, False)


def test_a_bad_file_changes_nothing_and_a_setting_that_needs_a_restart_is_named(rig, cli):
    rig.start()
    rig.configure(bets={"limits": {"player": [100, 200]}, "seats": 0})
    rig.process.send_signal(signal.SIGHUP)
    assert rig.listener.wait_state(settings_are("refused"))["limits"]["player"] != [100, 200]
    assert "bets.seats" in cli("reload").err

    rig.configure(bets={"seats": 5}, table={"decks": 6})
    assert "these need a restart: table.decks" in cli("reload").out
    rig.listener.wait_state(settings_are("restart-needed"))
    assert "a reload cannot change table.decks" in cli("doctor").out
    assert "the settings have not changed" in rig.log
    rig.kill()
    assert "no table is running" in cli("reload").err


def test_a_reload_cannot_leave_a_console_on_the_network_without_staff(tmp_path):
    table = {"table": {"id": "t1"}, "scanner": {"protocol": "manual"}}
    staff = [{"name": "ana", "role": "supervisor", "pin_hash": pins.hashed("1234")}]
    running = parse(table | {"display": {"host": "0.0.0.0", "staff": staff}}, tmp_path)
    with pytest.raises(CannotRun, match="these settings need a restart"):
        applied(running, parse(table, tmp_path))


def test_a_reload_does_not_kill_a_table_that_is_starting(tmp_path):
    os.mkfifo(config := tmp_path / "table.toml")  # which holds the start until it is written
    command = [*TABLESIDE, "run", "--config", config]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as table:
        with config.open("w"):
            table.send_signal(signal.SIGHUP)
        assert "table.id is required" in table.communicate()[1]
