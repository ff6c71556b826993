"""Single cases, each with the calls that the wallet must get."""

import shutil
from contextlib import closing

import pytest

from controller.cli import main
from controller.errors import CannotRun
from controller.journal import lost_slips
from controller.terminal.money.books import Books, Place
from controller.terminal.money.storage import writing
from tests.support.commands import run_main
from tests.support.coups import BANKER_WINS, NATURAL
from tests.support.wallet import START
from tests.terminal.money.world import World

PLAYER_WINS = (("9S", "KH"), ("2D", "3C"))


@pytest.fixture
def world(tmp_path):
    with closing(World(tmp_path)) as world:
        yield world


def test_a_changed_slip_moves_only_the_difference(world):
    for number, stake in enumerate([1000, START, 1000, 400]):
        assert world.bet("ann", number, {"banker": stake}) == "accepted"
    world.table.deal(NATURAL)
    world.calm()
    assert world.bank.statement() == [
        ("debit", -1000),
        ("debit", 1000 - START),
        ("rollback", START - 1000),
        ("credit", 600),
        ("credit", 0),
    ]


def test_a_refusal_leaves_the_earlier_slip_and_its_stake(world):
    assert world.bet("ann", 1, {"banker": 1000}) == "accepted"
    assert world.bet("ann", 2, {"banker": START + 1}) == "funds"
    assert world.bet("ann", 3, {"banker": 1000, "tie": 50}) == "limit"
    assert world.bet("ann", 4, {"banker": 2000}, Place("t1", 1, 0)) == "closed"
    assert world.bank.statement() == [("debit", -1000), ("debit", -50), ("rollback", 50)]
    world.table.deal(BANKER_WINS)
    world.calm()
    assert world.changes["ann"] == 950


def test_an_id_is_the_players_own_and_is_answered_once(world):
    first = world.table.place
    assert [world.bet(name, "a", {"tie": 100}) for name in ("ann", "bo")] == ["accepted"] * 2
    assert world.bet("ann", "b", {}) == "accepted"
    world.table.deal(NATURAL)
    world.kill()
    assert world.bet("ann", "a", {"tie": 100}, first) == "accepted"
    assert world.bet("ann", "a", {"tie": 200}, first) == "malformed"
    world.calm()
    assert world.changes == {"ann": 0, "bo": -100, "cy": 0}


def test_betting_closes_between_the_debit_and_the_table(world):
    asking = world.begin_bet("ann", 1, {"banker": 1000})
    world.wait(0.015)
    world.table.act("close-betting")
    world.calm()
    assert asking.result() == "closed"
    assert world.bank.statement() == [("debit", -1000), ("rollback", 1000)]


def test_a_debit_with_no_answer_is_refused_and_rolled_back(world):
    world.wallet = "down"
    assert world.bet("ann", 1, {"banker": 1000}) == "wallet"
    world.wait(31)
    (stuck,) = world.outstanding()
    assert (stuck.awaits, stuck.player, stuck.amount, stuck.stuck) == (
        "rollback",
        "ann",
        1000,
        True,
    )
    world.calm()
    assert (world.bank.statement(), world.table.ledger()) == ([("rollback", 0)], [])


def test_a_stake_is_kept_for_as_long_as_the_table_may_have_the_slip(world):
    world.unheard = ("reply",)
    assert world.bet("ann", 1, {"banker": 1000}) == "unanswered"
    assert world.bet("ann", 2, {}) == "rate"
    assert world.changes["ann"] == -1000
    world.unheard = ()
    assert world.bet("ann", 1, {"banker": 1000}) == "accepted"


def test_a_settlement_that_is_lost_after_a_restart_is_asked_for(world):
    world.bet("ann", 1, {"banker": 1000})
    world.kill()
    world.calm()
    world.unheard = ("reply",)
    world.table.deal(BANKER_WINS)
    world.unheard = ()
    world.calm()
    assert world.changes["ann"] == 950


