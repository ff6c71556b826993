"""What a run of coups adds up to, and what chance would give."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from math import sqrt
from typing import NamedTuple

from controller.audit.coups import Coup, Selection
from controller.audit.days import Days
from controller.audit.report.camera import Agreement
from controller.audit.report.money import MOST_LISTED, Money, Sum
from controller.audit.setups import Currency
from controller.game.cards import DECK, RANKS
from controller.game.odds import event_counts, sequences
from controller.game.tableau import Winner

_USUAL_SIGMAS = 1.96  # chance stays within this 19 times in 20
_USUAL_DECKS = 8
_EVERY_COUP, _UTC_DAYS = Selection(), Days()

# Each outcome, with its name among the exact odds.
OUTCOMES = {
    "Banker": "banker",
    "Player": "player",
    "Tie": "tie",
    "Natural": "natural",
    "Player pair": "pair_one_hand",
    "Banker pair": "pair_one_hand",
}


@dataclass
class Frequency:
    seen: int = 0
    expected: float = 0
    variance: float = 0

    @property
    def margin(self) -> float:
        """Counts are whole, so half of one is allowed for."""
        return _USUAL_SIGMAS * sqrt(self.variance) + 0.5

    @property
    def unusual(self) -> bool:
        return abs(self.seen - self.expected) > self.margin


class Beat(NamedTuple):
    wall_ms: int
    shoe: int
    coup: int
    seconds: float
    troubled: bool


@dataclass
class Totals:
    coups: int = 0  # with those that have a mishap and no ending yet
    unfinished: int = 0
    troubled: int = 0
    voids: int = 0
    corrected: int = 0
    timed: int = 0
    seconds: float = 0
    first_ms: int = 0
    last_ms: int = 0
    money: dict[Currency, Sum] = field(default_factory=lambda: defaultdict(Sum))
    winners: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    dealers: Counter[str] = field(default_factory=Counter)
    tables: Counter[str] = field(default_factory=Counter)

    def add(self, coup: Coup, money: Sum) -> None:
        self.first_ms = min(self.first_ms, coup.wall_ms) if self.coups else coup.wall_ms
        self.last_ms = max(self.last_ms, coup.wall_ms)
        self.coups += 1
        self.dealers[coup.dealer] += 1
        self.tables[coup.table] += 1
        if is_troubled(coup):
            self.troubled += 1
            self.unfinished += not coup.finished
            self.voids += coup.status == "void"
            self.corrected += coup.revision > 0
            self.reasons.update({mishap.reason for mishap in coup.mishaps})
        if money.slips:
            self.money[coup.setup.currency].add(money.slips, money.turnover, money.returns)
        if coup.result:
            self.winners[coup.result.winner] += 1
        if coup.seconds is not None:
            self.timed += 1
            self.seconds += coup.seconds

    @property
    def an_hour(self) -> float | None:
        return 3600 * self.timed / self.seconds if self.seconds > 0 else None


def is_troubled(coup: Coup) -> bool:
    return bool(coup.mishaps or coup.revision or coup.status == "void")


class Figures:
    """With `several` tables, nothing is kept for each coup or shoe."""

    def __init__(
        self,
        coups: Iterable[Coup],
        wanted: Selection = _EVERY_COUP,
        days: Days = _UTC_DAYS,
        *,
        several: bool = False,
    ) -> None:
        """Of the coups that are not `wanted`, only corrections made in that time are taken."""
        self.days, self.several = days, several
        self.all, self.money = Totals(), Money()
        self.dealers: dict[str, Totals] = defaultdict(Totals)
        self.tables: dict[str, Totals] = defaultdict(Totals)
        self.shoes: dict[int, Totals] = defaultdict(Totals)
        self.outcomes = {name: Frequency() for name in OUTCOMES}
        self.ranks = {rank: Frequency() for rank in RANKS}
        self.camera = Agreement(days)
        self.beats: list[Beat] = []
        self.troubled: list[Coup] = []
        self.first_shoe: list[Winner] = []
        for _, shoe in groupby(filter(wanted.is_by_dealer, coups), lambda c: (c.table, c.shoe)):
            self._cards: Counter[int] = Counter()  # by the shoe's decks
            for coup in shoe:
                self._take(coup, wanted)
            self._expect_ranks()

    def _take(self, coup: Coup, wanted: Selection) -> None:
        counted = wanted.spans(coup.wall_ms)
        for correction in coup.corrections:
            late = correction.wall_ms >= self.days.closing_ms(self.days.day_of(coup.wall_ms))
            if late and (counted or wanted.spans(correction.wall_ms)):
                self.money.add_late(coup, correction, counted=counted)
        if counted:
            money = self.money.add(coup)
            if coup.finished or coup.mishaps:
                self._add(coup, money)

    def _add(self, coup: Coup, money: Sum) -> None:
        part = self.tables[coup.table] if self.several else self.shoes[coup.shoe]
        for totals in (self.all, self.dealers[coup.dealer], part):
            totals.add(coup, money)
        troubled = is_troubled(coup)
        if coup.seconds is not None and not self.several:
            self.beats.append(Beat(coup.wall_ms, coup.shoe, coup.coup, coup.seconds, troubled))
        if troubled and len(self.troubled) < MOST_LISTED:
            self.troubled.append(coup.without_ledger())
        if (result := coup.result) is None:
            return
        if not self.several:
            self.camera.add(coup)
        if len(self.shoes) == 1:
            self.first_shoe.append(result.winner)
        decks = coup.decks or _USUAL_DECKS
        happened = {
            result.winner.title(): True,
            "Natural": result.natural,
            "Player pair": result.player_pair,
            "Banker pair": result.banker_pair,
        }
        for name, chance in _chances(decks).items():
            frequency = self.outcomes[name]
            frequency.seen += bool(happened.get(name))
            frequency.expected += chance
            frequency.variance += chance * (1 - chance)
        for card in result.player + result.banker:
            self.ranks[card[0]].seen += 1
            self._cards[decks] += 1

    def _expect_ranks(self) -> None:
        """Cards are not put back, so a shoe dealt deep can stray very little."""
        chance = 1 / len(RANKS)
        for decks, dealt in self._cards.items():
            size = decks * len(DECK)
            # More cards than a shoe holds means that it was reshuffled unannounced.
            left = (size - dealt) / (size - 1) if dealt <= size else 1
            for frequency in self.ranks.values():
                frequency.expected += dealt * chance
                frequency.variance += dealt * chance * (1 - chance) * left


@cache
def _chances(decks: int) -> dict[str, float]:
    counts = event_counts(decks)
    return {name: counts[event] / sequences(decks) for name, event in OUTCOMES.items()}
