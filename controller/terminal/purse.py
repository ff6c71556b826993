"""Play money, for one seat at any number of tables."""

from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field

from controller.terminal.updates import Settled

FLOAT = 100_000  # minor units
MOST_SLIPS = 5000

Place = tuple[str, int, int]  # table, shoe, coup


@dataclass
class Slip:
    bets: Mapping[str, int] = field(default_factory=dict)
    returned: Mapping[str, int] | None = None
    revision: int = 0
    held: int = 0  # for a change that the table has yet to answer

    @property
    def staked(self) -> int:
        return sum(self.bets.values())


class Purse:
    def __init__(self) -> None:
        self.balance = FLOAT
        self.slips: OrderedDict[Place, Slip] = OrderedDict()

    def hold(self, place: Place, bets: Mapping[str, int]) -> Slip | None:
        """Set aside what the new slip needs besides the old one, unless funds are short."""
        slip = self.slips.get(place, Slip())
        more = max(0, sum(bets.values()) - slip.staked)
        if more and more > self.balance:
            return None
        self.balance -= more
        slip.held = more
        self.slips[place] = slip
        if len(self.slips) > MOST_SLIPS:
            self.slips.popitem(last=False)
        return slip

    def release(self, slip: Slip, accepted: Mapping[str, int] | None) -> None:
        self.balance += slip.held + slip.staked
        slip.held, slip.bets = 0, slip.bets if accepted is None else accepted
        self.balance -= slip.staked

    def credit(self, settled: Settled) -> None:
        settlement = settled.settlement
        slip = self.slips.get((settled.table, settlement.shoe, settlement.coup))
        # Any other slip was staked from an earlier purse.
        if slip and settled.change is not None:
            self.balance += settled.change
            slip.returned, slip.revision = settlement.returned, settlement.revision

    def forget(self, table: str) -> None:
        """The table has lost all memory of these slips, so their stakes come back."""
        for place in [place for place in self.slips if place[0] == table]:
            slip = self.slips.pop(place)
            if slip.returned is None:
                self.release(slip, {})

    @property
    def in_play(self) -> int:
        slips = self.slips.values()
        return sum(slip.held + (slip.staked if slip.returned is None else 0) for slip in slips)

    def top_up(self) -> None:
        self.balance = max(self.balance, FLOAT - self.in_play)
