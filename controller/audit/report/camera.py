"""The report's section on whether the camera is ready to stand in for the scanner."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from controller.audit.agreement import Match
from controller.audit.coups import Coup
from controller.audit.days import Days
from controller.audit.report.markup import element, section, table, tiles
from controller.game.cards import DECK, Card

NAMES: dict[Match, str] = {
    "agreed": "Agreed",
    "unsure": "Unsure",
    "unseen": "Not seen",
    "differed": "Differed",
}
MOST_HOURS = 7 * 24


class Agreement:
    def __init__(self, days: Days) -> None:
        self._days = days
        self.all: Counter[Match] = Counter()
        self.by_card: dict[Card, Counter[Match]] = defaultdict(Counter)
        self.by_hour: dict[str, Counter[Match]] = defaultdict(Counter)

    def add(self, coup: Coup) -> None:
        """Only for a coup with a result, since a void one may have cards that stayed hidden."""
        if not coup.witnesses.scanned:
            return
        hour = f"{self._days.local(coup.wall_ms):%Y-%m-%d %H}:00"
        for card, match in coup.witnesses.matches():
            for counts in (self.all, self.by_card[card], self.by_hour[hour]):
                counts[match] += 1

    def section(self) -> str:
        """Nothing, unless a scanner and a camera both ran."""
        if self.all.total() == self.all["unseen"]:
            return ""
        cards = [(card, self.by_card[card]) for card in DECK if card in self.by_card]
        cards.sort(key=lambda row: (-row[1]["differed"], row[1]["agreed"] / row[1].total()))
        hours = sorted(self.by_hour.items())
        shares = {
            name: f"{self.all[match] / self.all.total():.1%}" for match, name in NAMES.items()
        }
        return section(
            "Camera against scanner",
            "Each card that the scanner named in a coup with a result. A card is “not seen” if the "
            "camera was out of use, or had not seen it face up by the result. Where they differed, "
            "either device may have been wrong. The cards that fare worst come first."
            + f" Only the last {MOST_HOURS} hours are listed."
            * (len(hours) > MOST_HOURS),
            tiles({"Cards": self.all.total(), **shares})
            + _table("@Hour", hours[-MOST_HOURS:])
            + _table("Card", cards),
        )


def _table(heading: str, rows: Iterable[tuple[str, Counter[Match]]]) -> str:
    headings = (heading, "#Cards", *(f"#{name}" for name in NAMES.values()))
    cells = (
        (name, counts.total(), *(_share(counts[match], counts.total()) for match in NAMES))
        for name, counts in rows
    )
    return element("div", table(headings, cells), "money")


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count:,})" if count else "–"
