"""The publisher's policy, through the engine, with a broker that answers as it is told."""

import json
from contextlib import closing

import pytest

from controller.config import parse
from controller.daemon.engine import Engine
from controller.journal.lease import Pulse
from controller.journal.writer import Journal
from controller.mqtt.arrivals import Acknowledged, CalledOffline, Connected, Disconnected
from controller.mqtt.outbox import ALIVE_SECONDS
from controller.table.inputs import Bet, LinkChanged, Moment, Scanned, Tick
from tests.support.coups import NATURAL, TIE, shoe_messages

QUOTA, DENIED, NOBODY_LISTENS = 0x97, 0x87, 0x10
SLIP = Bet("a", "x", 1, 1, 1, {"banker": 100})


class Table:
    """It is its own session. `verdict` gives each message's reason code, or `None` to lose it."""

    def __init__(self, folder):
        table = {"id": "t1", "betting_seconds": 0, "result_seconds": 0}
        rules = parse({"table": table, "scanner": {"port": "none"}}, folder).rules()
        self.journal = Journal.open(folder / "table.db")
        self.journal.db.execute("PRAGMA synchronous = OFF")
        self.engine = Engine(self.journal, rules, None, "", "boot")
        self.ms = self.sent = self.most_unanswered = 0
        self.verdict = lambda topic, payload: 0
        self.taken, self.answers, self.abandoned = [], [], []
        self.engine.boot(self.now, Pulse(), None)
        self.put(LinkChanged(up=True))
        self.wait(2)

    @property
    def now(self):
        return Moment(1_700_000_000_000 + self.ms, self.ms)

    @property
    def health(self):
        return self.engine.health()["broker"].status

    def publish(self, topic, payload, *, retain=False):
        self.sent += 1
        if (code := self.verdict(topic, payload)) is not None:
            self.answers.append(Acknowledged(self.sent, code))
            self.most_unanswered = max(self.most_unanswered, len(self.answers))
            if code < 0x80:
                self.taken.append((topic, payload))
        return self.sent

    def abandon(self, why):
        self.abandoned.append(why)

    def put(self, *arrivals):
        while arrivals:
            self.engine.handle([(arrival, self.now) for arrival in arrivals])
            self.engine.show()
            arrivals, self.answers = self.answers, []

    def connect(self, window=20):
        self.put(Connected(self, None, window))

    def wait(self, seconds, step_ms=1000):
        for _ in range(1000 * seconds // step_ms):
            self.ms += step_ms
            self.put(Tick())

    def deal(self, cards=NATURAL):
        self.put(*map(Scanned, shoe_messages(cards)))

    def fail(self, word, code):
        self.verdict = lambda topic, payload: code if word in f"{topic} {payload}" else 0

    def mend(self):
        self.fail("", 0)

    def on(self, topic):
        return [payload for taken_on, payload in self.taken if taken_on == topic]

    def missing(self):
        numbers = {json.loads(payload)["seq"] for payload in self.on("event")}
        return set(range(1, self.engine.state.seq + 1)) - numbers

    def close(self):
        self.journal.close()


@pytest.fixture
def table(tmp_path):
    with closing(Table(tmp_path)) as table:
        yield table


@pytest.mark.parametrize("lost", ['"type":"result"', "state ", "reply "])
def test_a_lost_acknowledgement_ends_the_connection_and_loses_nothing(table, lost):
    table.connect()
    table.fail(lost, None)
    table.put(SLIP)
    table.deal()
    table.wait(7)
    assert (table.health, len(table.abandoned)) == ("unacknowledged", 1)
    table.mend()
    table.put(Disconnected("abandoned"))
    table.connect()
    table.wait(11)
    assert (table.health, table.missing()) == ("ok", set())
    assert json.loads(table.on("state")[-1])["coup"] == 2


def test_a_stall_of_our_own_is_not_blamed_on_the_broker(table):
    table.fail("state ", None)
    table.connect()
    table.wait(120, step_ms=60_000)
    assert table.abandoned == []


def test_a_full_quota_holds_later_events_back_until_it_passes(table):
    table.connect()
    table.fail('"type":"result"', QUOTA)
    table.deal()
    taken = table.on("event")
    table.deal(TIE)
    table.wait(3)
    assert (table.health, table.on("event")) == ("quota", taken)
    table.mend()
    table.wait(1)
    assert (table.health, table.missing(), table.abandoned) == ("ok", set(), [])


def test_a_denied_topic_stops_no_other_and_is_sent_once_it_is_allowed(table):
    table.connect()
    table.fail("ledger ", DENIED)
    table.put(SLIP)
    table.deal()
    table.wait(4)
    assert (table.health, table.missing(), table.on("ledger")) == ("denied", set(), [])
    table.mend()
    table.wait(4)
    assert table.health == "ok"
    assert {json.loads(line)["line"] for line in table.on("ledger")} == {1, 2}


def test_a_backlog_keeps_to_receive_maximum_and_to_its_order(table):
    table.fail("", NOBODY_LISTENS)
    table.deal()
    table.deal(TIE)
    table.connect(window=2)
    numbers = [json.loads(event)["seq"] for event in table.on("event")]
    assert numbers == list(range(1, table.engine.state.seq + 1))
    assert (table.most_unanswered, table.health) == (2, "ok")


def test_an_idle_table_keeps_its_promise_and_answers_a_stray_will(table):
    table.connect()
    assert [topic for topic, _ in table.taken if topic != "event"] == ["state", "status"]
    for _ in range(5):
        table.taken.clear()
        table.wait(ALIVE_SECONDS - 1)
        assert json.loads(*table.on("state"))["alive_seconds"] == ALIVE_SECONDS
    table.put(CalledOffline())
    assert table.on("status") == ["online"]


def test_nothing_leaves_that_rests_on_a_record_past_the_limit(table):
    table.connect()
    outbox = table.engine.outbox
    outbox.upto, before = table.journal.last_id, len(table.taken)
    table.put(SLIP)
    slip = table.journal.last_id
    table.deal()
    table.wait(10)
    assert (table.taken[before:], outbox.head) == ([], outbox.upto)
    outbox.upto = slip
    table.wait(1)
    assert sorted(topic for topic, _ in table.taken[before:]) == ["ledger", "terminal/a/reply"]
    outbox.upto = table.journal.last_id
    table.wait(1)
    assert not table.missing()
    assert json.loads(table.on("state")[-1])["coup"] == 2


def test_a_slip_that_comes_with_news_of_a_lost_tail_is_not_accepted(table):
    table.put(Connected(table, b'{"seq": 500, "shoe": 1}'), SLIP)
    table.put(SLIP)
    assert [json.loads(reply)["type"] for reply in table.on("terminal/a/reply")] == ["refused"] * 2
