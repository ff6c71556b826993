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

from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.terminal.money.world import NETWORKS, PLAYERS, WALLETS, World

# 50 is under the least stake, and two stakes of 30,000 are more than a player has.
STAKES = st.sampled_from([100, 200, 300, 1000, 5000, 30_000, 50])
SLIPS = st.one_of(
    st.builds(lambda bet, stake: {bet: stake}, st.sampled_from(["player", "banker"]), STAKES),
    st.fixed_dictionaries({}, optional={"banker": STAKES, "tie": STAKES}),
)
PAUSES = st.sampled_from([0.1, 0, 0.005, 0.015, 0.021, 1, 4, 12])
CORRECTIONS = [((), ()), (("9S", "KH"), ("2D", "3C")), (("2D", "3C"), ("9S", "KH"))]


class Evening(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 1000), wallet=st.sampled_from(list(WALLETS)))
    def begin(self, seed, wallet):
        self.folder = tempfile.TemporaryDirectory()
        self.world = World(Path(self.folder.name), seed)
        self.world.wallet = wallet
        self.table, self.sent, self.ended = self.world.table, [], []

    @rule(
        wishes=st.lists(st.tuples(st.sampled_from(PLAYERS), SLIPS, PAUSES), min_size=1, max_size=4),
        fuse=st.none() | st.integers(0, 14),
    )
    def bet(self, wishes, fuse):
        """With no pause between them, a player's slips are two tabs."""
        self.world.process.fuse = fuse
        for player, bets, pause in wishes:
            self.sent.append((player, len(self.sent), bets, self.table.place))
            self.world.begin_bet(*self.sent[-1])
            self.world.wait(pause)

    @precondition(lambda self: self.sent)
    @rule(back=st.integers(0, 5), pause=PAUSES)
    def send_again(self, back, pause):
        self.world.begin_bet(*self.sent[-1 - back % len(self.sent)])
        self.world.wait(pause)

    @rule(
        how=st.sampled_from([NATURAL, BANKER_WINS, TIE, "void"]),
        fuse=st.none() | st.integers(0, 10),
        unheard=st.booleans(),
        pause=PAUSES,
    )
    def end_the_coup(self, how, fuse, unheard, pause):
        world, place = self.world, self.table.place
        world.process.fuse, network = fuse, world.network
        world.network = "cut" if unheard else network
        if how == "void":
            self.table.act("void")
        else:
            self.table.deal(how)
        world.network = network
        self.ended.append(place)
        world.wait(pause)

    @precondition(lambda self: self.ended)
    @rule(back=st.integers(0, 3), hands=st.sampled_from(CORRECTIONS), pause=PAUSES)
    def correct(self, back, hands, pause):
        self.table.correct(self.ended[-1 - back % len(self.ended)], *hands)
        self.world.wait(pause)

    @rule(pause=PAUSES)
    def close_betting_for_a_while(self, pause):
        self.table.act("close-betting")
        self.world.wait(pause)
        self.table.act("open-betting")

    @rule()
    def take_the_table_over(self):
        self.table.restart()
        self.table.act("open-betting")

    @rule(wallet=st.sampled_from(list(WALLETS)), network=st.sampled_from(list(NETWORKS)))
    def change_the_weather(self, wallet, network):
        self.world.wallet, self.world.network = wallet, network

    @rule(miss_a_coup=st.booleans(), pause=PAUSES)
    def kill_the_terminal(self, miss_a_coup, pause):
        self.world.kill(lambda: miss_a_coup and self.table.deal(BANKER_WINS))
        self.world.wait(pause)

    @rule()
    def be_quiet(self):
        world = self.world
        world.calm()
        assert world.changes == world.due()
        assert {each.awaits for each in world.outstanding()} <= {"settlement"}
        assert not any(each.stuck for each in world.outstanding())
        self.check_answers()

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
    run_state_machine_as_test(Evening, settings=settings(max_examples=40, stateful_step_count=25))


if __name__ == "__main__":
    logging.disable()
    long = settings(
        max_examples=int(sys.argv[1]),
        stateful_step_count=40,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Evening, settings=long)
    print(f"money was conserved in {sys.argv[1]} runs")
