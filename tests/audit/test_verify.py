import json
import re
import tracemalloc

import pytest

from controller.audit.verification import verify_journal
from controller.journal.lease import lease_path
from tests.support.coups import NATURAL
from tests.support.journals import Croupier
from tests.support.tampering import overwrite, rechain, record_id, sql


def problem(cli, *arguments):
    ran = cli("verify", "--json", *arguments)
    (finding,) = ran.objects
    assert (ran.status, finding["ok"]) == (1, False)
    return finding["problem"]


def keep_events(path, kind="%"):
    rows = sql(path, "SELECT body FROM records WHERE kind = 'event' AND type LIKE ?", kind)
    path.with_name("kept.jsonl").write_text("".join(f"{body}\n" for (body,) in rows))
    return [json.loads(body) for (body,) in rows]


def test_a_sound_journal_passes_with_the_head_that_it_gave(dealt, cli):
    (finding,) = cli("verify", "--json").objects
    assert (finding["ok"], finding["shoes"], finding["coups"]) == (True, 4, 19)
    assert finding["records"] == sql(dealt, "SELECT count(*) FROM records")[0][0]
    again = cli("verify", "--head", finding["head"].upper())
    assert again.status == 0
    assert "is sound" in again.out


@pytest.mark.parametrize("rehashed", [False, True])
@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("result", "body = json_set(body, '$.player_total', 11)"),
        ("result", "body = json_set(body, '$.natural', 0)"),
        ("result", "body = json_set(body, '$.time', '2020-01-01T00:00:00.000Z')"),
        ("result", "body = json_set(body, '$.bonus', 1)"),
        ("result", "body = json_remove(body, '$.seq')"),
        ("result", "body = 'not JSON'"),
        ("result", "type = 'void'"),
        ("result", "kind = 'note'"),
        ("result", "number = 9999"),
        ("result", "coup = 77"),
        ("correction", "body = json_remove(body, '$.winner')"),
        ("settlement", "key = 'term-9'"),
        ("settlement", "body = json_set(body, '$.returned.tie', 5)"),
        ("Bet", "shoe = 3"),
        ("Bet", "key = 'term-1'"),
        ("Bet", "body = '[]'"),
        ("Correct", "body = json_set(body, '$.past.slips[0].seat', 9)"),
    ],
)
def test_an_altered_record_is_named(dealt, cli, kind, change, rehashed):
    altered = record_id(dealt, kind)
    sql(dealt, f"UPDATE records SET {change} WHERE id = ?", altered)
    if rehashed:
        rechain(dealt, heads=True)
    assert re.search(rf"^record {altered} \(|the input in record {altered} gives", problem(cli))


def test_an_altered_input_is_named_by_what_no_longer_follows(dealt, cli):
    bet = record_id(dealt, "Bet")
    sql(dealt, "UPDATE records SET body = json_set(body, '$.seat', 2) WHERE id = ?", bet)
    rechain(dealt, heads=True)
    assert problem(cli).startswith(f"record {bet + 1} (slip, shoe 1, coup 1) is altered")
    assert problem(cli).endswith("the terminal's request gives another seat")


@pytest.mark.parametrize("rehashed", [False, True])
def test_a_missing_record_is_named(dealt, cli, rehashed):
    missing = record_id(dealt, "settlement", 1)
    sql(dealt, "DELETE FROM records WHERE id = ?", missing)
    if rehashed:
        rechain(dealt, heads=True)
    found = problem(cli)
    assert found.startswith(f"record {missing} ")
    assert "missing" in found


@pytest.mark.parametrize("rehashed", [False, True])
def test_a_reordered_record_is_named(dealt, cli, rehashed):
    first = record_id(dealt, "result")
    for old, new in ((first, -1), (first + 1, first), (-1, first + 1)):
        sql(dealt, "UPDATE records SET id = ? WHERE id = ?", new, old)
    if rehashed:
        rechain(dealt, heads=True)
    found = problem(cli)
    assert found.startswith(f"record {first} ")
    assert "reordered" in found


def test_a_difference_that_breaks_no_rule_diverges_and_the_rest_is_still_checked(dealt, cli):
    reworded = record_id(dealt, "irregularity")
    sql(dealt, "UPDATE records SET body = json_set(body, '$.detail', '') WHERE id = ?", reworded)
    rechain(dealt, heads=True)
    (finding,) = cli("verify", "--json").objects
    assert f"record {reworded} (irregularity, " in finding["problem"]
    assert ") diverges: " in finding["problem"]
    assert [finding[count] for count in ("audited", "rerun", "diverged")] == [4, 3, 1]


