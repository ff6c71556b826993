import shutil
import threading
from pathlib import Path

import pytest

from controller.audit.verification import verify_journal
from controller.journal.backups import back_up
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.journals import Croupier
from tests.support.tampering import record_id, sql


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_copies_taken_while_dealing_are_each_whole(tmp_path):
    made = []
    with Croupier(tmp_path) as table:
        copier = threading.Thread(
            target=lambda: made.extend(back_up(table.path, "t1", None, None) for _ in range(3))
        )
        table.deal(NATURAL)
        copier.start()
        while copier.is_alive():
            table.deal_shoes(1, coups=1)
            copier.join(0.02)
        assert table.keeper.failure is None
    assert names(tmp_path / "backups") == [backup.file.name for backup in made]
    findings = [verify_journal(backup.file, "t1") for backup in made]
    assert [(found.problem, found.coups > 0) for found in findings] == [(None, True)] * 3


def test_pruning_keeps_the_newest_and_touches_nothing_else(dealt, cli):
    Path("backups").mkdir()
    strangers = ["notes.db", "t2-000001-20260101T000000Z.db"]
    for name in [*strangers, "t1-000007-20991231T000000Z.db"]:
        Path("backups", name).touch()
    made = [Path(cli("backup", "--keep", 2).out.strip()).name for _ in range(3)]
    assert [name[:9] for name in made] == ["t1-000008", "t1-000009", "t1-000010"]
    assert names("backups") == sorted([*strangers, *made[1:]])


def test_an_unsound_journal_never_pushes_out_a_sound_backup(dealt, cli):
    good = Path(cli("backup").out.strip()).name
    altered = record_id(dealt, "result")
    sql(dealt, "UPDATE records SET coup = 5 WHERE id = ?", altered)
    ran = cli("backup", "--keep", 1)
    assert ran.status == 1
    assert f"record {altered}" in ran.err
    assert names("backups") == [good, "t1-unsound.db"]
    assert "is not sound" in cli("restore", "backups/t1-unsound.db").err


def test_a_named_file_replaces_only_a_backup(dealt, cli):
    assert [cli("backup", "usb/copy.db").status for _ in range(2)] == [0, 0]
    assert names("usb") == ["copy.db"]
    shutil.copy(dealt, "another-table.db")
    for name in ("table.db", "table.db-wal", "table.toml", "another-table.db"):
        assert cli("backup", name).status == 2
    assert cli("verify").status == 0


def test_a_backup_leaves_room_for_the_table(dealt, cli, monkeypatch):
    usage = shutil.disk_usage(dealt.parent)._replace(free=50 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    ran = cli("backup")
    assert (ran.status, names("backups")) == (2, [])
    assert "has 50 MB free" in ran.err


def test_a_new_machine_gets_the_archives_back_too(dealt, cli):
    before = cli("export").out
    cli("archive", "--keep", 2)
    assert cli("backup", "usb").status == 0
    shutil.rmtree("archive")
    for path in Path().glob("table.db*"):
        path.unlink()
    assert cli("restore", "usb").status == 0
    assert (cli("verify").status, cli("export").out) == (0, before)


def test_a_damaged_archive_fails_the_backup(dealt, cli):
    cli("archive", "--keep", 2)
    damaged = min(Path("archive").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-50])
    ran = cli("backup")
    assert ran.status == 1
    assert f"{damaged.name} is damaged" in ran.err


@pytest.mark.parametrize("source", [(), ("table.toml",), ("table.db",)])
def test_a_restore_that_cannot_be_done_changes_nothing(dealt, cli, source):
    before = dealt.read_bytes()
    assert cli("restore", *source).status == 2
    assert dealt.read_bytes() == before
    assert not [name for name in names(".") if "replaced" in name or "draft" in name]


def test_a_damaged_journal_is_kept_as_it_was(dealt, cli):
    cli("backup")
    dealt.write_bytes(b"ruined" * 1000)
    assert cli("restore").status == 0
    (kept,) = Path().glob("table-replaced-*.db")
    assert (kept.read_bytes(), cli("verify").status) == (b"ruined" * 1000, 0)


def test_a_restored_table_deals_on_and_uses_no_number_twice(rig, cli):
    rig.start()
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    assert cli("backup").status == 0
    rig.deal(BANKER_WINS)
    rig.listener.wait_events("result", 2)
    assert "stop the table first" in cli("restore").err
    rig.kill()

    assert "none is used twice" in cli("restore").out
    assert "note: a backup was restored" in cli("verify").out
    (kept,) = rig.folder.glob("table-replaced-*.db")
    assert verify_journal(kept, "t1").coups == 2

    rig.start()
    rig.deal(TIE)
    rig.listener.wait_events("result", 3)
    results = rig.listener.events("result")  # which also checks that no seq means two things
    assert [(result["shoe"], result["coup"]) for result in results] == [(1, 1), (1, 2), (2, 1)]
    assert rig.listener.events("irregularity")[0]["reason"] == "journal-tail-lost"
    assert cli("verify").status == 0
    assert [coup["winner"] for coup in cli("history", "--json").objects] == ["player", "tie"]
