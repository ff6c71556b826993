"""Dealing into a journal through the real Keeper, with no daemon and a made-up clock.

with Croupier(tmp_path) as table:        # writes table.toml and table.db there
    table.deal_shoes(2, mishaps=True)    # shuffled by `seed`, with slips
    table.bet(banker=1000)
    table.deal(NATURAL)
tableside("history", "--config", table.config)
"""

import json
import secrets
from collections import deque
from hashlib import sha256
from random import Random

from controller.config import load
from controller.daemon.commits import Keeper
from controller.game.cards import DECK, burn_count
from controller.game.felt import Box, Felt
from controller.game.tableau import hands_of, lay_out
from controller.journal.lease import Lease, Pulse
from controller.journal.writer import Journal
from controller.release import release
from controller.table import PROCEDURE
from controller.table.inputs import (
    Action,
    Bet,
    Booted,
    CameraChanged,
    Correct,
    LinkChanged,
    Moment,
    Scanned,
    TailLost,
    Tick,
)
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m
from tests.support.coups import shoe_messages
from tests.support.rig import toml

OPENING_MS = 1_772_388_000_000  # 2026-03-01T18:00:00Z
DEALERS = ("dealer-1", "dealer-2", "dealer-3")
MISHAPS = ("overdraw", "void", "correction", "restart", "wrong-verdict")


