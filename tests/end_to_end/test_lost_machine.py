"""A table with no studio loses its machine, or its journal."""

import json
import shutil
from contextlib import closing
from urllib.error import HTTPError

import pytest

from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.rig import Rig, tableside
from tests.support.waiting import wait_for


def bet(rig, seat, stake, coup=1):
    request = {"type": "bet", "id": f"{coup}-{seat}-{stake}", "shoe": 1, "coup": coup, "seat": seat}
    answer = rig.listener.ask(request | {"bets": {"player": stake} if stake else {}})
    assert answer["type"] == "accepted"


def assert_no_number_means_two_things(*rigs):
    said = {}
    for rig in rigs:
        named = [(("seq", event["seq"]), event) for event in rig.listener.events()]
        named += [(("line", line["line"]), line) for line in rig.listener.on("ledger")]
        named += [((end["shoe"], end["coup"]), end) for end in rig.listener.events("result")]
        for number, message in named:
            assert said.setdefault(number, message) == message


@pytest.fixture
def new(tmp_path):
    """Another machine, with a broker of its own."""
    (tmp_path / "new").mkdir()
    with closing(Rig(tmp_path / "new")) as rig:
        rig.configure()
        yield rig


def test_a_new_machine_reuses_no_number_and_pays_only_what_the_wallet_confirms(rig, new, cli):
    rig.start()
    bet(rig, 1, 100)
    bet(rig, 2, 200)
    assert cli("backup", "usb/t1.db").status == 0
    bet(rig, 1, 0)
    bet(rig, 2, 500)
    bet(rig, 3, 300)
    wait_for(lambda: len(rig.listener.on("ledger")) >= 5, "the last line, which follows its answer")
    rig.kill()

    def slips(*arguments):
        return tableside("slips", "--config", new.config, *arguments)

    assert tableside("restore", "--config", new.config, "usb/t1.db").returncode == 0
    new.start()
    natural = {"player": ["9S", "KH"], "banker": ["2D", "3C"]}
    with pytest.raises(HTTPError) as refusal:
        new.act("correct", shoe=1, coup=1, why="lost", **natural)
    with refusal.value as answer:
        assert "tableside slips" in json.load(answer)["detail"]
    assert "2 unsettled, by the journal, which may be out of date" in slips().stdout

    ledger, lines = rig.folder / "ledger.jsonl", rig.listener.texts("ledger")
    ledger.write_text("\n".join(lines[:3] + lines[4:]))
    assert "lacks line 4" in slips("--ledger", ledger).stderr
    ledger.write_text("\r\n".join(lines[::-1] + lines), encoding="utf-8-sig")
    listed = map(json.loads, slips("--ledger", ledger, "--json").stdout.splitlines())
    assert [(slip["seat"], slip["bets"]["player"]) for slip in listed] == [(2, 500), (3, 300)]
    settled = slips("--shoe", 1, "--coup", 1, "--player", "9S KH", "--banker", "2D 3C")
    assert "no slip is waiting" in settled.stderr

    new.deal(TIE)
    new.listener.wait_events("result")
    settlements = [line for line in new.listener.on("ledger") if line["type"] == "settlement"]
    paid = [(line["seat"], line["returned"]["player"], line["round"]) for line in settlements]
    first_round = json.loads(lines[0])["round"]
    assert paid == [(2, 1000, first_round), (3, 600, first_round)]
    assert_no_number_means_two_things(rig, new)
    assert tableside("verify", "--config", new.config).returncode == 0


def test_a_backup_that_is_copied_into_place_by_hand_reuses_no_number(rig, new, cli):
    rig.start()
    assert cli("backup", "usb/t1.db").status == 0
    bet(rig, 1, 100)
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    shutil.copy("usb/t1.db", new.folder / "table.db")
    new.start().deal(BANKER_WINS)
    (result,) = new.listener.wait_events("result")
    assert result["shoe"] > 1
    assert new.listener.state["ledger"] > rig.listener.on("ledger")[-1]["line"]
    assert_no_number_means_two_things(rig, new)


def test_a_journal_that_is_moved_aside_reuses_no_number(rig, new):
    rig.start().deal(NATURAL)
    rig.listener.wait_events("result")
    rig.stop()
    shutil.copy(rig.folder / "table.db-lease", new.folder)
    new.start().deal(TIE)
    assert new.listener.wait_events("result")[0]["shoe"] == 2
    assert new.listener.events("irregularity")[0]["reason"] == "journal-tail-lost"
    assert_no_number_means_two_things(rig, new)


def test_another_tables_backup_or_journal_is_refused(dealt, cli, new):
    assert cli("backup", "usb/t1.db").status == 0
    new.configure(table={"id": "t2"})
    restored = tableside("restore", "--config", new.config, "usb/t1.db")
    assert not (new.folder / "table.db").exists()
    shutil.copy("usb/t1.db", new.folder / "table.db")
    for refused in (restored, tableside("run", "--config", new.config, timeout=30)):
        assert refused.returncode == 2
        assert "belongs to table t1, and these settings are for table t2" in refused.stderr
