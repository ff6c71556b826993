"""Calls to the wallet: a debit is tried for a few seconds, and what is owed until it lands."""

import asyncio
import logging
import random
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from typing import Literal

from controller.terminal.money.books import Books, Slip
from controller.terminal.money.wallet import NoAnswer, Transfer, Wallet

DEBIT_SECONDS = 5
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5
OWED_AT_ONCE = 64

Spawn = Callable[[Coroutine[None, None, None]], asyncio.Task[None]]

log = logging.getLogger(__name__)


class Transfers:
    def __init__(
        self,
        books: Books,
        wallet: Wallet,
        spawn: Spawn,
        paid: Callable[[int, int], None],
    ) -> None:
        """`paid` gets a seat and its slip, when something that the slip owed has landed."""
        self._books, self._wallet, self._spawn, self._paid = books, wallet, spawn, paid
        self.balances: dict[int, int] = {}  # by seat, as the wallet last gave them
        self._paying: dict[int, asyncio.Task[None]] = {}
        self._room = asyncio.Semaphore(OWED_AT_ONCE)
        self.failures = 0
        self._complained: dict[str, float] = {}

    async def debit(
        self, slip: Slip, debit: Transfer
    ) -> Literal["taken", "declined", "funds", "wallet"]:
        """After "funds" or "wallet", a try that went unanswered may yet take the money."""
        with suppress(TimeoutError):
            async with asyncio.timeout(DEBIT_SECONDS):
                for tries, pause in enumerate(_pauses()):
                    try:
                        balance = await self._wallet.transfer(debit)
                    except NoAnswer as error:
                        self.complain(str(error))
                        await asyncio.sleep(pause)
                        continue
                    if balance is None:
                        return "funds" if tries else "declined"
                    self.balances[slip.seat] = balance
                    return "taken"
        self.complain(f"/debit had no good answer in {DEBIT_SECONDS} s, so a bet was refused")
        return "wallet"

    def pay(self, slip: Slip) -> asyncio.Task[None] | None:
        """Send all that this slip owes, in order. Gives the task that does, if there is any."""
        if slip.id not in self._paying and self._books.next_owed(slip.id):
            self._paying[slip.id] = self._spawn(self._pay(slip))
        return self._paying.get(slip.id)

    async def _pay(self, slip: Slip) -> None:
        books, pauses = self._books, _pauses()
        while transfer := books.next_owed(slip.id):
            await books.storage.saved()
            try:
                async with self._room:
                    balance = await self._wallet.transfer(transfer)
            except NoAnswer as error:
                self.complain(str(error))
                books.troubled(slip.id, transfer, str(error))
                await books.storage.saved()
                await asyncio.sleep(next(pauses))
            else:
                books.landed(slip.id, transfer)
                if balance is not None:
                    self.balances[slip.seat] = balance
                self._paid(slip.seat, slip.id)
        del self._paying[slip.id]
        await books.storage.saved()

    def complain(self, trouble: str) -> None:
        """Each trouble is logged once a minute, however many players meet it."""
        self.failures += 1
        now = asyncio.get_running_loop().time()
        self._complained = {said: at for said, at in self._complained.items() if now - at < 60}
        if trouble not in self._complained:
            self._complained[trouble] = now
            log.warning("the wallet: %s", trouble)


def _pauses() -> Iterator[float]:
    """Uneven, so that a wallet that comes back is not met by every retry at once."""
    pause = FIRST_PAUSE_SECONDS
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
