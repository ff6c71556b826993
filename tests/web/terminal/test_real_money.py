"""The terminal's command and API, with an operator's wallet."""

import asyncio
import random
import sqlite3
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from controller.cli import main
from tests.support.commands import run_main
from tests.support.coups import BANKER_WINS, shuffled_coups
from tests.support.waiting import free_port, wait_for
from tests.support.wallet import SECRET, START
from tests.support.web import fetch
from tests.web.terminal.casino import Casino

PLAYERS = {"ann": "EUR", "bo": "eur", "cy": "EUR", "dee": "EUR", "yen": "JPY"}


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    with closing(Casino(tmp_path_factory.mktemp("casino"), PLAYERS)) as casino:
        yield casino.start()


def test_a_bet_is_debited_and_its_return_credited_under_the_tables_round(casino):
    place, name = casino.open_coup(), casino.table.listener.state["round"]
    body = place | {"id": "a", "bets": {"banker": 1000}}
    assert casino.post("token-ann", body) == (200, {"id": "a", "type": "accepted"})
    assert casino.bank.balances["ann"] == START - 1000
    assert casino.post("token-bo", body | {"bets": {"banker": START + 1}}) == (
        200,
        {"id": "a", "type": "refused", "reason": "funds"},
    )
    casino.deal(BANKER_WINS)
    wait_for(lambda: casino.bank.balances["ann"] == START + 950)
    assert {body["round"] for _, body in casino.bank.seen.values()} == {name}
    assert casino.bet("bo", "b", {"banker": 100}, place) == "closed"


def test_only_a_good_token_in_the_tables_currency_may_bet(casino):
    body = casino.open_coup() | {"id": "c", "bets": {"tie": 100}}
    calls = len(casino.bank.seen)
    assert fetch(f"{casino.url}/?token=token-dee")[0] == 200
    del casino.bank.tokens["token-dee"]
    for token in ("token-dee", "token-nobody", "x" * 5000, None):
        status, answer = casino.post(token, body)
        assert (status, answer["type"], answer["reason"]) == (401, "refused", "token")
        assert fetch(f"{casino.url}/?token={token or ''}")[0] == 401
    status, answer = casino.post("token-yen", body)
    assert (status, answer["reason"]) == (403, "currency")
    assert casino.post("token-ann", body | {"bets": {"tie": -1}})[0] == 400
    assert casino.post("token-ann", body | {"table": "t2"})[0] == 404
    assert len(casino.bank.seen) == calls
    assert "token-" not in casino.log
    assert b"token-" not in b"".join(it.read_bytes() for it in casino.folder.glob("books.db*"))


def test_one_players_flood_holds_up_nobody_else(casino):
    place = casino.open_coup() | {"coup": 0}
    wait_for(lambda: "rate" in [casino.bet("cy", "f", {}, place) for _ in range(20)])
    assert casino.bet("ann", "f", {}) == "accepted"


def test_it_says_at_start_that_the_table_is_too_small(casino):
    wait_for(lambda: "set mqtt.requests_per_second = 400" in casino.log)
    assert casino.log.count("set bets.seats = 1000") == 1


def test_a_credit_that_does_not_land_is_shown_and_tried_again(casino, monkeypatch):
    async def refuse_credits(route, apply):
        return (500, {}) if route == "credit" else apply()

    assert casino.bet("bo", "g", {"banker": 1000}) == "accepted"
    with monkeypatch.context() as patch:
        patch.setattr(casino.front, "around", refuse_credits)
        casino.deal(BANKER_WINS)
        wait_for(lambda: casino.metric('waiting{awaits="credit"}') == 1)
        wait_for(lambda: "/credit answered with status 500" in casino.log)
    casino.wait_until_conserved()
    assert casino.bank.balances["bo"] == START + 950


