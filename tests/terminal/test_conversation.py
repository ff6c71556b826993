"""The client's logic against the real engine and journal, over a network that misbehaves."""

import json
import random
from collections import Counter
from contextlib import closing
from itertools import pairwise

import pytest

from controller.config import parse
from controller.daemon.engine import Engine
from controller.journal.lease import Pulse
from controller.journal.writer import Journal
from controller.mqtt.admission import Gate, Sync
from controller.mqtt.arrivals import Acknowledged, Connected, Reply
from controller.mqtt.messages import Accepted, Events, Refused, Settlement, State
from controller.mqtt.replies import catch_up
from controller.mqtt.requests import BetRequest, SyncRequest
from controller.table.facts import Result
from controller.table.inputs import Bet, Correct, LinkChanged, Moment, Scanned, TailLost
from controller.terminal.conversation import Conversation, newcomer
from controller.terminal.payments import SHOES_REMEMBERED, Payments
from controller.terminal.updates import Bookmark, Event, Settled, StartedOver, read_event
from tests.support.coups import BANKER_WINS, NATURAL, shoe_messages, shuffled_coups

REPLIES = {"accepted": Accepted, "refused": Refused, "settlement": Settlement, "events": Events}


class World:
    """`fate` gives the delay in steps of each copy of a message; no copies is a loss."""

    def __init__(self, folder):
        self.folder, self.steps, self.sent, self.journal = folder, 0, 0, None
        self.fate = lambda topic, text: [0]
        self.travelling, self.told, self.answers, self.ledger = [], [], {}, []
        self.new_table()
        self.join(newcomer(State.model_validate(self.engine.view)))

    def new_table(self):
        self.close()
        table = {"id": "t1", "betting_seconds": 0, "result_seconds": 0}
        rules = parse({"table": table, "scanner": {"port": "none"}}, self.folder).rules()
        self.journal = Journal.open(self.folder / f"{self.steps}.db")
        self.journal.db.execute("PRAGMA synchronous = OFF")
        self.engine = Engine(self.journal, rules, None, "", "boot")
        self.engine.boot(self.now, Pulse(), None)
        self.put(LinkChanged(up=True), Connected(self, None))

    def join(self, bookmark):
        def send(text):
            self.publish("request", text)

        self.conversation = Conversation("t1", bookmark, send, self.told.append)

    @property
    def now(self):
        return Moment(1_700_000_000_000 + 250 * self.steps, 250 * self.steps)

    def publish(self, topic, payload, *, retain=False):
        self.sent += 1
        if topic == "ledger":
            self.ledger.append(json.loads(payload))
        self.travelling += [(self.steps + d, topic, payload) for d in self.fate(topic, payload)]
        return self.sent

    def put(self, *arrivals):
        while arrivals:
            before = self.sent
            self.engine.handle([(arrival, self.now) for arrival in arrivals])
            self.engine.show()
            arrivals = [Acknowledged(number) for number in range(before + 1, self.sent + 1)]

    def deal(self, cards):
        self.put(*map(Scanned, shoe_messages(cards)))

    def bet(self, name, bets, seat=1):
        place = {key: self.engine.view[key] for key in ("shoe", "coup")}
        request = BetRequest(id=name, type="bet", seat=seat, bets=bets, **place)
        self.conversation.bet(request, lambda reply: self.answers.update({name: reply}))

    def run(self, steps):
        for _ in range(steps):
            self.steps += 1
            due = [message for message in self.travelling if message[0] < self.steps]
            self.travelling = [message for message in self.travelling if message[0] >= self.steps]
            for _, topic, text in due:
                self._deliver(topic, text)
            self.conversation.advance(self.steps / 4)

    def _deliver(self, topic, text):
        if topic == "request":
            request = Gate(100).admit("a", text.encode(), 0)
            self.put(
                Reply("a", catch_up(self.journal, *request)) if type(request) is Sync else request
            )
        elif topic == "event":
            self.conversation.on_event(read_event("t1", json.loads(text)))
        elif topic == "state":
            self.conversation.on_state(State.model_validate_json(text))
        elif topic.endswith("reply"):
            self.conversation.on_reply(REPLIES[json.loads(text)["type"]].model_validate_json(text))

    def heard(self, kind):
        return [update for update in self.told if isinstance(update, kind)]

    def close(self):
        if self.journal:
            self.journal.close()


@pytest.fixture
def world(tmp_path):
    with closing(World(tmp_path)) as world:
        world.run(4)
        yield world


