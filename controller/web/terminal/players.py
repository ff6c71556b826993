"""Who is asking. The wallet vouches for a token at each bet, so one that expires stops at once.

In a rush that would double the wallet's work, so then its word is good for a minute.
"""

import time
from collections import OrderedDict
from typing import Literal, NamedTuple

from controller.mqtt.requests import Allowance
from controller.terminal.money.cashier import Cashier
from controller.terminal.money.wallet import NoAnswer, Wallet

LONGEST_TOKEN = 4096
MOST_TOKENS = 20_000
REQUESTS_PER_SECOND = 20  # of one player
REFUSALS_PER_SECOND = 50  # of tokens, to one address
RUSH_CALLS = 4  # about tokens, that the wallet has yet to answer
TRUST_SECONDS = 60
GRACE_SECONDS = 300  # while the wallet is away, a token that it knew can still lower a stake


class Player(NamedTuple):
    seat: int
    currency: str | None  # play money has none
    vouched: bool  # by the wallet, lately enough to take a stake


class Shut(Exception):
    def __init__(self, reason: Literal["token", "wallet", "rate"]) -> None:
        self.reason = reason


class Players:
    def __init__(self, wallet: Wallet, cashier: Cashier) -> None:
        self._wallet, self._cashier = wallet, cashier
        self._known: OrderedDict[str, tuple[Player, float]] = OrderedDict()
        self._requests = Allowance(REQUESTS_PER_SECOND)
        self._refusals = Allowance(REFUSALS_PER_SECOND)
        self._calls = 0

    async def admit(self, token: str, address: str) -> Player:
        """Raises `Shut`."""
        if not (0 < len(token) <= LONGEST_TOKEN and token.isascii() and token.isprintable()):
            raise Shut("token")
        cashier, now = self._cashier, time.monotonic()
        known, since = self._known.get(token, (None, 0.0))
        if known:
            allowed = self._requests.spend(str(known.seat), now)
        else:
            allowed = self._refusals.spend(address, now, cost=0)
        if not allowed:
            raise Shut("rate")
        if known and self._calls >= RUSH_CALLS and now - since < TRUST_SECONDS:
            return known
        before = known and cashier.balances.get(known.seat)
        self._calls += 1
        try:
            account = await self._wallet.authenticate(token)
        except NoAnswer as error:
            cashier.transfers.complain(str(error))
            if known and now - since < GRACE_SECONDS:
                return known._replace(vouched=False)
            raise Shut("wallet") from None
        finally:
            self._calls -= 1
        self._known.pop(token, None)
        if account is None:
            self._refusals.spend(address, time.monotonic())
            raise Shut("token")
        player = Player(cashier.books.seat(account), account.currency, vouched=True)
        self._known[token] = (player, now)
        if len(self._known) > MOST_TOKENS:
            self._known.popitem(last=False)
        # A transfer that was answered meanwhile may have given a newer balance.
        if not known or cashier.balances.get(player.seat) == before:
            cashier.note_balance(player.seat, account.balance)
        return player
