import json
import subprocess

import pytest

from controller.terminal.link import Heard
from controller.terminal.watcher import Watcher
from tests.support.coups import NATURAL
from tests.support.rig import TABLESIDE, tableside
from tests.support.waiting import free_port, wait_for

VOID = {"v": 1, "type": "void", "time": "2026-03-01T20:15:07.412Z", "shoe": 1, "coup": 7}
JUNK = [
    b"",
    b"\xff\xfe",
    b"[]",
    b"[" * 100_000,
    b'{"v": 1}',
    json.dumps(VOID | {"seq": "1", "reason": "x"}).encode(),
    json.dumps(VOID | {"seq": 1, "reason": float("nan")}).encode(),
]


def said(watcher, seq, **fields):
    payload = json.dumps(VOID | {"seq": seq, "reason": "misdeal"} | fields).encode()
    return [line.text for line in watcher.lines(Heard("t1", "event", payload, False))]


def test_repeats_are_dropped_and_gaps_named():
    watcher = Watcher()
    assert said(watcher, 5) == ["t1  20:15:07  shoe 1 coup 7: void (misdeal)"]
    assert said(watcher, 5) == []
    assert said(watcher, 8)[0] == "t1  missed events 6 to 7"
    assert len(said(watcher, 5, time="2026-03-02T00:00:00.000Z")) == 1


def test_an_event_with_strange_fields_is_still_named():
    watcher = Watcher()
    assert said(watcher, 1, type="result", player=3)[0].endswith("coup 7: result")
    assert said(watcher, 2, type="irregularity", detail="x", held=10**12)[0].endswith("misdeal: x")
    assert said(watcher, 3, type="new-kind")[0].endswith("coup 7: new kind")


@pytest.mark.parametrize("topic", ["event", "state", "status"])
def test_junk_is_mentioned_once(topic):
    watcher = Watcher()
    lines = [line for junk in JUNK for line in watcher.lines(Heard("t1", topic, junk, False))]
    assert lines == [(f"t1  ignoring junk on its {topic}", None)]


def test_it_follows_one_table_or_all(rig, tmp_path):
    rig.start()
    runs = {
        "one": ["--config", rig.config, "--json"],
        "all": ["--host", "127.0.0.1", "--port", str(rig.broker.port)],
    }
    processes = []
    for name, flags in runs.items():
        with (tmp_path / name).open("w") as out, (tmp_path / f"{name}.err").open("w") as err:
            processes.append(
                subprocess.Popen([*TABLESIDE, "watch", *flags], stdout=out, stderr=err)
            )
    try:
        for name in runs:
            wait_for(lambda name=name: "watching" in (tmp_path / f"{name}.err").read_text())
        other = VOID | {"seq": 1, "reason": "\x1b[2Jgone\n"}
        rig.listener.client.publish("tableside/t2/event", json.dumps(other), 1).wait_for_publish()
        rig.listener.client.publish("tableside/t1/event", b"\xff", 1).wait_for_publish()
        rig.deal(NATURAL)
        wait_for(lambda: '"result"' in (tmp_path / "one").read_text())
        wait_for(lambda: "Player 9S KH (9), Banker 2D 3C (5)" in (tmp_path / "all").read_text())
    finally:
        for process in processes:
            process.terminate()
    assert [process.wait(30) for process in processes] == [0, 0]

    events = [json.loads(line) for line in (tmp_path / "one").read_text().splitlines()]
    assert {event["table"] for event in events} == {"t1"}
    assert "t1  online" in (tmp_path / "all").read_text()
    assert "t2  20:15:07  shoe 1 coup 7: void (?[2Jgone?)" in (tmp_path / "all").read_text()


def test_it_says_why_it_cannot_run():
    port = free_port()
    done = tableside("watch", "--port", port)
    assert done.returncode == 2
    assert f"cannot reach the broker at 127.0.0.1:{port}" in done.stderr
