import json
import os
import select
import socket
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import serial

from controller.cli.doctor import camera, storage
from controller.cli.doctor.checks import examine
from controller.cli.doctor.storage import check_clock
from controller.daemon.commits import Keeper
from controller.journal.backups import back_up
from controller.journal.lease import Pulse
from controller.journal.writer import Journal
from controller.rehearsal.simulator.camera.film import pause, write_video
from controller.rehearsal.simulator.camera.studio import Studio
from controller.table.inputs import Booted, Moment
from controller.table.rules import HouseRules
from tests.support.broker import Mosquitto
from tests.support.coups import NATURAL, shoe_messages
from tests.support.rig import TABLESIDE, tableside
from tests.support.shared import program
from tests.support.waiting import free_port, wait_for

NOW = datetime(2027, 3, 1, tzinfo=UTC)


def troubles(rig, status="fault", **sections):
    """By check: what is wrong, and how to mend it."""
    rig.configure(**{"journal": {"warn_megabytes": 1}} | sections)
    found = [finding for finding in examine(rig.config) if finding.status == status]
    assert all(finding.mend for finding in found)
    return {finding.check: f"{finding.detail} -> {finding.mend}" for finding in found}


def test_bets_that_favour_the_bettor_are_a_warning(rig):
    assert (
        "raise the least stake on banker to 11"
        in (
            troubles(rig, "warning", bets={"rounding": "nearest", "limits": {"banker": [10, 99]}})[
                "bets"
            ]
        )
    )
    generous = {"limits": {"tie": [1, 99]}, "pays": {"tie": {"win": 10}}}
    assert "tie favours the bettor, by 4.672%" in troubles(rig, "warning", bets=generous)["bets"]


def start_a_journal(rig):
    path = rig.folder / "table.db"
    with closing(Journal.open(path)) as journal:
        Keeper(journal).take([(Booted(HouseRules(), None, None), Moment(1_767_300_000_000, 0))])
    return path


def test_a_sound_table_passes_and_is_left_as_it_was(rig):
    rig.configure(journal={"warn_megabytes": 1})
    assert rig.line.near  # held open, so that the bytes wait
    rig.line.write(b"waiting")
    before = set(rig.folder.iterdir())
    ran = tableside("doctor", "--config", rig.config, "--json")
    assert ran.returncode == 0, ran.stdout
    assert {json.loads(line)["check"] for line in ran.stdout.splitlines()} == {
        *("settings", "permissions", "table", "scanner", "camera"),
        *("broker", "display", "disk", "journal", "clock"),
    }
    assert os.read(rig.line.near, 99) == b"waiting"
    assert not select.select([rig.line.far], [], [], 0)[0]
    assert (set(rig.folder.iterdir()), rig.listener.heard) == (before, [])


def test_bad_settings_are_exit_2(rig):
    rig.configure(table={"deks": 6})
    ran = tableside("doctor", "--config", rig.config, "--json")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "table.decks" in ran.stderr


def test_one_run_names_every_fault_with_its_remedy(rig):
    rig.line.unplug()
    found = troubles(
        rig,
        mqtt={"port": free_port()},
        display={"port": rig.broker.port},
        journal={"warn_megabytes": 10**12},
    )
    assert found.keys() == {"scanner", "broker", "display", "disk"}
    assert "plug the adapter in" in found["scanner"]
    assert "systemctl start mosquitto" in found["broker"]
    assert "its own display.port" in found["display"]


