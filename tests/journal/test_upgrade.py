"""Taking over a shoe that another version of the procedure began."""

import pytest

from controller.audit.saved_events import within
from controller.daemon.commits import Keeper
from controller.errors import TooNew
from controller.game.tableau import lay_out
from controller.journal.reader import open_reader
from controller.journal.recovery import recover
from controller.table import PROCEDURE
from controller.table.view import console_view, public_view
from tests.support import golden
from tests.support.coups import NATURAL, SIX_CARDS, shoe_messages
from tests.support.journals import Croupier
from tests.support.tampering import rechain, sql

FELT = lay_out(SIX_CARDS.split())


def finish(table):
    """As a dealer who keys in what the screen asks for, and confirms."""
    for _ in range(20):
        console = console_view(table.state)
        if table.events("result")[1:]:
            return
        if console["main_action"] in (None, "close-betting"):
            table.act("key-card", card=FELT[console["key_slot"]])
        else:
            table.act(console["main_action"])
    raise AssertionError(public_view(table.state)["prompt"])


@pytest.mark.parametrize(
    "name", [name for name in golden.tables("stopped-*") if "burn" not in name]
)
def test_an_upgrade_in_mid_coup_loses_no_card_and_no_slip(name, tmp_path, cli):
    golden.unpack(name, tmp_path)
    with open_reader(tmp_path / "table.db") as journal:
        published = len(list(journal.select("type = 'card' AND coup = 2")))
    with Croupier(tmp_path, keep_settings=True) as table:
        view = public_view(table.state)
        assert len(view["player"] + view["banker"]) == published
        assert (view["phase"] == "held") == bool(published)
    with Croupier(tmp_path, keep_settings=True) as table:
        finish(table)
        result = table.events("result")[1]
    assert (result["player"], result["banker"]) == (["AS", "3D", "6H"], ["2H", "3C", "4S"])
    assert result["round"] == view["round"]
    path = tmp_path / "table.db"
    paid = sql(
        path, "SELECT body ->> 'returned' FROM records WHERE type = 'settlement' AND coup = 2"
    )
    assert sorted(paid) == [('{"banker":1950,"tie":0}',), ('{"player":0}',)]
    assert sql(path, "SELECT count(*) FROM records WHERE type = 'checkpoint'") == [(1,)]
    assert cli("verify").status == 0


@pytest.mark.parametrize("name", golden.tables(release=golden.PROCEDURE_2))
def test_a_table_of_procedure_2_is_read_whole_and_dealt_on(name, tmp_path, cli):
    golden.unpack(name, tmp_path, golden.PROCEDURE_2)
    (said,), (found,) = golden.said(tmp_path, "verify.json"), cli("verify", "--json").objects
    assert within([said | {"rerun": 0}], [found])
    assert within(golden.said(tmp_path, "export.jsonl"), cli("export", "--json").objects)
    with open_reader(tmp_path / "table.db") as journal:
        before = recover(journal)
    with Croupier(tmp_path, keep_settings=True) as table:
        after = table.state
        assert (len(after.coup.cards), after.slips, after.phase) == (3, before.slips, "held")
        assert set(after.coup.doubts) > set(before.coup.doubts)
        table.act("void", supervisor=True)
        assert table.events("void")[-1]["round"] == before.coup.round
    assert cli("verify").status == 0


@pytest.mark.parametrize("name", golden.tables("stopped-*burn"))
def test_an_upgrade_in_mid_burn_keeps_the_count(name, tmp_path):
    golden.unpack(name, tmp_path)
    (left,) = sql(
        tmp_path / "table.db", "SELECT body ->> 'left' FROM records WHERE type = 'burnt'"
    )[-1]
    with Croupier(tmp_path, keep_settings=True) as table:
        assert public_view(table.state)["prompt"]["args"] == {"count": left}


@pytest.mark.parametrize("name", golden.tables("faulty-*"))
def test_an_upgrade_at_any_moment_keeps_the_numbers(name, tmp_path):
    golden.unpack(name, tmp_path)
    path = tmp_path / "table.db"
    for (cut,) in sql(path, "SELECT id FROM records WHERE kind = 'input' ORDER BY -id")[:-2:97]:
        sql(path, "DELETE FROM records WHERE id >= ?", cut)
        with open_reader(path) as journal:
            state = recover(journal)
            ended = list(
                journal.select("type IN ('result', 'void') AND shoe = ?", state.shoe.number)
            )
            assert state.seq == journal.last_numbered("event").number
        assert state.coup.number == len(ended) + 1


def test_the_first_release_is_told_of_an_upgrade_only_once_the_table_has_started(tmp_path, cli):
    golden.unpack("stopped-shoe-mid-coup", tmp_path)
    assert cli("verify").status == 0
    assert sql(tmp_path / "table.db", "PRAGMA user_version") == [(1,)]
    Croupier(tmp_path, keep_settings=True).close()
    assert sql(tmp_path / "table.db", "PRAGMA user_version") == [(2,)]


def later_release(tmp_path, procedure):
    with Croupier(tmp_path) as table:
        table.scan(*shoe_messages(NATURAL)[:2])
        table.boot()
    sql(table.path, "UPDATE records SET type = 'novelty' WHERE type = 'sight'")
    booted = "UPDATE records SET body = json_set(body, '$.procedure', ?) WHERE type = ?"
    for kind in ("Booted", "carried", "configured"):
        sql(table.path, booted, procedure, kind)
    rechain(table.path)
    return table.path


def test_going_back_from_a_later_procedure_passes_over_its_notes(tmp_path):
    later_release(tmp_path, 99)
    with Croupier(tmp_path) as table:
        table.scan(*shoe_messages(NATURAL)[2:])
        table.act("confirm")
        assert table.events("result")[0]["player"] == ["9S", "KH"]


def test_a_note_that_this_procedure_should_know_is_not_passed_over(tmp_path):
    with (
        open_reader(later_release(tmp_path, PROCEDURE)) as journal,
        pytest.raises(TooNew, match="novelty"),
    ):
        Keeper(journal)
