import hashlib
from contextlib import closing
from pathlib import Path

import pytest

from controller.errors import CannotRun
from controller.journal.lease import InUse, Lease, Pulse, last_pulse, lease_path
from controller.journal.reader import open_reader
from controller.journal.records import Content
from controller.journal.writer import DiskFailure, Journal
from tests.support.coups import NATURAL
from tests.support.journals import Croupier
from tests.support.tampering import overwrite, sql

EVENT = Content("event", "void", 3, 7, 41, None, '{"v":1}')


def test_the_hash_is_as_documented(tmp_path):
    with closing(Journal.open(tmp_path / "table.db")) as journal, journal.transaction():
        journal.append([EVENT])
        text = b'1\nevent\nvoid\n3\n7\n41\n\n{"v":1}'
        assert journal.head() == (1, hashlib.sha256(bytes(32) + text).digest())


def test_a_full_disk_writes_nothing_and_keeps_the_chain(tmp_path):
    with closing(Journal.open(tmp_path / "table.db")) as journal:
        head = journal.head()
        journal.db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(DiskFailure, match="full"), journal.transaction():
            journal.append([EVENT, EVENT._replace(number=42, body="x" * 100_000)])
        assert journal.head() == (journal.last_id, journal.last_hash) == head


def test_a_reader_keeps_its_snapshot_and_never_blocks_the_table(tmp_path):
    with Croupier(tmp_path) as table, open_reader(table.path) as reader:
        head = reader.head()
        table.deal(NATURAL)
        assert (len(table.events("result")), reader.head()) == (1, head)


def foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE recipes (name)")


def emptied(path):
    path.write_bytes(b"")
    Path(f"{path}-wal").write_bytes(b"the only copy of recent records" * 200)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (foreign, "not a tableside journal"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "upgrade tableside"),
        (lambda path: path.write_text("shoe,coup\n" * 99), "damaged or unreadable"),
        (lambda path: overwrite(path, 100, bytes(500)), "damaged or unreadable"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged or unreadable"),
        (emptied, "its -wal file is not"),
    ],
)
def test_an_unusable_file_is_refused_and_left_as_it_is(tmp_path, spoil, message):
    with Croupier(tmp_path) as table:
        table.deal(NATURAL)
    spoil(table.path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(CannotRun, match=message):
        Journal.open(table.path)
    with pytest.raises(CannotRun, match=message), open_reader(table.path) as reader:
        reader.head()
    assert {path: path.read_bytes() for path in before} == before


def test_a_lease_admits_one_writer_and_remembers_its_pulse(tmp_path):
    path, big = tmp_path / "table.db", 2**53
    pulse = Pulse(seq=big, ledger=big, shoe=big, boot="b" * 36, sighted_ms=big)
    lease = Lease(path)
    lease.write(pulse)
    with pytest.raises(InUse):
        Lease(path)
    assert last_pulse(path) == pulse
    lease.release()
    lease_path(path).write_bytes(b"\xff torn")
    lease = Lease(path)
    assert lease.read() == Pulse()
    lease.release()