def test_a_port_may_be_held_or_be_no_port(rig):
    with serial.Serial(str(rig.line.path), exclusive=True):
        assert "another program holds" in troubles(rig)["scanner"]
    assert "not a serial port" in troubles(rig, scanner={"port": "table.toml"})["scanner"]
    assert "host:4001" in troubles(rig, scanner={"port": "socket://127.0.0.1"})["scanner"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert not troubles(rig, scanner={"port": f"socket://127.0.0.1:{server.getsockname()[1]}"})
    assert "serial server" in troubles(rig)["scanner"]


def test_what_the_user_may_not_open_is_exit_1(rig):
    rig.configure()
    start_a_journal(rig).chmod(0o444)
    rig.line.path.chmod(0)
    command = [*TABLESIDE, "doctor", "--config", rig.config]
    if os.geteuid() == 0:  # without root's right to ignore modes
        command[:0] = [program("setpriv", "util-linux"), "--bounding-set=-dac_override"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 1, ran.stderr
    assert f"may not open {rig.line.path}" in ran.stdout
    assert f"cannot write {rig.folder}/table.db" in ran.stdout
    assert "sudo chown" in ran.stdout


def test_a_broker_may_refuse_or_want_something_else(rig, tmp_path):
    (tmp_path / "nobody").touch()
    strict = Mosquitto(tmp_path, f"password_file {tmp_path}/nobody\n").start()
    with closing(strict):
        login = {"port": strict.port, "username": "t1", "password": "wrong"}
        assert "mqtt.password" in troubles(rig, mqtt=login)["broker"]
        assert "read the broker's password" in troubles(rig, "warning")["permissions"]
    assert "cannot use" in troubles(rig, mqtt={"ca_file": "absent.pem"})["broker"]


def test_another_table_of_the_same_name_is_noticed(rig):
    rig.listener.send("status", "online", retain=True)
    wait_for(lambda: rig.listener.texts("status"))
    assert "table.id of its own" in troubles(rig, "warning")["broker"]


def test_a_bridge_that_is_down_is_a_fault(rig):
    rig.listener.send("bridge", "0", retain=True)
    wait_for(lambda: rig.listener.texts("bridge"))
    assert "bridge.conf" in troubles(rig)["bridge"]


@pytest.mark.parametrize("harm", ["edited", "overwritten", "foreign"])
def test_a_damaged_journal_is_a_fault_and_is_kept(rig, harm):
    path = start_a_journal(rig)
    assert not troubles(rig)
    if harm == "edited":
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE records SET body = body || ' ' WHERE kind = 'event'")
    elif harm == "overwritten":  # the last page, which loading a shoe does not read
        path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)
    else:
        path.write_text("something else\n" * 100)
    before = path.read_bytes()
    assert "restore a backup" in troubles(rig)["journal"]
    assert path.read_bytes() == before


def test_a_lost_tail_a_lost_journal_and_stale_backups_are_noticed(rig):
    path = start_a_journal(rig)
    (path.parent / "table.db-lease").write_text(Pulse(seq=900).model_dump_json())
    backup = back_up(path, "t1", None, None).file
    assert "backup" not in troubles(rig, "warning")
    os.utime(backup, (0, time.time() - 3.5 * 86_400))
    found = troubles(rig, "warning")
    assert "had reached 900" in found["journal"]
    assert "3 days old" in found["backup"]
    path.unlink()
    assert "is gone" in troubles(rig)["journal"]


def test_a_journal_too_long_to_read_says_so(rig, monkeypatch):
    with closing(sqlite3.connect(start_a_journal(rig))) as db, db:
        db.executemany("INSERT INTO withdrawn VALUES (?, 0)", ((n,) for n in range(20_000)))
    monkeypatch.setattr(storage, "PAGE_CHECK_SECONDS", 0)
    journal, _ = storage.check_journal_and_clock(rig.config, rig.folder / "table.db")
    assert (journal.status, "too much to read" in journal.detail) == ("ok", True)


@pytest.mark.parametrize(
    ("now", "last_event", "synchronised", "status"),
    [
        (NOW, NOW - timedelta(days=1), True, "ok"),
        (NOW, None, False, "warning"),
        (NOW, NOW + timedelta(hours=1), False, "fault"),
        (NOW, NOW + timedelta(hours=1), True, "warning"),
        (NOW.replace(year=1970), None, False, "fault"),
    ],
)
def test_the_clock_is_held_against_the_journal(now, last_event, synchronised, status):
    assert check_clock(now, last_event, synchronised=synchronised).status == status


def test_the_camera_is_looked_through(tmp_path, monkeypatch):
    studio, film, profile = Studio(), tmp_path / "felt.avi", tmp_path / "camera"
    write_video(film, studio, pause([])[:1] * 16)

    def said(source):
        return [(found.status, found.detail) for found in camera.look(str(source), profile)]

    assert "tableside-calibrate setup" in said(film)[0][1]
    studio.write_profile(profile)
    assert [status for status, _ in said(film)] == ["ok"]
    assert "not a video file" in said(tmp_path / "absent.avi")[0][1]
    shoot = studio.shoot
    monkeypatch.setattr(studio, "shoot", lambda scene: shoot(scene) // 8)
    write_video(film, studio, pause([])[:1] * 16)
    assert said(film) == [("fault", "it is too dark")]


def test_a_running_table_is_asked_and_not_disturbed(rig):
    rig.start(journal={"warn_megabytes": 1})
    *cards, verdict = shoe_messages(NATURAL)
    rig.send(*cards)
    rig.listener.wait_events("card", 4)
    assert not troubles(rig)
    rig.send(verdict)
    assert rig.listener.wait_events("result")[0]["winner"] == "player"
    assert rig.listener.texts("status") == ["online"]
    assert not rig.listener.events("irregularity")
    assert "WARNING" not in rig.log

    rig.line.write(b"\xf8" * 100)
    wait_for(lambda: "undecodable" in troubles(rig).get("scanner", ""))
    rig.line.unplug()
    rig.broker.close()
    wait_for(lambda: "down" in (now := troubles(rig)).get("scanner", "") and "broker" in now)
    assert "table t1 answers" in troubles(rig, table={"id": "t2"})["table"]
    assert "does not answer" in troubles(rig, display={"port": free_port()})["table"]
