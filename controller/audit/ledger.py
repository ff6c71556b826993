"""A coup's money, from the ledger lines that were sent to the wallet."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from controller.audit.coups import Coup
from controller.journal.trail import Line

Seat = tuple[str, int]


class Posting(NamedTuple):
    """What one line adds to the totals, so that postings can simply be summed."""

    line: Line
    turnover: int
    returns: int
    to_player: int


def postings(coup: Coup) -> Iterator[Posting]:
    """A stake leaves the player with the slip, but is turnover only once it is settled."""
    taken: dict[Seat, int] = {}
    paid: dict[Seat, tuple[int, int]] = {}
    for line in coup.ledger:
        fields = line.fields
        seat, stake = (fields["terminal"], fields["seat"]), sum(fields["bets"].values())
        # For a settlement this is 0, unless the slip went with a lost tail.
        debit, taken[seat] = stake - taken.get(seat, 0), stake
        if line.type == "slip":
            yield Posting(line, 0, 0, -debit)
            continue
        returned = sum(fields["returned"].values())
        if fields["cause"] == "returned":
            del taken[seat]
            yield Posting(line, 0, 0, returned - debit)
        else:
            (staked_before, returned_before), paid[seat] = paid.get(seat, (0, 0)), (stake, returned)
            credit = returned - returned_before
            yield Posting(line, stake - staked_before, credit, credit - debit)


def settled(coup: Coup) -> Mapping[Seat, Mapping[str, Any]]:
    """Each seat's last settlement. A slip that went back before the coup ended has none."""
    return {
        (fields["terminal"], fields["seat"]): fields
        for line in coup.ledger
        if line.type == "settlement" and (fields := line.fields)["cause"] != "returned"
    }


def unsettled(coup: Coup) -> list[Line]:
    """The slips that stand with no settlement."""
    if coup.seq is not None and not coup.withdrawn:
        return []  # an ending and its settlements are committed together
    last = {(line.fields["terminal"], line.fields["seat"]): line for line in coup.ledger}
    return [line for line in last.values() if line.type == "slip" and line.fields["bets"]]
