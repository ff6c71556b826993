"""Which refused bets go in the journal. Anyone can be refused all day, so there is an allowance."""

from collections import Counter, OrderedDict

from controller.journal.records import request_key, to_json
from controller.table.inputs import Bet

# For each coup. A usual refusal takes some 350 bytes.
TABLE_BYTES = 32_000
TERMINAL_BYTES = 8_000
RECORD_BYTES = 250  # that a refusal takes beside its request: hashes, columns and an index
MOST_REMEMBERED = 50_000


class Refusals:
    """One past the allowance is remembered until the daemon stops, so a repeat is refused too."""

    def __init__(self) -> None:
        self._coup = (0, 0)
        self._spent: Counter[str] = Counter()
        self._remembered: OrderedDict[int, str] = OrderedDict()

    def admit(self, bet: Bet, coup: tuple[int, int], reason: str) -> bool:
        """Whether this refusal is to be journalled."""
        if coup != self._coup:
            self._coup, self._spent = coup, Counter()
        if self._spent[bet.terminal] < TERMINAL_BYTES and self._spent.total() < TABLE_BYTES:
            self._spent[bet.terminal] += RECORD_BYTES + len(to_json(bet))
            return True
        self.remember(bet, reason)
        return False

    def remember(self, bet: Bet, reason: str) -> None:
        self._remembered[_fingerprint(bet)] = reason
        if len(self._remembered) > MOST_REMEMBERED:
            self._remembered.popitem(last=False)

    def earlier_answer(self, bet: Bet) -> str | None:
        return self._remembered.get(_fingerprint(bet)) if self._remembered else None


def _fingerprint(bet: Bet) -> int:
    slip = (bet.shoe, bet.coup, bet.seat, frozenset(bet.bets.items()))
    return hash((request_key(bet.terminal, bet.id), slip))
