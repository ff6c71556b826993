"""What was staked and returned. Amounts in different currencies are never added together."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from controller.audit.coups import Coup, Restatement
from controller.audit.ledger import postings, settled, unsettled
from controller.audit.setups import Currency

MOST_LISTED = 2000
GROUPS = ("table", "bet", "dealer", "terminal")


@dataclass(slots=True)
class Sum:
    slips: int = 0
    turnover: int = 0
    returns: int = 0

    def add(self, slips: int, turnover: int, returns: int) -> None:
        self.slips += slips
        self.turnover += turnover
        self.returns += returns

    @property
    def house_win(self) -> int:
        return self.turnover - self.returns


class Takings:
    """In one currency."""

    def __init__(self) -> None:
        self.all, self.void, self.unsettled = Sum(), Sum(), Sum()
        self.by: dict[str, dict[str, Sum]] = {group: defaultdict(Sum) for group in GROUPS}


class LateCorrection(NamedTuple):
    coup: Coup
    correction: Restatement
    house_win: int  # what it changed that by
    counted: bool  # otherwise it is to a coup from before the report's time


class Money:
    def __init__(self) -> None:
        self.takings: dict[Currency, Takings] = defaultdict(Takings)
        self.unsettled: list[tuple[Coup, dict[str, Any]]] = []
        self.late: list[LateCorrection] = []
        self.late_count = 0

    def add(self, coup: Coup) -> Sum:
        """Gives the coup's own sum."""
        own = Sum()
        if not coup.ledger:
            return own
        takings = self.takings[coup.setup.currency]
        bets, terminals = takings.by["bet"], takings.by["terminal"]
        for (terminal, _), paid in settled(coup).items():
            stakes, returned = paid["bets"], paid["returned"]
            for bet, stake in stakes.items():
                bets[bet].add(1, stake, returned[bet])
            amounts = sum(stakes.values()), sum(returned.values())
            terminals[terminal].add(1, *amounts)
            own.add(1, *amounts)
        if own.slips:
            sums = [takings.all, takings.by["table"][coup.table], takings.by["dealer"][coup.dealer]]
            for each in sums + [takings.void] * (coup.status == "void"):
                each.add(own.slips, own.turnover, own.returns)
        for slip in unsettled(coup):
            takings.unsettled.add(1, sum(slip.fields["bets"].values()), 0)
            if len(self.unsettled) < MOST_LISTED:
                self.unsettled.append((coup.without_ledger(), slip.fields))
        return own

    def add_late(self, coup: Coup, correction: Restatement, *, counted: bool) -> None:
        self.late_count += 1
        if len(self.late) < MOST_LISTED:
            change = sum(
                posting.turnover - posting.returns
                for posting in postings(coup)
                if posting.line.fields.get("revision") == correction.revision
            )
            self.late.append(LateCorrection(coup.without_ledger(), correction, change, counted))
