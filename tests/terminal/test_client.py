from contextlib import closing

import pytest

from controller.errors import CannotRun
from controller.terminal import Accepted, Broker, Event, Linked, Settled, Status, Terminal
from tests.mqtt.test_outbox import Table
from tests.support.broker import Listener, Mosquitto
from tests.support.coups import BANKER_WINS, NATURAL
from tests.support.waiting import wait_for
from tests.terminal.running import Running


def test_it_rides_out_an_outage_and_picks_up_from_its_bookmark(rig):
    rig.start()
    broker = Broker(port=rig.broker.port)
    with closing(Running(broker, "a", ["t1"])) as first:
        assert isinstance(first.bet(1, {"banker": 1000}), Accepted)
        for topic in ("event", "state", "status", "terminal/a/reply"):
            rig.listener.send(topic, {"type": "settlement", "seq": -1})
        rig.listener.send("terminal/a/reply", b"\xff[")
        rig.broker.stop()
        first.wait(Linked, lambda linked: not linked.up)
        rig.deal(BANKER_WINS)
        answer = first.begin_bet(2, {"player": 100})
        rig.broker.start()
        assert isinstance(answer.result(30), Accepted)
        assert [settled.change for settled in first.wait(Settled)] == [1950]
        first.wait(Event, lambda event: event.coup == 2)
        assert Status("t1", online=True) in first.heard(Status)

    rig.deal(NATURAL)
    rig.listener.wait_events("betting-opened", 3)
    rig.act("correct", coup=1, why="a test", player=[], banker=[])
    with closing(Running(broker, "a", bookmarks=first.bookmarks)) as second:
        settled = second.wait(Settled, lambda settled: settled.settlement.revision == 1)
        assert [(it.settlement.coup, it.change) for it in settled] == [(2, 200), (1, -950)]
        numbers = [event.seq for event in first.heard(Event) + second.heard(Event)]
        assert numbers == list(range(3, rig.listener.wait_events("correction")[0]["seq"] + 1))


def test_a_catch_up_that_meets_damage_is_logged_and_asked_again(tmp_path, caplog):
    with (
        closing(Table(tmp_path)) as real,
        closing(Mosquitto(tmp_path).start()) as broker,
        closing(Listener(broker.port)) as table,
        closing(Running(Broker(port=broker.port), "a", ["t1"])),
    ):
        table.send("state", real.engine.view, retain=True)
        sync = wait_for(lambda: table.on("terminal/a/request"))[0]
        table.send("terminal/a/reply", {"id": sync["id"], "type": "refused", "reason": "damaged"})
        wait_for(lambda: "cannot read part of its journal" in caplog.text)
        asked = len(table.on("terminal/a/request"))
        assert wait_for(lambda: table.on("terminal/a/request")[asked:])[0] == sync


@pytest.mark.parametrize("name", ["", "a/b", "#", "+", "a\n", "x" * 129])
def test_a_name_must_be_one_topic_level(name):
    with pytest.raises(CannotRun, match="cannot be part of a topic"):
        Terminal(Broker(), name)