class Croupier:
    """`sections` are settings, laid over an Angel Eye table with no timers.

    With `keep_settings`, the folder's own settings file is used instead.
    """

    def __init__(self, folder, seed=1, keep_settings=False, **sections):
        document = {
            "table": {"id": "t1", "betting_seconds": 0, "result_seconds": 0},
            "scanner": {"port": "shoe"},
        }
        for name, keys in sections.items():
            document[name] = document.get(name, {}) | keys
        self.config = folder / "table.toml"
        if not keep_settings:
            self.config.write_text("".join(f"{k} = {toml(v)}\n" for k, v in document.items()))
        self.settings = load(self.config)
        self.path = self.settings.journal.path
        self.random = Random(seed)
        protocol = PROTOCOLS.get(self.settings.scanner.protocol)
        self.encoder = protocol and protocol.encoder()
        self.lease, self.journal = Lease(self.path), Journal.open(self.path)
        self.journal.db.execute("PRAGMA synchronous = OFF")  # quick; no power cut is staged here
        self.keeper = Keeper(self.journal)
        last = self.journal.first("kind = 'input' ORDER BY id DESC")
        self.now = Moment(*json.loads(last.body)["at"]) if last else Moment(OPENING_MS, 0)
        self.boot()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        state = self.state
        self.lease.write(Pulse(seq=state.seq, ledger=state.ledger, shoe=state.shoe.number))
        self.journal.close()
        self.lease.release()

    @property
    def state(self):
        return self.keeper.state

    def events(self, kind=None):
        events = (json.loads(record.body) for record in self.journal.select("kind = 'event'"))
        return [event for event in events if kind in (None, event["type"])]

    def wait(self, seconds):
        self.now = Moment(*(ms + round(seconds * 1000) for ms in self.now))

    def take(self, *inputs, seconds=1.2):
        """Commit these together, each `seconds` after the last."""
        timed = []
        for given in inputs:
            self.wait(seconds)
            timed.append((given, self.now))
        return self.keeper.take(timed)

    def boot(self):
        origin = (release(), None, PROCEDURE, self.settings.table.id, secrets.token_hex(8))
        booted = Booted(self.settings.rules(), 1000, self.settings.model_dump(mode="json"), *origin)
        self.take(booted, *[LinkChanged(up=True)] * bool(self.encoder))

    def scan(self, *messages):
        frames = [self.encoder.encode(message) or [b""] for message in messages]
        return self.take(*map(Scanned, messages, (copies[0].hex() for copies in frames)))

    def act(self, name, **details):
        return self.take(Action(name, **details))[0]

    def bet(self, terminal="term-1", seat=1, id=None, **bets):
        state = self.state
        request = id or f"r{self.journal.last_id}"
        slip = Bet(terminal, request, state.shoe.number, state.coup.number, seat, bets)
        return self.take(slip, seconds=0.2)[0].answer

    def deal(self, cards, withheld=False):
        """One whole coup, from its cards in the order drawn."""
        if self.state.rules.scanner == "shoe":
            return self.scan(*shoe_messages(cards, withheld))
        return self.scan(*map(m.Read, cards.split()))

    def deal_on_camera(self, cards, jpeg=b""):
        """One coup from a smart shoe, which the camera sees too. Gives its picture's file."""
        *draws, verdict = shoe_messages(cards)
        picture = self.settings.camera.pictures / f"{self.journal.last_id:010}-{'0' * 12}.jpg"
        picture.parent.mkdir(exist_ok=True)
        picture.write_bytes(jpeg or picture.name.encode())
        boxes = tuple(Box(draw.slot, "up", draw.card) for draw in draws)
        self.take(CameraChanged(ok=True), Felt(()))
        self.scan(*draws)
        self.take(Felt(boxes, picture.name, sha256(picture.read_bytes()).hexdigest()))
        self.scan(verdict)
        self.take(Felt(()))
        return picture

    def correct(self, shoe, coup, cards="", why="misread", by="supervisor-1"):
        """With no cards, the coup becomes void."""
        hands = hands_of(lay_out(cards.split()))
        return self.take(Correct(shoe, coup, why, *hands, by=by))[0]

    def burn(self, cards):
        """Begin a shoe, as an Angel Eye does."""
        first, *rest = cards
        left = reversed(range(len(rest)))
        self.scan(m.BurnSet(first), *map(m.Burnt, rest, left), m.StandingBy())

    def lose_tail(self, sound_record=None):
        """Jump the numbers, as the daemon does on finding that the broker is ahead."""
        state, sound = self.state, sound_record or self.journal.last_id
        self.take(TailLost(state.seq + 5, state.ledger, state.shoe.number, sound))

    def acknowledge(self):
        """As if the broker had everything so far."""
        self.keeper.marks["sent"] = self.journal.last_id
        self.take(Tick(), seconds=0)

    def deal_shoes(self, shoes=1, *, coups=None, slips=2, mishaps=False):
        """Shuffled shoes from an Angel Eye, each dealt to its cut card or for `coups` coups.

        With `mishaps`, every fourth coup or so has the next of MISHAPS, or with a number,
        one coup in that many.
        """
        every = 4 if mishaps is True else mishaps
        coming = deque(MISHAPS)
        for _ in range(shoes):
            stock = list(DECK * self.state.rules.decks)
            self.random.shuffle(stock)
            self.wait(120)
            self.burn(_draw(stock, 1 + burn_count(stock[0])))
            self.act("handover", dealer=DEALERS[(self.state.shoe.number - 1) % len(DEALERS)])
            while not self.state.shoe.ended and self.state.coup.number - 1 != coups:
                if len(stock) < 22 and self.state.shoe.last_coup is None:
                    self.scan(m.CutCard())
                mishap = None
                if every and self.state.coup.number % every == 0:
                    mishap = coming[0]
                    coming.rotate(-1)
                self._play(stock, slips, mishap)

    def _play(self, stock, slips, mishap):
        state = self.state
        if state.phase == "result":
            self.take(Tick(), seconds=state.rules.result_ms / 1000)
        for at in range(slips):
            side = self.random.choice(("player", "banker", "banker", "tie"))
            self.bet(f"term-{at + 1}", **{side: 100 * self.random.randint(1, 50)})
        self.wait(self.random.uniform(15, 30))
        cards = " ".join(_draw(stock, len(lay_out(stock[:6]))))
        *draws, verdict = shoe_messages(cards)
        if mishap == "void":
            self.scan(*draws[:2])
            self.act("void", by="supervisor-1", why="a card fell")
            self.scan(*draws[2:], verdict)
        elif mishap == "restart":
            self.scan(*draws[:2])
            self.boot()
            self.scan(*draws[2:], verdict)
        elif mishap == "wrong-verdict":
            self.scan(*draws, m.Verdict("tie" if verdict.winner != "tie" else "player"))
            self.wait(40)
            self.act("confirm", by="supervisor-1", why="the cards are right")
        elif mishap == "correction":
            self.scan(*draws)
            self.act("void", by="supervisor-1", why="in error")
            self.scan(verdict)
            self.correct(state.shoe.number, state.coup.number, cards, "voided in error")
        else:
            self.scan(*draws, verdict)
        if mishap == "overdraw":
            extra = stock.pop(0)
            self.scan(m.ExtraDrawn(None), m.Erred(2), m.ExtraDiscarded(extra), m.Cleared(2))


def _draw(stock, count):
    drawn = stock[:count]
    del stock[:count]
    return drawn
