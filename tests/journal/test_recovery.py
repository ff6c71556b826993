import pytest

from controller.journal.recovery import Altered, earlier_answer, past_coup, recover
from controller.table.inputs import Bet
from tests.support.coups import NATURAL
from tests.support.journals import Croupier
from tests.support.tampering import record_id, sql


def untimed(state):
    """`Booted` comes next after a recovery, and drops all that was timed."""

    def without_times(part):
        return part and part._replace(**{f: None for f in part._fields if f.endswith("_ms")})

    coups = {"coup": without_times(state.coup), "last": without_times(state.last)}
    return without_times(state)._replace(timer=None, swipe=None, **coups)


@pytest.mark.parametrize("table", [{}, {"reveal": "hands", "result_seconds": 3}])
def test_recovery_gives_the_live_state_after_every_input(tmp_path, table):
    class Checked(Croupier):
        def take(self, *inputs, **timing):
            done = []
            for given in inputs:
                done += super().take(given, **timing)
                assert untimed(recover(self.journal)) == untimed(self.state)
            return done

    with Checked(tmp_path, table=table) as dealing:
        dealing.deal_shoes(1, coups=5, mishaps=1)
        dealing.deal_shoes(1, coups=1)
        dealing.correct(1, 1)
        dealing.lose_tail()
        assert dealing.state.shoe.number == 3


@pytest.mark.parametrize(
    "change", ["UPDATE records SET coup = 2 WHERE id = ?", "DELETE FROM records WHERE id = ? - 1"]
)
def test_recovery_refuses_an_altered_shoe(tmp_path, change):
    with Croupier(tmp_path) as table:
        table.deal(NATURAL)
        result = record_id(table.path, "result")
        sql(table.path, change, result)
        with pytest.raises(Altered, match=f"record {result} "):
            recover(table.journal)


def test_a_request_is_answered_as_it_was_before(tmp_path):
    with Croupier(tmp_path) as table:
        assert (table.bet(id="a", tie=100), table.bet(id="b", tie=1)) == ("accepted", "limit")
        table.deal(NATURAL)

        def answer(request, stake, terminal="term-1", present_shoe=1):
            bet = Bet(terminal, request, 1, 1, 1, {"tie": stake})
            return earlier_answer(table.journal, bet, present_shoe)

        assert (answer("a", 100), answer("b", 1)) == ("accepted", "limit")
        assert answer("a", 100, present_shoe=2) == "accepted"
        assert (answer("a", 200), answer("a", 200, present_shoe=2)) == ("malformed", None)
        assert (answer("c", 100), answer("a", 100, "term-2")) == (None, None)


def test_a_past_coup_has_its_last_slips_and_its_corrections(tmp_path):
    with Croupier(tmp_path) as table:
        table.bet(tie=100)
        table.bet(tie=200)
        table.bet(seat=2, tie=300)
        table.bet(seat=2)
        table.deal(NATURAL)
        table.bet(tie=400)
        table.correct(1, 1)
        past = past_coup(table.journal, 1, 1, table.state)
        assert (past.seq, past.corrections) == (table.events("result")[0]["seq"], 1)
        assert [slip.bets for slip in past.slips] == [{"tie": 200}]
        assert past_coup(table.journal, 1, 2, table.state) is None
