"""Real daemons in a studio. `make soak` does the same at a hundred random moments."""

import shutil
import signal
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from controller.cli.doctor.running import ask_table
from controller.config import load
from controller.journal.reader import open_reader
from controller.studio.connecting import url_for
from controller.studio.schema import add_role
from tests.mqtt.secured import certify
from tests.studio.pair import Pair
from tests.studio.soak import Game
from tests.support.coups import NATURAL, TIE, drawn_order
from tests.support.postgres import Postgres
from tests.support.rig import tableside


@pytest.fixture
def pair(tmp_path, postgres):
    with Pair(tmp_path, postgres.new_studio()) as pair:
        yield pair


@pytest.mark.long
def test_the_spare_takes_over_in_mid_coup_however_the_holder_goes(pair):
    game = Game(pair.start())
    for how in ("stop", "kill", "freeze", "cut"):
        game.play(partial(game.take_over, how))
    game.play()
    assert game.check() > 0


def test_nothing_is_published_or_accepted_while_the_database_is_away(pair):
    holder, listener = pair.start(spare=False).holder, pair.listener
    holder.to_database.clear()
    state = listener.wait_state(lambda state: state["health"]["studio"]["status"] == "down")
    assert state["phase"] == "idle"
    assert holder.state()["prompt"]["why"] == "why.studio"
    seen = len(listener.events())
    bet = {"type": "bet", "id": 1, "shoe": 1, "coup": 1, "seat": 1, "bets": {"player": 100}}
    listener.send("terminal/a/request", bet)
    pair.deal(NATURAL)
    pair.deal(TIE)
    holder.wait_state(lambda state: len(state["outcomes"]) == 2)
    holder.stop(signal.SIGKILL)
    holder.start().wait_state(lambda state: len(state["outcomes"]) == 2)
    assert (len(listener.events()), listener.state["outcomes"]) == (seen, [])
    assert listener.texts("terminal/a/reply") == []

    holder.to_database.set()
    assert list(map(drawn_order, listener.wait_events("result", 2))) == [NATURAL, TIE]
    assert listener.ask(bet)["reason"] == "closed"


def test_a_lone_table_joins_with_its_archives_and_a_spare_gets_them_all(dealt, cli, rig, postgres):
    owner = postgres.new_studio()
    password = add_role(owner, "joiner", "t1")
    url, before = url_for(owner, f"joiner:{password}"), cli("export").out
    assert cli("archive", "--keep", 2).status == 0
    rig.configure(studio={"database": url})
    assert "the studio has all" in tableside("studio", "join", "--config", rig.config).stdout
    assert "nobody holds the table" in cli("doctor").out

    rig.start(journal={"path": "spare/table.db"})
    rig.stop()
    assert cli("export").out == before
    assert cli("verify").status == 0
    with open_reader(Path("spare/table.db")) as journal:
        assert not any(password in record.body for record in journal.records())
    assert password not in rig.log


@pytest.mark.long
def test_a_spare_says_that_it_is_standing_by_and_is_missed(pair):
    state = pair.start().spare.state()
    assert state["standby"]["holder"]
    assert not pair.spare.act("pause", state)
    assert "this machine is its spare" in tableside("doctor", "--config", pair.spare.config).stdout
    pair.listener.wait_state(lambda state: state["health"]["spare"]["status"] == "ok")
    assert pair.spare.stop() == 0
    pair.listener.wait_state(lambda state: state["health"]["spare"]["status"] == "missing")
    assert pair.listener.texts("status") == ["online"]


def test_tls_is_checked_against_the_studios_authority(tmp_path, rig, cli):
    for name, authority in (("ca", None), ("other", None), ("broker", "ca")):
        certify(tmp_path, name, authority=authority)  # that last is for this machine's address
    with closing(Postgres(settings="ssl = on")) as server:
        for ending in ("crt", "key"):
            server.give(
                shutil.copy(tmp_path / f"broker.{ending}", server.data / f"server.{ending}")
            )
        url = f"{server.start().new_studio()}?sslmode=verify-full&sslrootcert="
        rig.configure(studio={"database": url + "other.crt"})
        assert "certificate verify failed" in cli("doctor").out
        rig.start(studio={"database": url + "ca.crt"})
        query = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE {}"
        assert set(server.sql(query.format("application_name = 'tableside'"))) == {(True,)}


@pytest.mark.long
def test_the_doctor_does_not_blame_the_broker_for_a_lost_database(pair):
    holder = pair.start(spare=False).holder
    holder.to_database.clear()
    holder.wait_state(lambda state: state["health"]["broker"]["status"] == "down")
    found = {finding.check: finding.mend for finding in ask_table(load(holder.config))}
    assert "fix the studio fault" in found["broker"]
    assert "PostgreSQL" in found["studio"]
