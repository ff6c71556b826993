"""The terminal's books: what each player has staked, and what the wallet must be told.

Each method leaves them balanced. Once the wallet has had all that a slip owes, and no request is
unanswered, it has taken the slip's `bets` and given its `returned`. Nothing here calls anyone:
the cashier acts on what is written, and only after it is on disk.
"""

import json
import secrets
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from controller.errors import CannotRun
from controller.mqtt.messages import Settlement
from controller.terminal.money.storage import Storage
from controller.terminal.money.wallet import Account, Kind, Transfer
from controller.terminal.updates import Bookmark

REFUNDED = -1  # below every revision, so a settlement that comes after all still counts
UNSETTLED = "returned IS NULL AND bets != '{}'"
PRUNED_AT_ONCE = 200

Bets = Mapping[str, int]


class Place(NamedTuple):
    table: str
    shoe: int
    coup: int


class Slip(NamedTuple):
    id: int
    seat: int
    place: Place
    round: str
    bets: Bets
    returned: Bets | None
    revision: int | None


class Request(NamedTuple):
    reference: str  # its id at the table too, and the start of each transaction that it causes
    slip: int
    bets: Bets
    sent: bool
    answer: str | None  # "accepted", or the reason for refusing it


def total(amounts: Bets | None) -> int:
    return sum(amounts.values()) if amounts else 0


