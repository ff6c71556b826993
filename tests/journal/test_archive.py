import json
import lzma
from pathlib import Path

import pytest

from controller.journal import archiving
from controller.journal.reader import open_reader
from controller.journal.recovery import recover
from controller.journal.writer import Journal
from tests.support.coups import NATURAL
from tests.support.journals import Croupier
from tests.support.tampering import record_id, sql
from tests.support.waiting import wait_for


def live_shoes(path):
    return [shoe for (shoe,) in sql(path, "SELECT shoe FROM records WHERE type = 'carried'")]


def answers(cli):
    return [
        cli("verify", "--json"),
        cli("export"),
        cli("history", "--json", "--since", "2026-03-01T18:05", "--until", "2026-03-01T18:12"),
        *(cli("history", "--json", "--shoe", shoe, "--coup", shoe) for shoe in (1, 2)),
    ]


def test_archiving_changes_no_answer_and_the_table_deals_on(dealt, cli):
    before, size = answers(cli), dealt.stat().st_size
    with open_reader(dealt) as journal:
        state = recover(journal)
    assert [shoe["shoe"] for shoe in cli("archive", "--json", "--keep", 2).objects] == [1, 2]
    assert (live_shoes(dealt), answers(cli)) == ([3, 4], before)
    assert dealt.stat().st_size < size * 0.6
    with open_reader(dealt) as journal:
        assert recover(journal) == state

    with Croupier(dealt.parent) as table:
        assert table.correct(2, 3).declined.reason == "invalid"
        assert table.correct(2, 2, NATURAL).declined.reason == "invalid"
        table.deal_shoes(2, coups=1)
        table.acknowledge()
    cli("archive", "--keep", 2)  # and with them, the corrections of shoes 1 and 2
    assert (live_shoes(dealt), answers(cli)[2:4]) == ([5, 6], before[2:4])
    assert cli("export").out.startswith(before[1].out)
    assert cli("verify").status == 0


def test_what_the_broker_lacks_or_is_in_play_stays(dealt, cli):
    sql(dealt, "REPLACE INTO marks VALUES ('sent', ?)", record_id(dealt, "carried", 1) + 20)
    assert "until the broker has acknowledged them: 1" in cli("archive", "--keep", 2).err
    assert live_shoes(dealt) == [2, 3, 4]
    with Croupier(dealt.parent) as table:
        table.lose_tail()
        table.lose_tail()
        table.acknowledge()
    cli("archive", "--keep", 2)
    assert live_shoes(dealt) == [3, 4, 5, 6]


def test_a_running_table_stays_the_only_writer(dealt, cli):
    with Croupier(dealt.parent):
        assert "the table is running" in cli("archive", "--keep", 2).err
        assert (live_shoes(dealt), len(list(Path("archive").iterdir()))) == (
            [1, 2, 3, 4],
            2,
        )
    min(Path("archive").iterdir()).write_bytes(b"since damaged")
    cli("archive", "--keep", 2)
    assert (live_shoes(dealt), cli("verify").status) == ([3, 4], 0)


@pytest.mark.parametrize(("owner", "step"), [(archiving, "pack"), (Journal, "shed")])
def test_stopping_half_way_loses_nothing(dealt, cli, monkeypatch, owner, step):
    before, real, calls = answers(cli), getattr(owner, step), []

    def dies_the_second_time(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(owner, step, dies_the_second_time)
    assert cli("archive", "--keep", 2).status != 0
    assert answers(cli) == before
    assert cli("archive", "--keep", 2).status == 0
    assert (live_shoes(dealt), answers(cli)) == ([3, 4], before)


def test_an_altered_shoe_is_not_archived(dealt, cli):
    sql(dealt, "UPDATE records SET coup = 5 WHERE id = ?", record_id(dealt, "result"))
    assert (cli("archive", "--keep", 2).status, live_shoes(dealt)) == (1, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda lines: [*lines[:9], lines[9].replace("Scanned", "Bet"), *lines[10:]],
            "record 9 is",
        ),
        (lambda lines: lines[:9] + lines[10:], "record 9 is altered, missing or reordered"),
        (lambda lines: lines[:9], "records 9 to"),
        (lambda lines: [*lines[:9], "{"], "record 9 cannot be read"),
    ],
)
def test_an_altered_archive_is_named(dealt, cli, change, message):
    cli("archive", "--keep", 2)
    path = min(Path("archive").iterdir())
    lines = lzma.decompress(path.read_bytes()).decode().splitlines()
    path.write_bytes(lzma.compress("\n".join(change(lines)).encode(), preset=0))
    verified, exported = cli("verify"), cli("export")
    assert (verified.status, exported.status) == (1, 1)
    assert message in verified.out


def test_a_newer_archive_asks_for_an_upgrade(dealt, cli):
    cli("archive", "--keep", 2)
    header = b'{"format": "tableside-archive", "version": 2}\n'
    min(Path("archive").iterdir()).write_bytes(lzma.compress(header, preset=0))
    assert "upgrade tableside" in cli("verify").err


def test_archives_taken_elsewhere_are_missed_unless_left_out(tmp_path, cli):
    with Croupier(tmp_path, table={"burn": "none", "betting_seconds": 5}) as table:
        for _ in range(3):
            table.bet(tie=100)
            table.deal(NATURAL)
            table.act("new-shoe")  # betting opens in the same step, on a timer
        table.acknowledge()
    cli("archive", "--keep", 2)
    Path("archive").rename("elsewhere")
    assert "are missing: there is no file" in cli("verify").out
    assert cli("verify", "--no-archives").status == 0
    assert (cli("history").status, cli("history", "--shoe", 3).status) == (1, 0)


def test_the_daemon_starts_and_catches_a_terminal_up_from_what_remains(rig, dealt, cli):
    cli("archive", "--keep", 2)
    ((oldest, last),) = sql(
        dealt, "SELECT min(number), max(number) FROM records WHERE kind = 'event'"
    )
    rig.start()
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    request = json.dumps({"id": "s", "type": "sync", "after": 0})
    rig.listener.client.publish("tableside/t1/terminal/term-1/request", request, 1)
    (reply,) = wait_for(lambda: rig.listener.on("terminal/term-1/reply"), "the reply")
    numbers = [event["seq"] for event in reply["events"]]
    assert numbers == list(range(oldest, oldest + len(numbers)))
    assert reply["settlements"][0]["shoe"] == 3
    assert rig.listener.events()[0]["seq"] == last + 1
    assert cli("verify").status == 0
