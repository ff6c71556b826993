"""Damage refuses the one request that meets it, and destroys nothing more."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from controller.daemon.refusals import TABLE_BYTES
from controller.journal.lease import InUse, Lease, Pulse, is_held, last_pulse, lease_path
from controller.journal.reader import Damaged, open_reader
from controller.journal.writer import Journal
from controller.table.inputs import Bet, Correct
from tests.support.coups import NATURAL, TIE
from tests.support.journals import Croupier
from tests.support.tampering import overwrite, sql

PAGE = 4096


def flip(path, text, at, bit=3):
    """Flips a bit of the first record that holds `text`, as a disk might."""
    data = path.read_bytes()
    offset = data.index(text) + at
    overwrite(path, offset, bytes([data[offset] ^ 1 << bit]))


def zero_the_page_of(path, text):
    overwrite(path, path.read_bytes().index(text) // PAGE * PAGE, bytes(PAGE))


@pytest.fixture
def two_shoes(tmp_path):
    with Croupier(tmp_path) as table:
        table.bet(id="first", banker=1000)
        table.deal("2D 9S 3C KH")
        table.deal_shoes(2, coups=4, slips=0)
    return table.path


@pytest.mark.parametrize("bit", [3, 7])
def test_a_settlement_with_a_flipped_bit_is_not_served(two_shoes, bit):
    flip(two_shoes, b'"banker":1950', 9, bit)
    with open_reader(two_shoes) as journal:
        with pytest.raises(Damaged):
            list(journal.settlements("term-1", 0, None))
        with pytest.raises(Damaged):
            journal.numbered("ledger", 0, 9)
        sent = [record.number for record in journal.outgoing(0, 999) if record.kind == "ledger"]
        assert (sent, bool(journal.damage)) == ([1], True)
        assert len(journal.numbered("event", 0, 9)) == 9


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: flip(path, b'"bets":{"banker":1000},"pays"', 17),
        lambda path: flip(path, b"ledgerslip", 7),
        lambda path: zero_the_page_of(path, b'"bets":{"banker":1000},"pays"'),
    ],
    ids=["stake", "type", "page"],
)
def test_a_damaged_slip_refuses_its_requests_and_the_cards_beside_them_are_taken(two_shoes, spoil):
    spoil(two_shoes)
    with Croupier(two_shoes.parent) as table:
        table.act("open-betting")
        before, now = table.state, (table.state.shoe.number, table.state.coup.number)
        done = table.take(
            Bet("term-2", "sound", *now, 1, {"tie": 100}),
            Correct(1, 1, "why", ("9S", "KH"), ("2D", "3C")),
            Bet("term-1", "first", 1, 1, 1, {"banker": 1000}),
        )
        assert [one.answer for one in done] == ["accepted", None, "damaged"]
        assert done[1].declined.detail.startswith("damaged journal")
        assert table.state.ledger == before.ledger + 1
        assert table.journal.damage
        assert not table.keeper.failure
        assert "result" in [entry.fact.type for one in table.deal(TIE) for entry in one.entries]


def test_export_gives_every_result_that_a_zeroed_page_spares(dealt, cli):
    def exported():
        ran = cli("export", "--json")
        seqs = {(row["shoe"], row["coup"]): row["seq"] for row in ran.objects}
        # A corrected coup outlives its first ending.
        return ran.status, {coup: seqs[coup] for coup in seqs.keys() - {(1, 1), (2, 2)}}

    _, whole = exported()
    sound = dealt.read_bytes()
    ids = dict(sql(dealt, "SELECT number, id FROM records WHERE kind = 'event'"))
    leaves = "FROM dbstat WHERE name = 'records' AND pagetype = 'leaf' ORDER BY path"
    pages, last = [], 0
    for number, cells in sql(dealt, f"SELECT pageno, ncell {leaves}"):
        pages.append((number, range(last + 1, (last := last + cells) + 1)))
    for number, lost in [*pages[::5], pages[-1]]:
        dealt.write_bytes(sound)
        overwrite(dealt, (number - 1) * PAGE, bytes(PAGE))
        spared = {coup: seq for coup, seq in whole.items() if ids[seq] not in lost}
        status, found = exported()
        assert (status, found) == (1, spared)


def test_export_leaves_out_a_result_that_is_not_as_written(dealt, cli):
    whole = cli("export", "--json").objects
    sql(dealt, "UPDATE records SET body = body || ' ' WHERE number = ? AND kind = 'event'",
        whole[-1]["seq"])  # fmt: skip
    ran = cli("export", "--json")
    assert (ran.status, ran.objects) == (1, whole[:-1])


def crashed_copy(folder, coups):
    """The files as a power cut leaves them, with every coup still in the -wal file."""
    with Croupier(folder / "live") as table:
        for _ in range(coups):
            table.deal(NATURAL)
        for end in ("", "-wal"):
            shutil.copy(f"{table.path}{end}", folder)
    return folder / "table.db", folder / "table.db-wal"


def results(path):
    with open_reader(path) as journal:
        events = map(json.loads, (one.body for one in journal.numbered("event", 0, -1)))
        return sum(event["type"] == "result" for event in events)


@pytest.mark.parametrize("place", ["header", "middle", "a whole frame"])
def test_a_damaged_wal_is_kept_and_its_results_are_salvaged(tmp_path, place):
    (tmp_path / "live").mkdir()
    path, wal = crashed_copy(tmp_path, 6)
    frames = range(32, wal.stat().st_size, 4120)
    pages = [wal.read_bytes()[at : at + 4] for at in frames]
    # No salvage can bring back the only copy of a page.
    frame = next(
        frames[n] for n in range(len(pages) // 2, len(pages)) if pages[n] in pages[n + 1 :]
    )
    offset, data = {"header": (17, b"\xa5\x5a"), "middle": (frame + 17, b"\xa5\x5a")}.get(
        place, (frame, bytes(4120))
    )
    overwrite(wal, offset, data)
    damaged = wal.read_bytes()
    with closing(Journal.open(path)) as journal:
        assert results(path) < 6
        assert journal.kept.wal.read_bytes() == damaged
        assert results(journal.kept.salvaged) == 6
        assert not wal.stat().st_size


def test_a_sound_wal_is_not_kept(tmp_path):
    (tmp_path / "live").mkdir()
    path, _ = crashed_copy(tmp_path, 3)
    with closing(Journal.open(path)) as journal:
        assert (journal.kept, results(path)) == (None, 3)


@pytest.mark.parametrize("ends", [[""], ["-wal"], ["-shm"], ["", "-wal", "-shm"]])
@pytest.mark.parametrize("replaced", [False, True])
def test_files_deleted_while_dealing_are_put_back(tmp_path, ends, replaced):
    with Croupier(tmp_path) as table:
        table.deal(NATURAL)
        for end in ends:
            Path(f"{table.path}{end}").unlink()
        if replaced and "" in ends:
            table.path.write_text("someone else's")
        assert table.deal(TIE) == []
        table.journal.put_back(lambda: None)
        table.keeper.retry(table.now)
        assert (table.journal.is_in_place(), results(table.path)) == (True, 2)
    kept = [path.read_text() for path in tmp_path.glob("table-replaced-*")]
    assert kept == ["someone else's"] * (replaced and "" in ends)


def test_deleting_the_lease_lets_nobody_in(tmp_path):
    path = tmp_path / "table.db"
    lease = Lease(path)
    lease.write(Pulse(seq=7))
    lease_path(path).unlink()
    with pytest.raises(InUse):
        Lease(path)
    assert (is_held(path), is_held(tmp_path / "other.db")) == (True, False)
    Lease(tmp_path / "other.db").release()
    lease.renew()
    assert last_pulse(path).seq == 7
    lease.release()
    assert not is_held(path)


@pytest.mark.parametrize("terminals", [1, 500])
def test_refusals_take_bounded_room_and_a_repeat_is_still_refused(tmp_path, terminals):
    with Croupier(tmp_path) as table:
        early = [Bet(f"t{at % terminals}", at, 1, 2, 1, {"tie": 100}) for at in range(2000)]
        before = table.journal.last_id
        assert {one.answer for one in table.take(*early, seconds=0)} == {"closed"}
        written = sum(len(record.body) + 64 for record in table.journal.records(before))
        assert 0 < written < TABLE_BYTES
        table.deal(NATURAL)
        assert {one.answer for one in table.take(*early, seconds=0)} == {"closed"}
        assert table.bet("t0", tie=100) == "accepted"


def test_a_withdrawn_slip_is_not_accepted_when_it_is_asked_again(tmp_path):
    with Croupier(tmp_path) as table:
        slip, sound = Bet("a", "x", 1, 1, 1, {"tie": 100}), table.journal.last_id
        assert table.take(slip)[0].answer == "accepted"
        table.lose_tail(sound)
        assert table.take(slip)[0].answer == "closed"
