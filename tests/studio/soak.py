"""Takeovers at random moments, and a failover of PostgreSQL, on real processes.

python -m tests.studio.soak TAKEOVERS
"""

import json
import random
import signal
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from controller.audit.verification import verify_journal
from controller.game.tableau import lay_out
from firmware_protocol.messages import BurnSet, Burnt
from tests.studio.pair import Pair
from tests.support.coups import drawn_order, shoe_messages, shuffled_coups
from tests.support.postgres import Postgres
from tests.support.waiting import wait_for

SEATS = 3
COUPS_A_SHOE = 50
RETURNS = {"player": 2, "tie": 1, "banker": 0}  # for each unit staked on Player


class Game:
    """A dealer and a terminal, who keep their own account of what happened."""

    def __init__(self, pair, seed=1):
        self.pair, self.chance = pair, random.Random(seed)
        self.dealt, self.bets, self.seconds = [], {}, defaultdict(list)
        self._coups = iter(())

    def play(self, fault=lambda: None):
        """One coup, with `fault` just after any of its slips or frames."""
        pair, cards = self.pair, self._next_cards()
        state = self._open_betting()
        bets = [self._new_bet(state, seat) for seat in range(1, SEATS + 1)]
        frames = shoe_messages(cards, withheld=self.chance.random() < 0.5)
        steps = [partial(pair.listener.send, "terminal/a/request", bet) for bet in bets]
        steps += [partial(pair.scanner.send, frame) for frame in frames]
        at = self.chance.randrange(len(steps))
        for place, step in enumerate(steps):
            step()
            if place == at:
                time.sleep(self.chance.random() ** 2 * 0.01)  # before, in or after either commit
                fault()
            elif place == SEATS and place < at:
                # No dealer draws a whole coup before its first card has been published.
                pair.listener.wait_state(lambda now: now["coup"] == state["coup"] and now["player"])
            else:
                time.sleep(0.01)
        self.dealt.append(cards)
        self._finish(state, cards)
        for bet in bets:
            pair.listener.ask(bet)  # a terminal asks again until it has an answer

    def _next_cards(self):
        if len(self.dealt) % COUPS_A_SHOE == 0:
            self._coups = shuffled_coups(self.chance.random(), COUPS_A_SHOE)
            if self.dealt:
                shoes = len(self.pair.listener.events("shoe-started"))
                self.pair.scanner.send(BurnSet("AS"), Burnt(None, 0))
                self.pair.listener.wait_events("shoe-started", shoes + 1)
        return next(self._coups)

    def _open_betting(self):
        def is_open():
            state = self.pair.holder.state()
            if state and state["prompt"]["why"] == "why.was-blind":
                self.pair.holder.act("open-betting", state)
            return state.get("phase") == "betting" and state

        return wait_for(is_open, self.pair.holder.state)

    def _new_bet(self, state, seat):
        name = f"bet-{len(self.bets)}"
        place = {"shoe": state["shoe"], "coup": state["coup"], "seat": seat}
        stake = {"player": 100 * self.chance.randint(1, 9)}
        self.bets[name] = {"type": "bet", "id": name, "reference": name, "bets": stake} | place
        return self.bets[name]

    def _finish(self, began, cards):
        """The dealer keys in what the screen lacks, and confirms."""
        pair, laid = self.pair, lay_out(cards.split())

        def ended():
            if len(pair.listener.events("result")) == len(self.dealt):
                return True
            time.sleep(0.2)
            state = pair.holder.state()
            if not state or state["coup"] != began["coup"] or state["phase"] == "result":
                return False
            shown = {
                f"{hand}_{at}": card
                for hand in ("player", "banker")
                for at, card in enumerate(state[hand], 1)
            }
            if lacking := [slot for slot in laid if not shown.get(slot)]:
                pair.holder.act("key-card", state, slot=lacking[0], card=laid[lacking[0]])
            elif "confirm" in state["console"]["actions"]:
                pair.holder.act("confirm", state)
            return False

        wait_for(ended, lambda: f"the result of {cards}: {pair.holder.state()}")

    def take_over(self, how):
        pair, old = self.pair, self.pair.holder
        began = time.monotonic()
        if how == "freeze":
            old.process.send_signal(signal.SIGSTOP)
        elif how == "stop":
            assert old.stop() == 0
        else:
            old.to_database.clear()  # a dead machine does not even hang up
            if how != "cut" or self.chance.random() < 0.5:
                old.to_broker.clear()
            if how == "kill":
                old.destroy()
        pair.wait_takeover()
        self.seconds[how].append(time.monotonic() - began)

        heard = len(pair.listener.heard)
        old.plug()
        if how in ("kill", "stop"):
            old.start()
        old.process.send_signal(signal.SIGCONT)
        old.wait_studio("standing-by")
        run = pair.holder.state()["run"]
        for topic, text in pair.listener.heard[heard:]:
            assert (topic, text) != ("status", "offline")
            assert topic != "state" or json.loads(text)["run"] == run
        assert "broker down" not in pair.holder.log.rpartition("holds the table")[2]

    def check(self):
        """Gives how many slips were accepted."""
        listener = self.pair.listener
        events, results = listener.events(), listener.events("result")
        assert [drawn_order(result) for result in results] == self.dealt
        assert sorted(event["seq"] for event in events) == list(range(1, len(events) + 1))
        assert len({result["round"] for result in results}) == len(results)
        assert listener.events("void") == []

        answers, lines = {}, {}
        for reply in listener.on("terminal/a/reply"):
            if reply["type"] in ("accepted", "refused"):
                assert answers.setdefault(reply["id"], reply["type"]) == reply["type"]
        for line in listener.on("ledger"):
            assert lines.setdefault(line["line"], line) == line
        assert sorted(lines) == list(range(1, len(lines) + 1))
        assert answers.keys() == self.bets.keys()

        winners = {(result["shoe"], result["coup"]): result["winner"] for result in results}
        owed = sorted(
            (name, bet["bets"]["player"] * RETURNS[winners[bet["shoe"], bet["coup"]]])
            for name, bet in self.bets.items()
            if answers[name] == "accepted"
        )
        paid = [line for line in lines.values() if line["type"] == "settlement"]
        assert sorted((line["reference"], line["returned"]["player"]) for line in paid) == owed
        found = verify_journal(self.pair.holder.folder / "table.db", "t1")
        assert (found.problem, found.coups) == (None, len(self.dealt))
        return len(owed)