def test_a_correction_while_the_terminal_is_away_takes_back_the_difference(world):
    first = world.table.place
    world.bet("ann", 1, {"banker": 1000})
    world.table.deal(BANKER_WINS)
    world.calm()
    world.kill(lambda: world.table.correct(first, *PLAYER_WINS))
    world.calm()
    assert world.bank.statement() == [("debit", -1000), ("credit", 1950), ("credit", -1950)]


def test_books_put_back_from_a_copy_pay_nothing_twice(world):
    books, copy = world.folder / "books.db", world.folder / "copy.db"
    world.bet("ann", 1, {"banker": 1000})
    world.kill(lambda: shutil.copy(books, copy))
    world.table.deal(BANKER_WINS)
    world.calm()
    world.kill(lambda: shutil.copy(copy, books))
    world.calm()
    assert (world.changes["ann"], world.outstanding()) == (950, [])


@pytest.mark.parametrize(
    ("lost", "won"), [({"banker": 3000}, 2850), ({"banker": 400}, 380), ({}, 0)]
)
def test_a_change_that_the_table_lost_is_settled_from_the_wallets_copy(world, lost, won):
    first = world.table.place
    world.bet("ann", 1, {"banker": 1000})
    backup = world.table.copy()
    assert world.bet("ann", 2, lost) == "accepted"
    world.table.fall_back_to(backup)
    lost_slips.load(world.table.journal, world.table.journal.path, world.table.published)
    world.table.correct(first, *reversed(PLAYER_WINS))
    world.calm()
    assert (world.changes["ann"], world.outstanding()) == (won, [])


def test_stakes_come_back_when_the_table_has_a_new_journal(world):
    world.bet("ann", 1, {"banker": 1000})
    world.table.new_journal()
    world.calm()
    assert world.changes["ann"] == 0
    assert world.bet("ann", 1, {"banker": 1000}) == "accepted"
    world.table.deal(BANKER_WINS)
    world.calm()
    assert world.changes["ann"] == 950


def test_a_slip_that_the_table_lost_is_listed_and_can_be_refunded(world, monkeypatch, capsys):
    def books(*flags):
        return run_main(main, monkeypatch, capsys, "tableside", "books", file, *flags)

    file, backup = world.folder / "books.db", world.table.copy()
    world.bet("ann", 1, {"banker": 1000})
    assert books() == (0, "0 stuck, and 1 waiting as usual\n", "")
    world.table.fall_back_to(backup)
    world.calm()
    ran = books("--json")
    (stuck,) = ran.objects
    assert (ran.status, stuck["awaits"], stuck["player"]) == (1, "settlement", "ann")
    assert "1000 minor units of 'EUR', player 'ann'" in books().out
    assert "in use" in books("--refund", stuck["slip"]).err

    statuses = []
    world.kill(lambda: statuses.extend(books("--refund", slip).status for slip in (99, 1, 1)))
    world.calm()
    assert (statuses, world.changes["ann"], books().status) == ([2, 0, 2], 0, 0)


def test_only_slips_that_are_finished_with_are_pruned(world):
    world.bet("ann", 1, {"banker": 1000})
    world.table.deal(BANKER_WINS)
    world.calm()
    world.bet("bo", 1, {"banker": 1000})
    world.wallet = "down"
    world.bet("cy", 1, {"banker": 1000})
    books = world.process.books
    books.prune(before=books.clock() - 100)
    assert len(books.slips("1")) == 3
    books.prune(before=books.clock() + 1)
    assert [slip.seat for slip in books.slips("1")] == [2, 3]


def test_books_given_no_name_keep_one_that_no_other_terminal_has(tmp_path):
    def name_of(file, given=None):
        with writing(tmp_path / file) as storage:
            name = Books(storage).belong_to(given)
            storage.commit()
        return name

    assert name_of("a.db") == name_of("a.db") not in ("play", name_of("b.db"))
    assert name_of("c.db", "web") == name_of("c.db") == "web"
    with pytest.raises(CannotRun, match="belong to the terminal 'web'"):
        name_of("c.db", "other")
