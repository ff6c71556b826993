"""What the books are still waiting for, and which of it has waited too long."""

import json
from typing import Literal, NamedTuple

from controller.terminal.money.books import UNSETTLED, Books, total

STUCK_SECONDS = 30
LONGEST_COUP_SECONDS = 900  # for a slip whose table has not been seen to move on

Awaited = Literal["credit", "rollback", "answer", "settlement"]


class Outstanding(NamedTuple):
    awaits: Awaited  # the first two from the wallet, the others from the table
    slip: int
    player: str | int
    currency: str
    table: str
    round: str
    amount: int
    seconds: float
    stuck: bool
    transaction: str | None
    trouble: str | None


_WHO = "slips.id, player, currency, table_id, round"
_QUERY = f"""
    SELECT kind, {_WHO}, amount, transfers.time, transfers.time, name, trouble
        FROM transfers JOIN slips ON slips.id = slip JOIN players USING (seat) WHERE status = 'owed'
    UNION ALL SELECT 'answer', {_WHO}, requests.bets, requests.time, requests.time, NULL, NULL
        FROM requests JOIN slips ON slips.id = slip JOIN players USING (seat) WHERE answer IS NULL
    UNION ALL SELECT 'settlement', {_WHO}, bets, time, over_at, NULL, NULL
        FROM slips INDEXED BY slips_unsettled JOIN players USING (seat) WHERE {UNSETTLED}"""


def outstanding(books: Books) -> list[Outstanding]:
    """Oldest first."""
    now, found = books.clock(), []
    for row in books.storage.rows(_QUERY):
        awaits, slip, player, currency, table, name, money, made, due, transaction, trouble = row
        amount = total(json.loads(money)) if isinstance(money, str) else money
        stuck = now - made > LONGEST_COUP_SECONDS if due is None else now - due > STUCK_SECONDS
        seconds = round(max(0, now - made), 1)
        who = (slip, player, currency, table, name)
        found.append(Outstanding(awaits, *who, amount, seconds, stuck, transaction, trouble))
    return sorted(found, key=lambda each: -each.seconds)