def kill_at_random(casino, kills, seed):
    """Three players change their slips without pause, and the wallet loses some answers."""
    rng, over, armed = random.Random(seed), threading.Event(), []

    async def unsteady(route, apply):
        # Each kind of call has its turn to be the last thing that the terminal did.
        fatal = armed and route == armed[0] and armed.pop()
        if fatal and rng.random() < 0.5:
            casino.process.kill()
        answer = apply()
        if fatal:
            asyncio.get_running_loop().call_later(rng.random() * 0.004, casino.process.kill)
        return (503, {}) if route != "authenticate" and rng.random() < 0.1 else answer

    def play(name):
        number = 0
        while not over.is_set():
            bets = {"banker": rng.choice((100, 200, 500))} if rng.random() < 0.9 else {}
            state = casino.table.listener.state
            place = {"table": "t1", "shoe": state["shoe"], "coup": state["coup"]}
            number += 1
            while casino.bet(name, f"k{number}", bets, place) is None and not over.is_set():
                time.sleep(0.05)
            time.sleep(0.05)

    usual, casino.front.around = casino.front.around, unsteady
    with ThreadPoolExecutor(3) as pool:
        playing = [pool.submit(play, name) for name in ("ann", "bo", "cy")]
        try:
            for kill in range(kills):
                lines = len(casino.table.listener.texts("ledger"))
                wait_for(lambda: len(casino.table.listener.texts("ledger")) > lines + 3)  # noqa: B023
                armed.append(("debit", "credit", "rollback")[kill % 3])
                if casino.table.listener.state["coup"] > 30:
                    casino.table.act("new-shoe")
                casino.deal(next(shuffled_coups(seed + kill, 1)))
                casino.process.wait(60)
                casino.start()
        finally:
            over.set()
    for player in playing:
        player.result()
    casino.front.around = usual
    casino.wait_until_conserved()


def test_money_is_conserved_through_real_kills(casino):
    kill_at_random(casino, kills=3, seed=1)


@pytest.mark.parametrize(
    ("flags", "secret", "problem"),
    [
        ("--wallet http://127.0.0.1:1", SECRET, "both --wallet URL and --books FILE"),
        ("--wallet http://127.0.0.1:1 --books {new}", "", "set TABLESIDE_WALLET_SECRET"),
        ("--wallet wallet.example --books {new}", SECRET, "give the wallet's address"),
        ("--wallet http://127.0.0.1:1 --books {books}", SECRET, "in use by a running terminal"),
        ("--wallet http://127.0.0.1:1 --books {journal}", SECRET, "not a terminal's books"),
        ("--wallet http://127.0.0.1:1 --books {text}", SECRET, "file is not a database"),
        ("--page-name casino.example", "", "loopback only"),
    ],
)
def test_a_mistaken_start_is_refused(casino, tmp_path, monkeypatch, capsys, flags, secret, problem):
    files = {"books": casino.books, "journal": tmp_path / "table.db", "text": casino.table.config}
    with closing(sqlite3.connect(files["journal"])) as db:
        db.execute("CREATE TABLE records (id)")
    monkeypatch.setenv("TABLESIDE_WALLET_SECRET", secret)
    flags = flags.format(new=tmp_path / "new.db", **files).split()
    ports = ("--port", casino.table.broker.port, "--page-port", free_port())
    ran = run_main(main, monkeypatch, capsys, "tableside", "terminal", *ports, *flags)
    assert (ran.status, problem in ran.err) == (2, True), ran.err


if __name__ == "__main__":
    players = dict.fromkeys(("ann", "bo", "cy"), "EUR")
    with tempfile.TemporaryDirectory() as folder:
        settings = {"table": {"burn": "none"}}
        with closing(Casino(Path(folder), players, **settings)) as soaked:
            kill_at_random(soaked.start(), int(sys.argv[1]), seed=2)
            slips = len(soaked.table.listener.texts("ledger"))
    print(f"money was conserved through {sys.argv[1]} kills and {slips} ledger lines")
