"""The daemon as systemd, a monitor and a Pi's clock and disk meet it."""

import json
import re
import resource
import socket
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from controller.journal.reader import open_reader
from firmware_protocol.messages import ExtraDiscarded, ExtraDrawn, Started
from tests.support.coups import BANKER_WINS, NATURAL, SIX_CARDS, TIE, shoe_messages
from tests.support.rig import tableside
from tests.support.waiting import wait_for
from tests.support.web import fetch

DAY = 86_400

# The daemon, but its table's thread sticks in any commit while the file $STUCK exists.
STICKS = """
import os, time
from controller.cli import main
from controller.journal.writer import Journal
commit = Journal.commit
def slow(journal):
    while os.path.exists(os.environ["STUCK"]):
        os.write(2, b"stuck\\n")
        time.sleep(0.05)
    commit(journal)
Journal.commit = slow
main()
"""


def health(rig):
    status, body = fetch(f"{rig.url}/healthz")
    return status, json.loads(body)


def metrics(rig):
    families = text_string_to_metric_families(fetch(f"{rig.url}/metrics")[1].decode())
    return {
        (sample.name.removeprefix("tableside_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def bet(name, coup):
    return {"id": name, "type": "bet", "shoe": 1, "coup": coup, "seat": 1, "bets": {"player": 100}}


def stamp(event):
    return datetime.fromisoformat(event["time"]).timestamp()


def waiting_in(systemd):
    messages = []
    while True:
        try:
            messages += systemd.recv(999, socket.MSG_DONTWAIT).decode().split()
        except BlockingIOError:
            return messages


def test_the_watchdog_is_fed_only_while_the_tables_thread_works(rig, tmp_path):
    stuck, address = tmp_path / "stuck", str(tmp_path / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address)
        env = {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "15000000", "STUCK": str(stuck)}
        rig.start(command=[sys.executable, "-c", STICKS], env=env)
        assert waiting_in(systemd)[:2] == ["READY=1", "WATCHDOG=1"]
        assert health(rig)[0] == 200

        stuck.touch()
        rig.deal(NATURAL)
        wait_for(lambda: "stuck" in rig.log.splitlines())
        waiting_in(systemd)
        wait_for(lambda: health(rig)[1]["table"] == "stuck")
        assert health(rig)[0] == 503
        assert waiting_in(systemd) == []
        assert not rig.listener.events("result")

        stuck.unlink()
        wait_for(lambda: "WATCHDOG=1" in waiting_in(systemd))
        assert rig.listener.wait_events("result")[0]["winner"] == "player"
        wait_for(lambda: health(rig)[0] == 200)


def test_health_metrics_and_the_log_tell_what_happened(rig):
    rig.start(env={"JOURNAL_STREAM": "8:1"}, journal={"warn_megabytes": 10**12})
    sent = rig.wire(*shoe_messages(NATURAL))
    rig.line.write(b"\xff\xff" + sent)
    rig.send(ExtraDrawn(None), ExtraDiscarded("4H"))
    rig.send(*shoe_messages(TIE, withheld=True)[:2], Started())
    rig.listener.wait_events("void")
    seen = wait_for(lambda: (now := metrics(rig))["frames_total",] == 3 * 10 and now)
    assert seen["damaged_frames_total",] == 1
    assert (seen["coups_total", "result"], seen["coups_total", "void"]) == (1, 1)
    reasons = Counter(event["reason"] for event in rig.listener.events("irregularity"))
    assert reasons
    counted = Counter({key[1]: n for key, n in seen.items() if key[0] == "irregularities_total"})
    assert (+counted, "overdraw" in counted, "early-card" in counted) == (reasons, True, True)
    assert seen["result_latency_seconds_count",] == 1
    assert seen["device_ok", "scanner"] == seen["device_ok", "broker"] == 1
    status, body = health(rig)
    assert (status, body["health"]["disk"]["status"]) == (200, "low")

    rig.broker.close()
    rig.line.unplug()
    seen = wait_for(lambda: (now := metrics(rig))["outbox_age_seconds",] > 0.1 and now)
    assert seen["device_ok", "scanner"] == seen["device_ok", "broker"] == 0
    assert rig.stop() == 0
    lines = rig.log.splitlines()
    assert all(re.match(r"<[2-7]>\D", line) for line in lines), lines
    assert any(line.startswith("<6>") and "Player wins" in line for line in lines)
    assert any(line.startswith("<4>disk low") for line in lines)
    assert any(line.startswith("<4>scanner down") for line in lines)


def test_a_jumping_clock_disturbs_no_timer_order_or_number(rig, tmp_path):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        pytest.skip("libfaketime is not installed: sudo apt-get install libfaketime")
    offset = tmp_path / "offset"

    def jump(days):
        (tmp_path / "next").write_text(f"{days * DAY:+}\n")
        (tmp_path / "next").replace(offset)

    jump(0)
    env = {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "NO_FAKE_STAT": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    rig.start(env=env, table={"betting_seconds": 1, "result_seconds": 0.1})
    for coup, (days, cards) in enumerate([(400, NATURAL), (-400, SIX_CARDS)], 1):
        opened = rig.listener.wait_events("betting-opened", coup)[-1]
        jump(days)
        closed = rig.listener.wait_events("betting-closed", coup)[-1]
        assert 0.99 <= (stamp(closed) - stamp(opened)) % DAY < 10
        rig.deal(cards)
        result = rig.listener.wait_events("result", coup)[-1]
        assert round((stamp(result) - time.time()) / DAY) == days

    results = rig.listener.events("result")
    assert [(r["coup"], r["winner"]) for r in results] == [(1, "player"), (2, "banker")]
    events = rig.listener.events()
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert not rig.listener.events("irregularity")
    assert rig.listener.texts("status") == ["online"]


def test_on_a_full_disk_nothing_is_published_and_nothing_is_lost(rig):
    rig.start()
    rig.deal(NATURAL)
    rig.listener.wait_events("betting-opened", 2)
    assert rig.listener.ask(bet("before", 2))["type"] == "accepted"
    published = rig.listener.events()

    # The kernel now refuses any write past the first byte of a file.
    unlimited = resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
    assert rig.listener.ask(bet("during", 2))["reason"] == "closed"
    state = rig.listener.wait_state(lambda s: s["health"]["disk"]["status"] == "failing")
    assert state["phase"] != "betting"
    assert state["prompt"]["why"] == "why.disk"
    assert health(rig)[0] == 503
    rig.deal(BANKER_WINS)
    rig.deal(TIE)
    wait_for(lambda: metrics(rig)["frames_total",] == 3 * (5 + 6 + 5))
    assert rig.listener.events() == published
    assert rig.listener.state["player"] == []

    resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, unlimited)
    results = rig.listener.wait_events("result", 3)
    assert [result["winner"] for result in results] == ["player", "banker", "tie"]
    rig.listener.wait_state(lambda s: (s["coup"], s["phase"]) == (4, "betting"))
    assert rig.listener.ask(bet("after", 4))["type"] == "accepted"
    settled = [r for r in rig.listener.on("terminal/a/reply") if r["type"] == "settlement"]
    assert [(r["coup"], r["returned"]) for r in settled] == [(2, {"player": 0})]
    wait_for(lambda: health(rig)[0] == 200)
    with open_reader(rig.folder / "table.db") as journal:
        written = [json.loads(record.body) for record in journal.numbered("event", 0, 999)]
    assert rig.listener.events() == written


def test_a_damaged_journal_is_reported_and_kept(rig):
    rig.start()
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    rig.stop()
    path = rig.folder / "table.db"
    sound = path.read_bytes()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE records SET body = replace(body, '9S', '8S') WHERE type = 'result'")
    heard = len(rig.listener.events())
    for damaged in (path.read_bytes(), bytes(4096) + sound[4096:]):
        path.write_bytes(damaged)
        ran = tableside("run", "--config", rig.config, timeout=30)
        assert ran.returncode == 2
        assert f"{path} is damaged" in ran.stderr
        assert "Traceback" not in ran.stderr
        assert path.read_bytes() == damaged
    assert len(rig.listener.events()) == heard
