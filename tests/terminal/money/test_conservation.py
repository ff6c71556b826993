"""Money is conserved, whatever fails and whenever.

For a long run: `python -m tests.terminal.money.test_conservation 5000`.
"""

import logging
import sys
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from controller.table.inputs import Scanned
from firmware_protocol.messages import Drawn
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.terminal.money.world import NETWORKS, PLAYERS, WALLETS, World

# 50 is under the least stake, and two stakes of 30,000 are more than a player has.
STAKES = (50, 100, 200, 300, 1000, 5000, 30_000)
PAUSES = (0, 0, 0.005, 0.015, 0.021, 0.1, 0.1, 1, 4, 12)
CORRECTIONS = [((), ()), (("9S", "KH"), ("2D", "3C")), (("2D", "3C"), ("9S", "KH"))]
MISHAPS = st.sampled_from(["none", "kill", "fuse", "takeover", "close", "repeat", "weather"])


class Evening(RuleBasedStateMachine):
    """Hypothesis chooses what happens. The seed fills in amounts, pauses and lost messages."""

    @initialize(seed=st.integers(0, 10**6))
    def begin(self, seed):
        self.folder = tempfile.TemporaryDirectory()
        self.world = World(Path(self.folder.name), seed)
        self.table, self.rng, self.sent, self.ended = self.world.table, self.world.rng, [], []

    @rule(
        mishaps=st.lists(MISHAPS, min_size=2, max_size=6),
        ending=st.sampled_from([BANKER_WINS, NATURAL, TIE, "void"]),
        unheard=st.sampled_from([(), ("reply",), ("reply", "event")]),
        after=MISHAPS,
    )
    def play_a_coup(self, mishaps, ending, unheard, after):
        world, place = self.world, self.table.place
        for mishap in mishaps:
            self.bet(place)
            self.meet(mishap)
        world.unheard = unheard
        if ending == "void":
            self.table.put(Scanned(Drawn("player_1", "2S")))
            self.table.act("void")
            self.table.act("open-betting")
        else:
            self.table.deal(ending)
        world.unheard = ()
        self.ended.append(place)
        self.meet(after)

    @precondition(lambda self: self.ended)
    @rule(back=st.integers(0, 3), hands=st.sampled_from(CORRECTIONS), after=MISHAPS)
    def correct(self, back, hands, after):
        self.table.correct(self.ended[-1 - back % len(self.ended)], *hands)
        self.meet(after)

    @rule()
    def be_quiet(self):
        world = self.world
        world.calm()
        assert world.changes == world.due()
        assert all(each.awaits == "settlement" for each in world.outstanding())
        assert {each.round for each in world.outstanding()} <= {self.table.engine.view["round"]}
        self.check_answers()

    def bet(self, place):
        """With no pause between them, a player's slips are two tabs."""
        rng = self.rng
        names = rng.choice([["banker"], ["banker"], ["player"], ["banker", "tie"], []])
        bets = {name: rng.choice(STAKES) for name in names}
        self.sent.append((rng.choice(PLAYERS), len(self.sent), bets, place))
        self.world.begin_bet(*self.sent[-1])

    def meet(self, mishap):
        world, rng = self.world, self.rng
        if mishap == "fuse":
            world.process.fuse = rng.randrange(12)
        world.wait(rng.choice(PAUSES))
        if mishap == "kill":
            world.kill()
        elif mishap == "takeover":
            self.table.restart()
            self.table.act("open-betting")
        elif mishap == "close":
            self.table.act("close-betting")
            world.wait(rng.choice(PAUSES))
            self.table.act("open-betting")
        elif mishap == "repeat":
            world.begin_bet(*rng.choice(self.sent[-4:]))
        elif mishap == "weather":
            world.wallet = rng.choice(list(WALLETS))
            world.network = rng.choice(["sound", *NETWORKS])

    def check_answers(self):
        """A player is told what the ledger says, and the same each time."""
        books = self.world.process.books
        taken = {line["reference"] for line in self.table.ledger() if line["type"] == "slip"}
        for (seat, place, request_id), answers in self.world.answers.items():
            slip = books.slip_at(seat, place)
            request = slip and books.earlier(slip, request_id)
            accepted = bool(request and request.reference in taken)
            # One that was turned away unread may be taken when it is sent again.
            final = [answer for answer in answers if answer not in ("unanswered", "rate")]
            while accepted and final[:1] == ["closed"]:
                final.pop(0)
            assert all((answer == "accepted") == accepted for answer in final)

    def teardown(self):
        if hasattr(self, "world"):
            try:
                if not sys.exc_info()[0]:
                    self.be_quiet()
            finally:
                self.world.close()
                self.folder.cleanup()


def test_money_is_conserved():
    run_state_machine_as_test(Evening, settings=settings(max_examples=25, stateful_step_count=12))


if __name__ == "__main__":
    logging.disable()
    long = settings(
        max_examples=int(sys.argv[1]),
        stateful_step_count=20,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Evening, settings=long)
    print(f"money was conserved in {sys.argv[1]} runs")
