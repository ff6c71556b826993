"""A bug in the procedure stops the table before it can pay."""

import pytest

from controller.table import ending, wagers
from controller.table.hands import known_hands, result_of
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, TIE, shoe_messages
from tests.support.table import Table

DRAWS = shoe_messages(NATURAL)[:4]
BUGS = {
    "a doubt is overlooked": ("standing", lambda _: [], [*DRAWS, m.Verdict("banker")]),
    "the hands change places": ("result_of", lambda p, b: result_of(b, p), shoe_messages(NATURAL)),
    "a coup ends a card short": (
        "complete_hands",
        lambda coup: known_hands(coup),
        [*shoe_messages(BANKER_WINS)[:4], m.Verdict("banker")],
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_false_result_is_never_given(bug, monkeypatch):
    table, (name, planted, messages) = Table(), BUGS[bug]
    table.may_break = True
    table.bet(banker=100)
    monkeypatch.setattr(ending, "standing", lambda _: [])
    monkeypatch.setattr(ending, name, planted)
    table.scan(*messages)
    monkeypatch.undo()
    assert (table.results, table.returns, table.reasons()) == ([], [], ["procedure-error"])
    assert (table.phase, table.console["main_action"]) == ("held", "void")
    assert table.attempt("confirm") == "not-offered"
    table.act("void")
    table.deal(TIE)
    assert (table.returns, len(table.results)) == ([{"banker": 100}], 1)


def test_a_move_that_is_not_in_the_table_is_never_made(monkeypatch):
    table = Table()
    table.may_break = True
    table.scan(*DRAWS[:1])
    monkeypatch.setattr(wagers, "_refusal", lambda *_: None)
    facts = [entry.fact.type for entry in table.entries]
    table.give(wagers.Bet("a", 1, 1, 1, 1, {"player": 100}))
    assert "slip" not in [entry.fact.type for entry in table.entries[len(facts) :]]
    assert table.events("irregularity")[0]["detail"] == "`slip` cannot lead from dealing to dealing"