@pytest.mark.parametrize("seed", range(10))
def test_loss_repeats_disorder_and_restarts_change_nothing(world, seed):
    chance = random.Random(seed)
    world.fate = lambda *_: [chance.choice([0, 0, 0, 3, 20]) for _ in range(chance.randrange(3))]
    first = world.engine.state.seq + 1
    for coup, cards in enumerate(shuffled_coups(seed, 25), 1):
        for change in range(chance.randrange(4)):
            bets = chance.choice([{}, {"banker": 100 + change}, {"player": 200, "tie": 100}])
            world.bet(f"{coup}.{change}", bets, seat=chance.randrange(2))
        world.run(chance.randrange(40))
        if chance.random() < 0.2:
            stored = world.conversation.bookmark().model_dump_json()
            world.join(Bookmark.model_validate_json(stored))
        world.deal(cards)
        if chance.random() < 0.3:
            hands = chance.choice([((), ()), (("2S", "3H", "AD"), ("7D", "KC"))])
            world.put(Correct(1, chance.randint(1, coup), "a test", *hands))
    world.fate = lambda *_: [0]
    world.deal(NATURAL)
    world.run(200)

    assert [e.seq for e in world.heard(Event)] == list(range(first, world.engine.state.seq + 1))
    lines = [line for line in world.ledger if line["type"] == "settlement"]
    due = {(line["coup"], line["seat"]): sum(line["returned"].values()) for line in lines}
    paid = Counter()
    for settled in world.heard(Settled):
        paid[settled.settlement.coup, settled.settlement.seat] += settled.change
    assert due
    assert dict(paid) == due


def test_a_lost_bet_is_sent_again_before_the_seats_next(world):
    fates = iter([[]])
    world.fate = lambda *_: next(fates, [0])
    world.bet("first", {"player": 100})
    world.bet("second", {"banker": 200})
    world.run(12)
    assert [line["id"] for line in world.ledger] == list(world.answers) == ["first", "second"]


def test_a_bet_refused_for_rate_is_not_yet_answered(world):
    world.bet("x", {"player": 100})
    world.conversation.on_reply(Refused(id="x", type="refused", reason="rate"))
    world.run(4)
    assert world.answers == {"x": Accepted(id="x", type="accepted")}


@pytest.mark.parametrize("lost", ['"type":"settlement"', '"type":"betting-opened"'])
def test_a_loss_that_leaves_no_gap_is_noticed(world, lost):
    world.bet("x", {"banker": 100})
    world.run(4)
    world.fate = lambda _, text: [] if lost in text and '"events"' not in text else [0]
    world.deal(BANKER_WINS)
    world.run(16)
    assert [settled.change for settled in world.heard(Settled)] == [195]
    result, opened = world.heard(Event)[-2:]
    assert isinstance(result.fact, Result)
    assert (result.fact.winner, opened.type) == ("banker", "betting-opened")


def test_the_jump_after_a_lost_tail_is_followed(world):
    world.deal(NATURAL)
    world.put(TailLost(50, 0, 1, world.journal.last_id))
    world.run(8)
    jumps = [new for old, new in pairwise(world.heard(Event)) if new.seq != old.seq + 1]
    assert [event.fact.reason for event in jumps] == ["journal-tail-lost"]
    assert world.heard(Event)[-1].seq == world.engine.state.seq
    assert not world.heard(StartedOver)


@pytest.mark.parametrize("coups", [0, 3])
def test_a_table_with_another_journal_is_followed_afresh(world, coups):
    world.bet("old", {"banker": 100})
    world.run(4)
    world.deal(BANKER_WINS)
    world.run(4)
    world.new_table()
    for cards in shuffled_coups(1, coups):
        world.deal(cards)
    world.conversation.resume()
    world.run(8)
    world.bet("new", {"banker": 200})
    world.run(4)
    world.deal(BANKER_WINS)
    world.run(4)
    assert world.heard(StartedOver) == [StartedOver("t1")]
    assert [settled.change for settled in world.heard(Settled)] == [195, 390]


def test_a_terminal_with_many_seats_gets_each_settlement_on_one_page(world):
    pages = []
    for cards in shuffled_coups(1, 6):
        for seat in range(100):
            world.put(Bet("a", f"{cards}{seat}", 1, world.engine.view["coup"], seat, {"tie": 100}))
        world.deal(cards)
    while not pages or pages[-1]["more"]:
        after = pages[-1]["events"][-1]["seq"] if pages else 0
        request = SyncRequest(id=1, type="sync", after=after)
        pages.append(json.loads(catch_up(world.journal, "a", request)))
    assert [len(page["settlements"]) for page in pages] == [200, 200, 200]
    numbers = [event["seq"] for page in pages for event in page["events"]]
    assert numbers == list(range(1, world.engine.state.seq + 1))


def test_a_correction_too_old_to_remember_names_no_change():
    def settlement(revision):
        place = {"shoe": 1, "coup": 1, "seat": 1}
        return Settlement(type="settlement", revision=revision, returned={"tie": 900}, **place)

    payments = Payments("t1", (1, 1), [])
    assert payments.take(settlement(0)).change == 900
    payments.start_shoe(SHOES_REMEMBERED + 2)
    assert payments.rows() == []
    assert payments.take(settlement(1)).change is None
