"""The calls to an operator's wallet, and the command that checks one."""

from contextlib import closing

import pytest

from controller.cli import main
from controller.mqtt.messages import State
from controller.terminal.money.terms import shortcomings, takes
from tests.support.commands import run_main
from tests.support.wallet import SECRET, START, Bank, Front
from tests.terminal.running import Loop


class Forgetful(Bank):
    def call(self, route, body):
        self.applied.pop(body.get("transaction"), None)
        return super().call(route, body)


class LetsALateDebitThrough(Bank):
    def call(self, route, body):
        self.cancelled.clear()
        return super().call(route, body)


class ChecksFundsFirst(Bank):
    def call(self, route, body):
        if route == "debit" and body["amount"] > self.balances["ann"]:
            return 402, {"reason": "funds"}
        return super().call(route, body)


class Lends(Bank):
    def call(self, route, body):
        if route == "debit" and body["amount"] > START:
            return super().call("credit", body | {"amount": -body["amount"]})
        return super().call(route, body)


class NeverBelowZero(Bank):
    def call(self, route, body):
        if route == "credit" and self.balances["ann"] + body["amount"] < 0:
            return 402, {"reason": "funds"}
        return super().call(route, body)


@pytest.fixture
def check(monkeypatch, capsys):
    def check(front, token="token-ann"):
        monkeypatch.setenv("TABLESIDE_WALLET_SECRET", SECRET)
        monkeypatch.setenv("TABLESIDE_WALLET_TOKEN", token)
        with closing(Loop()) as loop:
            url = loop.serve(front.app)
            return run_main(main, monkeypatch, capsys, "tableside", "wallet", url, "--json")

    return check


def failed(ran):
    return [each["check"] for each in ran.objects if not each["ok"]]


def test_a_sound_wallet_passes(check):
    bank = Bank({"ann": "EUR"})
    ran = check(Front(bank))
    assert (ran.status, len(ran.objects), failed(ran)) == (0, 11, [])
    assert (bank.balances["ann"], bank.complaints) == (START, [])


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        (Forgetful, "a repeated debit is taken once"),
        (LetsALateDebitThrough, "a rollback before its debit cancels that debit"),
        (ChecksFundsFirst, "a repeat of the debit that emptied the account still succeeds"),
        (Lends, "a debit with no funds is refused"),
        (NeverBelowZero, "a correction can take the balance below zero"),
    ],
)
def test_a_faulty_wallet_fails_and_its_balance_is_put_back(check, kind, fault):
    bank = kind({"ann": "EUR"})
    ran = check(Front(bank))
    assert (ran.status, failed(ran)[0], bank.balances["ann"]) == (1, fault, START)


def test_a_wallet_that_ignores_the_signature_fails(check):
    front = Front(Bank({"ann": "EUR"}))
    front.is_signed = lambda *_: True
    assert failed(check(front)) == ["a wrong signature is refused"]


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ((401, {}), "refuses that token"),
        ((302, {}), "status 302"),
        ((200, {"player": "ann", "currency": "EUR", "balance": 12.5}), "balance: Input should be"),
        ((200, {"player": "x" * 100_000}), "more than 65536 bytes"),
        ((200, {"player": 7, "currency": "EUR", "balance": 1}), "needs at least 500"),
    ],
)
def test_an_answer_that_cannot_be_used_is_named(check, answer, problem):
    bank = Bank({})
    bank.call = lambda *_: answer
    ran = check(Front(bank))
    assert (ran.status, problem in ran.err) == (2, True), ran.err


def test_a_table_of_the_first_release_takes_only_play_money():
    old = State.model_construct()
    assert (takes(old, None), takes(old, "EUR")) == (True, False)
    assert ["cannot take real money" in it for it in shortcomings(old, 1)] == [True]


@pytest.mark.parametrize(("code", "taken", "warnings"), [("EUR", 1, 0), ("€", 0, 1), ("", 2, 1)])
def test_a_tables_currency(code, taken, warnings):
    state = State.model_construct(round="r", currency_code=code, seats=9, requests_per_second=4)
    assert takes(state, "eur") + takes(state, "JPY") == taken
    assert len(list(shortcomings(state, 9))) == warnings
