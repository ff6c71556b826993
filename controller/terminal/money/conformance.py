"""Trying an operator's wallet against what the terminal relies on, with one test player."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import NamedTuple

from controller.errors import CannotRun
from controller.terminal.money.wallet import Account, HttpWallet, Kind, NoAnswer, Transfer

STAKE = 100  # minor units
AT_ONCE = 5


class Verdict(NamedTuple):
    check: str
    problem: str | None


class _Broken(Exception):
    pass


async def check_wallet(url: str, secret: str, token: str) -> AsyncIterator[Verdict]:
    async with HttpWallet(url, secret) as wallet, HttpWallet(url, f"not {secret}") as stranger:
        try:
            account = await wallet.authenticate(token)
        except NoAnswer as error:
            raise CannotRun(f"the wallet cannot be checked: {error}") from None
        if account is None:
            raise CannotRun("the wallet refuses that token, or the secret is not the wallet's")
        if account.balance < AT_ONCE * STAKE:
            raise CannotRun(f"the test player needs at least {AT_ONCE * STAKE} minor units")
        trial = _Trial(wallet, stranger, token, account)
        for name, check in _CHECKS.items():
            problem = None
            trial.round = f"check-{secrets.token_hex(8)}"
            try:
                await check(trial)
            except (_Broken, NoAnswer) as error:
                problem = str(error)
            try:
                await trial.put_back()
            except (_Broken, NoAnswer) as error:
                left = f"the balance could not be put back to {account.balance}: {error}"
                yield Verdict(name, f"{problem}; {left}" if problem else left)
                return
            yield Verdict(name, problem)


class _Trial:
    def __init__(
        self, wallet: HttpWallet, stranger: HttpWallet, token: str, account: Account
    ) -> None:
        self.wallet, self.stranger, self._token, self.account = wallet, stranger, token, account
        self.round = ""

    def new(self, kind: Kind, amount: int, reverses: str | None = None) -> Transfer:
        who, name = self.account, f"check-{secrets.token_hex(8)}-{kind}"
        return Transfer(kind, who.player, who.currency, self.round, name, amount, reverses)

    async def change(self) -> int:
        """Since the checks began."""
        account = await self.wallet.authenticate(self._token)
        if account is None:
            raise _Broken("the token has stopped working; it must serve for a whole session")
        return account.balance - self.account.balance

    async def expect(self, change: int, after: str) -> None:
        if (found := await self.change()) != change:
            raise _Broken(f"after {after}, the balance had moved by {found:+}, not {change:+}")

    async def send(self, transfer: Transfer, change: int, what: str) -> None:
        balance = await self.wallet.transfer(transfer)
        if balance is None:
            raise _Broken(f"{what} was refused for funds")
        await self.expect(change, what)
        if balance != self.account.balance + change:
            raise _Broken(f"the answer to {what} gave a balance of {balance}, which is wrong")

    async def send_late(self, debit: Transfer) -> None:
        """The terminal no longer waits for it, so any answer will do."""
        with suppress(NoAnswer):
            await self.wallet.transfer(debit)
        await self.expect(0, "a debit that came after its own rollback")

    async def put_back(self) -> None:
        if change := await self.change():
            await self.wallet.transfer(self.new("credit", -change))
            await self.expect(0, "a credit")


async def _unknown_token(trial: _Trial) -> None:
    if await trial.wallet.authenticate(secrets.token_urlsafe(24)):
        raise _Broken("a token that was made up was accepted")


async def _wrong_signature(trial: _Trial) -> None:
    status, _ = await trial.stranger.call("credit", trial.new("credit", 0).body())
    if status == 200:
        raise _Broken("a credit signed with another secret was accepted")


async def _repeated_debit(trial: _Trial) -> None:
    debit = trial.new("debit", STAKE)
    await trial.send(debit, -STAKE, "a debit")
    await trial.send(debit, -STAKE, "the same debit again")
    await trial.send(trial.new("debit", STAKE), -2 * STAKE, "a second debit in the round")


async def _simultaneous_debits(trial: _Trial) -> None:
    debit = trial.new("debit", STAKE)
    copies = (trial.wallet.transfer(debit) for _ in range(AT_ONCE))
    await asyncio.gather(*copies, return_exceptions=True)  # the terminal would ask again
    await trial.expect(-STAKE, f"{AT_ONCE} copies of a debit at once")


async def _no_funds(trial: _Trial) -> None:
    if await trial.wallet.transfer(trial.new("debit", trial.account.balance + 1)) is not None:
        raise _Broken("a debit of more than the balance was answered 200, not 402")
    await trial.expect(0, "a debit that was refused")


async def _repeated_last_debit(trial: _Trial) -> None:
    debit = trial.new("debit", trial.account.balance)
    await trial.send(debit, -debit.amount, "a debit of the whole balance")
    await trial.send(debit, -debit.amount, "the same debit again")


async def _repeated_credit(trial: _Trial) -> None:
    await trial.send(trial.new("debit", STAKE), -STAKE, "a debit")
    credit = trial.new("credit", 2 * STAKE)
    await trial.send(credit, STAKE, "a credit")
    await trial.send(credit, STAKE, "the same credit again")


async def _loss(trial: _Trial) -> None:
    await trial.send(trial.new("debit", STAKE), -STAKE, "a debit")
    await trial.send(trial.new("credit", 0), -STAKE, "a credit of 0")


async def _correction(trial: _Trial) -> None:
    everything = trial.account.balance
    await trial.send(trial.new("debit", everything), -everything, "a debit of the whole balance")
    await trial.send(trial.new("credit", STAKE), STAKE - everything, "a credit")
    below_zero = -STAKE - everything
    await trial.send(trial.new("credit", -2 * STAKE), below_zero, "a negative credit")


async def _repeated_rollback(trial: _Trial) -> None:
    debit = trial.new("debit", STAKE)
    rollback = trial.new("rollback", STAKE, debit.transaction)
    await trial.send(debit, -STAKE, "a debit")
    await trial.send(rollback, 0, "its rollback")
    await trial.send(rollback, 0, "the same rollback again")
    await trial.send_late(debit)


async def _early_rollback(trial: _Trial) -> None:
    debit = trial.new("debit", STAKE)
    await trial.send(trial.new("rollback", STAKE, debit.transaction), 0, "a rollback of no debit")
    await trial.send_late(debit)


_CHECKS = {
    "an unknown token is refused": _unknown_token,
    "a wrong signature is refused": _wrong_signature,
    "a repeated debit is taken once": _repeated_debit,
    "copies of a debit that come together are taken once": _simultaneous_debits,
    "a debit with no funds is refused": _no_funds,
    "a repeat of the debit that emptied the account still succeeds": _repeated_last_debit,
    "a repeated credit is paid once": _repeated_credit,
    "a loss is a credit of 0": _loss,
    "a correction can take the balance below zero": _correction,
    "a repeated rollback gives back once": _repeated_rollback,
    "a rollback before its debit cancels that debit": _early_rollback,
}
