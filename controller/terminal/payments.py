"""Settlements by revision, so that none is paid twice."""

from collections.abc import Iterable

from controller.mqtt.messages import Settlement
from controller.terminal.updates import Settled

SHOES_REMEMBERED = 50

Seat = tuple[int, int, int]  # shoe, coup, seat


class Payments:
    def __init__(
        self, table: str, since: tuple[int, int], paid: Iterable[tuple[int, int, int, int, int]]
    ) -> None:
        self._table, self.since = table, since
        self._paid: dict[Seat, tuple[int, int]] = {row[:3]: row[3:] for row in paid}

    def __contains__(self, seat: Seat) -> bool:
        return seat in self._paid

    def rows(self) -> list[tuple[int, int, int, int, int]]:
        return [(*seat, *paid) for seat, paid in self._paid.items()]

    def take(self, settlement: Settlement) -> Settled | None:
        """`None` for a repeat, or for a revision that a later one has overtaken."""
        seat = (settlement.shoe, settlement.coup, settlement.seat)
        revision, given = self._paid.get(seat, (-1, 0))
        if settlement.revision <= revision:
            return None
        returned = sum(settlement.returned.values())
        self._paid[seat] = (settlement.revision, returned)
        known = revision >= 0 or seat[:2] >= self.since
        return Settled(self._table, settlement, returned - given if known else None)

    def start_shoe(self, shoe: int) -> None:
        first = (shoe - SHOES_REMEMBERED, 0)
        if first > self.since:
            self.since = first
            self._paid = {seat: paid for seat, paid in self._paid.items() if seat[:2] >= first}


class NoPayments(Payments):
    """For a terminal with books of its own. It is given every settlement, repeats included."""

    def take(self, settlement: Settlement) -> Settled:
        # Should the bookmark later be used without those books, no old coup is taken for unpaid.
        self.since = max(self.since, (settlement.shoe, settlement.coup + 1))
        return Settled(self._table, settlement, None)