def takeovers(folder, count):
    server = Postgres(durable=True)
    with closing(server), Pair(folder, server.start().new_studio()) as pair:
        game = Game(pair.start())
        for _ in range(count):
            game.play(partial(game.take_over, game.chance.choice(["kill", "freeze", "cut"])))
        game.play()
        slips = game.check()
    print(f"{count} takeovers: every result right, no gap in any number, {slips} slips paid once")
    for how, seconds in sorted(game.seconds.items()):
        middle, longest = statistics.median(seconds), max(seconds)
        print(f"  {how:6} {len(seconds):3} times; median {middle:.1f} s, longest {longest:.1f} s")
    assert max(map(max, game.seconds.values())) < 10


def failover(folder):
    with ExitStack() as stack:
        primary = stack.enter_context(closing(Postgres(durable=True))).start()
        url = primary.new_studio()
        standby = stack.enter_context(closing(Postgres(durable=True, standby_of=primary))).start()
        primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.sql("SELECT pg_reload_conf()")
        wait_for(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
        url = url.replace(f":{primary.port}", f":{primary.port},127.0.0.1:{standby.port}")
        game = Game(stack.enter_context(Pair(folder, url)).start())

        def fail():
            primary.stop(signal.SIGQUIT)
            game.pair.holder.wait_studio("down")
            standby.sql("SELECT pg_promote()")
            game.pair.holder.wait_studio("ok")

        for fault in (lambda: None, fail, partial(game.take_over, "kill"), lambda: None):
            game.play(fault)
        slips = game.check()
    print(f"PostgreSQL failed over, and then the table: nothing lost, {slips} slips paid once")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        takeovers(Path(first), int(sys.argv[1]))
        failover(Path(second))
