"""The pure table, driven as a dealer and a clock would."""

from controller.audit.auditor import Auditor
from controller.game.bets import pay_table
from controller.game.felt import Box, Felt
from controller.journal.records import FIRST_HASH, Record, body_of, entry_content, input_content
from controller.table import State, as_message, step
from controller.table.facts import Declined, SlipAccepted
from controller.table.inputs import (
    Action,
    Bet,
    Booted,
    CameraChanged,
    LinkChanged,
    Moment,
    Scanned,
    Tick,
)
from controller.table.offers import offered
from controller.table.rules import HouseRules
from controller.table.view import console_view, public_view
from controller.words import worded
from firmware_protocol.messages import Read
from tests.support.coups import shoe_messages

LIMITS = {"player": (100, 10_000), "banker": (100, 10_000), "tie": (100, 1_000)}
PAYS = {bet: pay_table(bet, "commission", {}) for bet in LIMITS}


class Table:
    may_break = False

    def __init__(self, **rules):
        self.rules = HouseRules(**{"burn": "none", "limits": LIMITS, "pays": PAYS} | rules)
        self.state, self.entries, self.ms = State(), [], 1_000_000
        self._auditor = Auditor(lambda *_: None)
        self.boot()

    def boot(self, blind_ms=None):
        self.give(Booted(self.rules, blind_ms))
        if self.rules.scanner != "none":
            self.give(LinkChanged(up=True))
        if self.rules.camera:
            self.give(CameraChanged(ok=True))
            if not self.state.coup.cards:
                self.see()

    def give(self, given):
        now, place = Moment(self.ms, self.ms), (self.state.shoe.number, self.state.coup.number)
        self.state, entries = step(self.state, given, now, FIRST_HASH.hex())
        # Whatever the procedure does, `verify` must find it sound.
        for content in (input_content(given, now, *place), *map(entry_content, entries)):
            record = Record(0, *content, FIRST_HASH)
            self._auditor.take(record, body_of(record), FIRST_HASH)
        self.entries += entries
        broken = [entry for entry in entries if getattr(entry.fact, "name", "") == "broken"]
        assert self.may_break or not broken, broken
        return entries

    def wait(self, seconds):
        self.ms += round(seconds * 1000)
        self.give(Tick())

    def scan(self, *messages):
        for message in messages:
            self.give(Scanned(message))

    def read(self, cards):
        self.scan(*map(Read, cards.split()))

    def deal(self, cards, withheld=False):
        if self.rules.scanner == "shoe":
            self.scan(*shoe_messages(cards, withheld))
        else:
            self.read(cards)

    def see(self, **boxes):
        """A box holds a card, "down", or "unsure"."""
        special = {"down": ("down",), "unsure": ("up", None, ("AS", "AH"))}
        self.give(Felt(tuple(Box(s, *special.get(c, ("up", c))) for s, c in boxes.items())))

    def attempt(self, name, **details):
        """Why the action did nothing, or None."""
        facts = [entry.fact for entry in self.give(Action(name, **details))]
        return next((fact.reason for fact in facts if isinstance(fact, Declined)), None)

    def act(self, name, **details):
        assert self.attempt(name, **details) is None, f"{name} is not among {self.actions}"

    def key(self, cards, **details):
        for card in cards.split():
            self.act("key-card", card=card, **details)

    def unplug(self, seconds):
        self.give(LinkChanged(up=False))
        self.wait(seconds)
        self.give(LinkChanged(up=True))

    def bet(self, terminal="a", seat=1, **bets):
        place = (self.state.shoe.number, self.state.coup.number)
        fact = self.give(Bet(terminal, len(self.entries), *place, seat, bets))[-1].fact
        return "accepted" if isinstance(fact, SlipAccepted) else fact.reason

    def events(self, kind=None):
        public = [entry for entry in self.entries if entry.fact.kind == "event"]
        return [as_message(entry) for entry in public if kind in (None, entry.fact.type)]

    def reasons(self, kind="irregularity"):
        return [event["reason"] for event in self.events(kind)]

    @property
    def results(self):
        return [f"{' '.join(e['player'])} / {' '.join(e['banker'])}" for e in self.events("result")]

    @property
    def returns(self):
        return [dict(e.fact.returned) for e in self.entries if e.fact.type == "settlement"]

    @property
    def view(self):
        return public_view(self.state)

    @property
    def console(self):
        return console_view(self.state)

    @property
    def phase(self):
        return self.view["phase"]

    @property
    def prompt(self):
        words = worded(self.view["prompt"])
        return words["text"] + (f" | {words['reason']}" if words["reason"] else "")

    @property
    def actions(self):
        return offered(self.state)
