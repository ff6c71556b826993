"""What a table in a studio says, and when. Time and the database are the test's own."""

import json
from contextlib import closing

import pytest

from controller.daemon.engine import Engine
from controller.daemon.fence import DISK_PATIENCE_MS, Fence
from controller.journal.lease import Pulse
from controller.journal.writer import Journal
from controller.mqtt.arrivals import Acknowledged, Connected
from controller.studio.holder import Holder
from controller.studio.messages import LEASE_MS, Away, Look
from controller.table.inputs import Action, Bet, Moment, Tick
from controller.table.rules import HouseRules
from tests.studio.model import ModelDatabase

RULES = HouseRules("none", burn="none", limits={"player": (1, 100)}, pays={"player": {"win": 1}})


class Table:
    def __init__(self, journal):
        self.ms, self.asked, self.said, self._acknowledged = 1, [], [], 0
        self.database = ModelDatabase(lambda: self.ms)
        self.fence = Fence(Holder(journal, "a", 0), self.asked.append, lambda: self.ms)
        self.engine = Engine(journal, RULES, None, "", "boot", fence=self.fence)
        self.engine.boot(Moment(0, self.ms), Pulse(), None)
        self.settle()
        self.take(Connected(self, None))
        self.take(Action("open-betting"))
        self.settle()

    def publish(self, topic, payload, *, retain=False):
        self.said.append((topic, payload))
        return len(self.said)

    def take(self, arrival, after_ms=0):
        self.ms += after_ms
        self.engine.handle([(arrival, Moment(0, self.ms))])
        self.engine.show()

    def settle(self):
        while self.asked or self._acknowledged < len(self.said):
            if self.asked:
                self.take(self.database.ask("a", self.asked.pop()))
            else:
                self._acknowledged += 1
                self.take(Acknowledged(self._acknowledged))

    def bet(self):
        self.said.clear()
        self._acknowledged = 0
        self.take(Bet("term", 1, 1, 1, 1, {"player": 10}))

    def replies(self):
        return [json.loads(text)["type"] for topic, text in self.said if topic.endswith("/reply")]


@pytest.fixture
def table(tmp_path):
    with closing(Journal.open(tmp_path / "table.db")) as journal:
        yield Table(journal)


def test_a_slip_is_accepted_only_once_the_database_has_it(table):
    table.bet()
    assert table.said == []
    table.settle()
    assert table.replies() == ["accepted"]


def test_an_answer_that_comes_after_the_lease_has_ended_releases_nothing(table):
    table.bet()
    table.take(table.database.ask("a", table.asked.pop()), after_ms=LEASE_MS)
    assert table.said == []
    table.settle()
    assert table.replies() == ["accepted"]


def test_terminals_hear_of_an_outage_and_of_nothing_that_the_database_lacks(table):
    seq = table.engine.view["seq"]
    table.bet()
    table.asked.clear()
    table.take(Away("it is down"))
    ((topic, text),) = table.said
    state = json.loads(text)
    assert (topic, state["seq"], state["ledger"], state["phase"]) == ("state", seq, 0, "idle")
    assert state["health"]["studio"] == {"status": "down", "detail": "it is down"}


@pytest.mark.parametrize("spare", [True, False])
def test_a_holder_whose_disk_fails_gives_way_only_to_a_spare(table, spare):
    table.engine.keeper.failure = "the disk is full"
    for _ in range(DISK_PATIENCE_MS // 1000 + 1):
        if spare:
            table.database.ask("b", Look(0))
        table.take(Tick(), after_ms=1000)
        table.settle()
    assert table.fence.may_speak() != spare
