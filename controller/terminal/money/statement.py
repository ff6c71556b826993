"""A player's own slips, as their page shows them."""

import json
from typing import Any

from controller.terminal.money.books import UNSETTLED, Books, total

SLIPS_SHOWN = 30

_PAYMENTS = "FROM transfers WHERE slip = slips.id AND name GLOB '*-settlement-*'"
_QUERY = f"""
    SELECT json_object(
        'number', id, 'table', table_id, 'round', round, 'shoe', shoe, 'coup', coup,
        'bets', json(bets), 'returned', json(returned), 'revision', revision,
        'superseded', superseded,
        'change', (SELECT iif(name GLOB '*-' || revision, amount, 0) {_PAYMENTS} ORDER BY id DESC),
        'credited', (SELECT coalesce(sum(amount), 0) {_PAYMENTS} AND status = 'done'),
        'owed', EXISTS (SELECT 1 FROM transfers WHERE slip = slips.id AND status = 'owed'),
        'request', json((
            SELECT json_object('id', id, 'bets', json(bets), 'answer', answer)
            FROM requests WHERE slip = slips.id ORDER BY rowid DESC
        ))
    ) FROM slips WHERE seat = ?"""


def recent(books: Books, seat: int) -> list[dict[str, Any]]:
    """A slip that is corrected is recent again."""
    query = f"{_QUERY} AND NOT superseded ORDER BY time DESC LIMIT {SLIPS_SHOWN}"
    return [json.loads(text) for (text,) in books.storage.rows(query, seat)]


def one(books: Books, seat: int, slip: int) -> list[dict[str, Any]]:
    return [json.loads(text) for (text,) in books.storage.rows(f"{_QUERY} AND id = ?", seat, slip)]


def in_play(books: Books, seat: int) -> int:
    return sum(total(slip.bets) for slip in books.slips(f"seat = ? AND {UNSETTLED}", seat))