def test_a_swapped_picture_is_told_from_one_that_has_aged_out(tmp_path, cli):
    with Croupier(tmp_path, camera={"source": "0"}) as table:
        first, second, third, fourth = (table.deal_on_camera(NATURAL) for _ in range(4))

    def pictures():
        (finding,) = cli("verify", "--json").objects
        return finding["ok"], {name: n for name, n in finding["pictures"].items() if n}

    assert pictures() == (True, {"sound": 4})
    first.unlink()
    assert pictures() == (True, {"sound": 3, "aged_out": 1})
    third.unlink()
    assert pictures() == (True, {"sound": 2, "aged_out": 1, "missing": 1})
    assert f"{third.name} is missing" in cli("verify").out
    second.write_bytes(fourth.read_bytes())
    assert pictures() == (False, {"sound": 1, "aged_out": 1, "missing": 1, "altered": 1})
    assert f"coup 2): the picture {second.name} is altered or swapped" in problem(cli)
    assert cli("verify", "--no-pictures").status == 0


def test_a_consistent_rewrite_shows_against_heads_kept_elsewhere(dealt, cli):
    ended = keep_events(dealt, "shoe-ended")
    assert cli("verify", "--events", "kept.jsonl", "--head", ended[0]["chain"]).status == 0
    sql(dealt, "UPDATE records SET body = replace(body, 'supervisor-1', 'someone')")
    rechain(dealt)
    assert "gives another chain" in problem(cli)

    rechain(dealt, heads=True)
    assert cli("verify").status == 0
    assert ended[0]["chain"] in problem(cli, "--head", ended[0]["chain"])
    assert "kept.jsonl, line 1 in chain" in problem(cli, "--events", "kept.jsonl")


def test_a_cut_off_tail_shows_by_each_witness(dealt, cli):
    keep_events(dealt)
    head, cut = cli("verify", "--json").objects[0]["head"], record_id(dealt, "Bet", -1)
    sql(dealt, "DELETE FROM records WHERE id >= ?", cut)
    assert problem(cli).startswith(f"record {cut} and all after it are missing: the journal ends")
    lease_path(dealt).unlink()
    assert "the broker was sent later ones" in problem(cli)
    sql(dealt, "DELETE FROM marks")
    assert cli("verify").status == 0
    assert "newest records are lost" in problem(cli, "--head", head)
    assert "is missing from the journal" in problem(cli, "--events", "kept.jsonl")


def test_kept_events_are_read_as_a_subscriber_saves_them(dealt, cli):
    first, second, *_ = keep_events(dealt, "result")
    other = json.dumps(first | {"winner": "nobody"})
    lines = [
        "\ufefftableside/t1/status online",
        f"tableside/t1/event {json.dumps(first)}",
        f"tableside/t2/event {other}",
        "",
        json.dumps({"table": "t1", **second, "time": second["time"].replace("Z", "+00:00")}),
        json.dumps(json.loads(other) | {"table": "t2"}),
    ]
    dealt.with_name("kept.jsonl").write_text("\r\n".join(lines))
    assert cli("verify", "--json", "--events", "kept.jsonl").objects[0]["kept_events"] == 2
    dealt.with_name("kept.jsonl").write_text("\n{broken\n")
    ran = cli("verify", "--events", "kept.jsonl")
    assert ran.status == 2
    assert "kept.jsonl, line 2" in ran.err


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM withdrawn",
        "UPDATE withdrawn SET first = 3",
        "INSERT INTO withdrawn VALUES (1, 9)",
    ],
)
def test_the_withdrawn_table_must_follow_from_the_inputs(tmp_path, cli, change):
    with Croupier(tmp_path) as table:
        sound = table.journal.last_id
        table.deal(NATURAL)
        table.lose_tail(sound)
    ran = cli("verify")
    assert ran.status == 0
    assert "has lost its newest records" in ran.out
    sql(table.path, change)
    assert "`withdrawn` table is altered" in problem(cli)


def test_a_file_that_is_readable_only_in_part_fails(dealt, cli):
    offset = dealt.read_bytes().index(b"the video shows")
    overwrite(dealt, offset - offset % 4096, bytes(4096))
    assert "damaged" in (found := problem(cli))
    assert "cannot be read" in found
    dealt.write_bytes(dealt.read_bytes()[:offset])
    assert "damaged" in problem(cli)


def test_a_damaged_index_fails(dealt, cli):
    ((page,),) = sql(dealt, "SELECT rootpage FROM sqlite_schema WHERE name = 'ledger'")
    overwrite(dealt, page * 4096 - 2, b"\x7f\x7f")
    assert "the records are sound, but the file is damaged" in problem(cli)


def test_what_is_no_journal_cannot_be_verified(dealt, cli):
    assert cli("verify", "--head", "abc").status == 2
    dealt.write_text("shoe,coup\n" * 100)
    assert cli("verify").status == 2
    dealt.unlink()
    assert "there is no journal" in cli("verify").err


def test_memory_does_not_grow_with_the_journal(tmp_path):
    peaks = []
    for shoes in (2, 16):
        with Croupier(tmp_path) as table:
            table.deal_shoes(shoes, coups=3)
        tracemalloc.start()
        assert verify_journal(table.path, "t1").problem is None
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000