class Books:
    def __init__(self, storage: Storage, clock: Callable[[], float] = time.time) -> None:
        self.storage, self.clock = storage, clock
        self._rows, self._row = storage.rows, storage.row

    def belong_to(self, name: str | None) -> str:
        """Tables send settlements to a name, so under another they would never come.

        Given none, new books make one up: two terminals of one name replace each other's slips.
        """
        with self.storage.change():
            query = "INSERT INTO terminal SELECT ? WHERE NOT EXISTS (SELECT 1 FROM terminal)"
            self._row(query, name or f"money-{secrets.token_hex(4)}")
        own: str = self._row("SELECT name FROM terminal")[0]
        if name and name != own:
            raise CannotRun(f"these books belong to the terminal {own!r}: give that as --name")
        return own

    def bookmarks(self) -> dict[str, Bookmark]:
        rows = self._rows("SELECT table_id, bookmark FROM bookmarks")
        return {table: Bookmark.model_validate_json(text) for table, text in rows}

    def mark(self, table: str, bookmark: Bookmark) -> None:
        with self.storage.change():
            self._row("REPLACE INTO bookmarks VALUES (?, ?)", table, bookmark.model_dump_json())

    def seat(self, account: Account) -> int:
        """A player has the same seat at every table, for good."""
        who = (account.player, account.currency)
        row = self._row("SELECT seat FROM players WHERE player = ? AND currency = ?", *who)
        if row is None:
            with self.storage.change():
                row = self._row("INSERT INTO players VALUES (NULL, ?, ?) RETURNING seat", *who)
        return int(row[0])

    # Looking up

    def slips(self, clause: str, *values: object) -> list[Slip]:
        """`clause` follows WHERE, and is never built from anyone's text."""
        columns = "id, seat, table_id, shoe, coup, round, bets, returned, revision"
        return [
            Slip(key, seat, Place(*place), name, json.loads(bets), back and json.loads(back), rev)
            for key, seat, *place, name, bets, back, rev in self._rows(
                f"SELECT {columns} FROM slips WHERE {clause}", *values
            )
        ]

    def slip(self, key: int) -> Slip:
        return self.slips("id = ?", key)[0]

    def slip_at(self, seat: int, place: Place) -> Slip | None:
        clause = "seat = ? AND table_id = ? AND shoe = ? AND coup = ? AND NOT superseded"
        return next(iter(self.slips(f"{clause} ORDER BY id DESC LIMIT 1", seat, *place)), None)

    def _requests(self, clause: str, *values: object) -> list[Request]:
        query = f"SELECT reference, slip, bets, sent, answer FROM requests WHERE {clause}"
        return [
            Request(reference, slip, json.loads(bets), bool(sent), answer)
            for reference, slip, bets, sent, answer in self._rows(query, *values)
        ]

    def request(self, reference: str) -> Request | None:
        return next(iter(self._requests("reference = ?", reference)), None)

    def earlier(self, slip: Slip, request_id: str | int) -> Request | None:
        return next(iter(self._requests("slip = ? AND id = ?", slip.id, request_id)), None)

    def unanswered(self) -> list[Request]:
        return self._requests("answer IS NULL")

    def _transfers(self, clause: str, *values: object) -> list[Transfer]:
        query = f"""
            SELECT kind, player, currency, round, name, amount, reverses
            FROM transfers JOIN slips ON slips.id = slip JOIN players USING (seat) WHERE {clause}"""
        return list(map(Transfer._make, self._rows(query, *values)))

    def next_owed(self, slip: int) -> Transfer | None:
        owed = self._transfers("slip = ? AND status = 'owed' ORDER BY transfers.id LIMIT 1", slip)
        return next(iter(owed), None)

    def owing(self) -> list[Slip]:
        return self.slips("id IN (SELECT slip FROM transfers WHERE status = 'owed')")

    # A bet

    def open_slip(self, seat: int, place: Place, round_name: str) -> Slip:
        with self.storage.change():
            query = """INSERT INTO slips (seat, table_id, shoe, coup, round, time)
                VALUES (?, ?, ?, ?, ?, ?) RETURNING id"""
            (key,) = self._row(query, seat, *place, round_name, self.clock())
        return Slip(key, seat, place, round_name, {}, None, None)

    def intend(
        self, slip: Slip, request_id: str | int, bets: Bets
    ) -> tuple[Request, Transfer | None]:
        """Gives the debit that must land first, if the stakes rise."""
        now, more = self.clock(), total(bets) - total(slip.bets)
        # In order of time, so that the index grows at one end; random, so that no books repeat it.
        reference = f"{int(now * 1000):011x}{secrets.token_hex(8)}"
        request = Request(reference, slip.id, bets, sent=more <= 0, answer=None)
        with self.storage.change():
            values = (reference, slip.id, request_id, json.dumps(bets), now, request.sent)
            self._row("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, NULL)", *values)
            if request.sent:
                return request, None
            self._add(slip.id, _debit(request), "debit", more)
        return request, self._transfers("slip = ? AND name = ?", slip.id, _debit(request))[0]

    def debited(self, request: Request) -> bool:
        """Whether the request may now go to the table. It may have been given up meanwhile."""
        with self.storage.change():
            query = (
                "UPDATE requests SET sent = 1 WHERE reference = ? AND answer IS NULL RETURNING 1"
            )
            if wanted := bool(self._row(query, request.reference)):
                self._set(request.slip, _debit(request), "done")
        return wanted

    def declined(self, request: Request) -> None:
        """The wallet certainly took nothing, so there is nothing to roll back."""
        with self.storage.change():
            self._set(request.slip, _debit(request), "declined")

    def conclude(self, request: Request, answer: str) -> str:
        """Gives the answer that stands, which is the first."""
        with self.storage.change():
            query = "SELECT answer FROM requests WHERE reference = ?"
            if earlier := self._row(query, request.reference)[0]:
                return str(earlier)
            self._row(
                "UPDATE requests SET answer = ? WHERE reference = ?", answer, request.reference
            )
            if answer == "accepted":
                slip = self.slip(request.slip)
                self._row(
                    "UPDATE slips SET bets = ? WHERE id = ?", json.dumps(request.bets), slip.id
                )
                self._give_back(request, total(slip.bets) - total(request.bets))
            else:
                clause = "slip = ? AND name = ? AND status != 'declined'"
                for debit in self._transfers(clause, request.slip, _debit(request)):
                    self._roll_back(request.slip, debit)
        return answer

    def _give_back(self, request: Request, amount: int) -> None:
        """Whole debits are rolled back, so that they do not count as turnover."""
        if amount <= 0:
            return
        clause = "slip = ? AND kind = 'debit' AND status = 'done' ORDER BY transfers.id DESC"
        for debit in self._transfers(clause, request.slip):
            if debit.amount <= amount:
                amount -= debit.amount
                self._roll_back(request.slip, debit)
        if amount:
            self._add(request.slip, f"{request.reference}-refund", "credit", amount)

    def _roll_back(self, slip: int, debit: Transfer) -> None:
        self._set(slip, debit.transaction, "reversed")
        name = debit.transaction.replace("-debit", "-rollback")
        self._add(slip, name, "rollback", debit.amount, debit.transaction)

    # Its end

    def settle(self, table: str, settlement: Settlement) -> Slip | None:
        """Repeats change nothing. `None` if the slip is not in these books."""
        if settlement.reference is None:  # from a table of the first release
            named = None
            slip = self.slip_at(settlement.seat, Place(table, settlement.shoe, settlement.coup))
        else:
            named = self.request(settlement.reference)
            slip = named and self.slip(named.slip)
        if slip is None or slip.place.table != table or total(settlement.returned) >= 2**62:
            return None
        if slip.revision is None or slip.revision < settlement.revision:
            with self.storage.change():
                if named:
                    self._close(slip, named)
                self._pay(self.slip(slip.id), named, settlement.returned, settlement.revision)
        return slip

    def refund(self, slip: Slip) -> None:
        """Give back the stakes of a slip that the table will never settle."""
        with self.storage.change():
            self._close(slip, None)
            if slip.bets and slip.returned is None:
                self._pay(slip, None, slip.bets, REFUNDED)

    def _close(self, slip: Slip, standing: Request | None) -> None:
        """The coup is over, which answers any request whose own answer was lost."""
        for request in self._requests("slip = ? AND answer IS NULL", slip.id):
            self.conclude(request, "accepted" if request == standing else "closed")

    def _pay(self, slip: Slip, named: Request | None, returned: Bets, revision: int) -> None:
        # A table that has lost data may settle other stakes than it last accepted. Its word stands.
        bets = named.bets if named else slip.bets
        amount = total(returned) - total(slip.returned) + total(slip.bets) - total(bets)
        query = "UPDATE slips SET bets = ?, returned = ?, revision = ?, time = ? WHERE id = ?"
        self._row(query, json.dumps(bets), json.dumps(returned), revision, self.clock(), slip.id)
        if amount or slip.returned is None:
            # The name is the same each time, so books put back from a copy pay nothing twice.
            first = self._requests("slip = ? ORDER BY rowid LIMIT 1", slip.id)[0].reference
            name = "none" if revision == REFUNDED else revision
            self._add(slip.id, f"{first}-settlement-{name}", "credit", amount)

    def moved_on(self, place: Place) -> None:
        """The table has reached this coup, so every earlier one should be settled."""
        with self.storage.change():
            query = f"""UPDATE slips SET over_at = ?
                WHERE {UNSETTLED} AND over_at IS NULL AND table_id = ? AND (shoe, coup) < (?, ?)"""
            self._row(query, self.clock(), *place)

    def start_over(self, table: str) -> list[Slip]:
        """The table has another journal, which knows none of our slips. Gives those refunded."""
        asking = "id IN (SELECT slip FROM requests WHERE answer IS NULL)"
        slips = self.slips(f"table_id = ? AND ({UNSETTLED} OR {asking})", table)
        with self.storage.change():
            for slip in slips:
                self.refund(slip)
            self._row(
                "UPDATE slips SET superseded = 1 WHERE table_id = ? AND NOT superseded", table
            )
        return slips

    def prune(self, before: float) -> bool:
        """Forget some old slips that are finished with. Says whether there may be more."""
        query = f"""SELECT id, time FROM slips WHERE NOT ({UNSETTLED})
            AND id NOT IN (SELECT slip FROM requests WHERE answer IS NULL)
            AND id NOT IN (SELECT slip FROM transfers WHERE status = 'owed') ORDER BY id LIMIT ?"""
        old = [key for key, made in self._rows(query, PRUNED_AT_ONCE) if made < before]
        for key in old:
            with self.storage.change():
                self._row("DELETE FROM slips WHERE id = ?", key)
        return len(old) == PRUNED_AT_ONCE

    # Transfers

    def landed(self, slip: int, transfer: Transfer) -> None:
        with self.storage.change():
            self._set(slip, transfer.transaction, "done")

    def troubled(self, slip: int, transfer: Transfer, trouble: str) -> None:
        with self.storage.change():
            query = "UPDATE transfers SET trouble = ? WHERE slip = ? AND name = ?"
            self._row(query, trouble, slip, transfer.transaction)

    def _add(
        self, slip: int, name: str, kind: Kind, amount: int, reverses: str | None = None
    ) -> None:
        status = "trying" if kind == "debit" else "owed"
        values = (slip, name, kind, amount, reverses, self.clock(), status)
        self._row("INSERT INTO transfers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)", *values)

    def _set(self, slip: int, name: str, status: str) -> None:
        self._row("UPDATE transfers SET status = ? WHERE slip = ? AND name = ?", status, slip, name)


def _debit(request: Request) -> str:
    return f"{request.reference}-debit"
