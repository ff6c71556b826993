"""What a replay found: the table's events, or a readable line for each coup."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Literal

from pydantic_core import to_json

from controller.game.cards import Card
from controller.game.tableau import Slot, hands_of
from controller.table import Entry, as_message
from controller.table.facts import (
    CardDealt,
    CardRemoved,
    CardTurned,
    Correction,
    Irregularity,
    Result,
    ShoeEnded,
    ShoeStarted,
    Void,
)
from controller.words import counted

Discrepancy = Literal["tableau", "winner", "count", "journal"]

_DISCREPANCIES: dict[str, Discrepancy] = {
    "overdraw": "tableau",
    "missing-card": "tableau",
    "wrong-hand": "tableau",
    "verdict-mismatch": "winner",
    "impossible-card": "count",
}
_SUMMARY: dict[Discrepancy, str] = {
    "tableau": "against the tableau",
    "winner": "with a wrong stated result",
    "count": "with an impossible card",
    "journal": "where the journal's events are not those of its inputs",
}
_WINS = {"player": "Player wins", "banker": "Banker wins", "tie": "Tie"}


class Report:
    """With `as_json`, `write` gets events alone, and `file` is added to each if it is given."""

    def __init__(
        self, write: Callable[[str], object], *, as_json: bool = False, file: str | None = None
    ) -> None:
        self._write, self._as_json, self._file = write, as_json, file
        self.winners: Counter[str] = Counter()
        self.discrepancies: Counter[Discrepancy] = Counter()
        self._others: Counter[str] = Counter()
        self._remarks: list[str] = []
        self._held: list[tuple[str, Irregularity]] = []
        self._record_at_fault = False
        self._on_table: dict[Slot, Card] = {}

    def take(self, entries: Iterable[Entry], place: str) -> None:
        """The entries of one step."""
        for entry in entries:
            if entry.fact.kind == "event":
                self.take_published(entry, as_message(entry) if self._as_json else {}, place)

    def take_published(self, entry: Entry, message: dict[str, Any], place: str) -> None:
        if self._as_json:
            self._event(message, place)
        match fact := entry.fact:
            case CardDealt() | CardTurned():
                self._on_table[fact.slot] = fact.card or "--"
            case CardRemoved():
                self._on_table.pop(fact.slot, None)
            case ShoeStarted():
                self._on_table.clear()
            case Result():
                self._result(entry, fact, place)
                self._on_table.clear()
            case Void():
                self._void(entry, fact, place)
                self._on_table.clear()
            case Irregularity():
                self._irregularity(entry, fact, place)
            case Correction():
                now = "void" if fact.void else _hands(fact.player, fact.banker)
                self.note(place, f"corrected to {now}", entry)
            case ShoeEnded():
                cards = f"{fact.dealt} dealt, {fact.burnt} burnt, {fact.discarded} discarded"
                coups = counted(fact.coups, "coup")
                self.note(place, f"shoe {entry.shoe} ends after {coups}; cards: {cards}")

    def blame_the_record(self) -> None:
        """Whatever holds up the present coup is how it was written down, and is never put right."""
        self._record_at_fault = True

    def differs(self, place: str, how: str) -> None:
        """Only the first is told, since all that follows may differ because of it."""
        if not self.discrepancies["journal"]:
            self.discrepancies["journal"] += 1
            self._remarks.append(f"It first differs from its replay at {place}.")
            self.note(place, f"DISCREPANCY: {how}")

    def unplaced(self, place: str, cards: int) -> None:
        self._others["unplaced card"] += cards
        self.note(place, f"{counted(cards, 'card')} from here on cannot be placed with certainty")

    def left(self, place: str, cards: int) -> None:
        self._others["unplayed card"] += cards
        self.note(place, f"{cards} cards are left in the shoe, behind the last coup")

    def cardless(self, place: str) -> None:
        self._others["row with no cards"] += 1
        self.note(place, "this coup has no cards, so it is not checked")

    def skipped(self) -> None:
        self._others["item passed over"] += 1

    def uncounted(self, place: str) -> None:
        self._others["uncounted run"] += 1
        self.note(place, "this is longer than a shoe: every card is played, and no count is kept")

    def note(self, place: str, text: str, entry: Entry | None = None) -> None:
        if not self._as_json:
            coup = f"shoe {entry.shoe} coup {entry.coup}" if entry else ""
            self._write(f"{place:<13} {coup:<16} {text}\n")

    def end(self, place: str, damaged: int = 0) -> None:
        self._others["damaged frame"] += damaged
        if self._on_table:
            self._settle(None, *hands_of(self._on_table))
            self._remarks.append(f"It stops in mid-coup, at {place}.")

    def summary(self) -> str:
        wins = ", ".join(f"{hand} {self.winners[hand.lower()]:,}" for hand in ("Banker", "Player"))
        results = counted(self.winners.total(), "result")
        counts = [f"{results} ({wins}, tie {self.winners['tie']:,})"]
        counts += [counted(count, name) for name, count in self._others.items() if count]
        found = "No discrepancy."
        if total := self.discrepancies.total():
            kinds = (f"{n:,} {_SUMMARY[kind]}" for kind, n in sorted(self.discrepancies.items()))
            found = f"{counted(total, 'discrepancy')}: {', '.join(kinds)}."
        return " ".join([", ".join(counts) + ".", *self._remarks, found])

    def _event(self, message: dict[str, Any], place: str) -> None:
        if message["type"] == Irregularity.type:
            message = message | {"place": place}
        if self._file:
            message = message | {"file": self._file}
        self._write(to_json(message, ensure_ascii=True).decode() + "\n")

    def _result(self, entry: Entry, result: Result, place: str) -> None:
        if self._record_at_fault:
            self._settle(entry, result.player, result.banker)
        for held_at, held in self._held:
            self._others["irregularity"] += 1
            self.note(held_at, f"{held.reason}, put right: {held.detail}", entry)
        self._held.clear()
        self.winners[result.winner] += 1
        if self._as_json:
            return
        pairs = ", Player pair" * bool(result.player_pair) + ", Banker pair" * bool(
            result.banker_pair
        )
        player = f"Player {_cards(result.player):<8} = {result.player_total}"
        banker = f"Banker {_cards(result.banker):<8} = {result.banker_total}"
        self.note(place, f"{player}   {banker}   {_WINS[result.winner]}{pairs}", entry)

    def _irregularity(self, entry: Entry, fact: Irregularity, place: str) -> None:
        if fact.held:
            self._held.append((place, fact))
        elif fact.reason == "impossible-card":
            self.discrepancies["count"] += 1
            self.note(place, f"DISCREPANCY: {fact.detail}", entry)
        else:
            self._others["irregularity"] += 1
            self.note(place, f"{fact.reason}: {fact.detail}", entry)

    def _void(self, entry: Entry, void: Void, place: str) -> None:
        if not self._settle(entry, *hands_of(self._on_table)):
            self._others["void coup"] += 1
            self.note(
                place, "void" if void.reason == "supervisor" else f"void: {void.reason}", entry
            )

    def _settle(self, entry: Entry | None, *hands: Iterable[Card]) -> bool:
        """Account for what held up a coup and was not put right; say if it is a discrepancy."""
        kinds: set[Discrepancy] = set()
        for place, held in self._held:
            kind = _DISCREPANCIES.get(held.reason, "tableau" if self._record_at_fault else None)
            if kind and kind not in kinds:
                kinds.add(kind)
                self.note(place, f"DISCREPANCY: {held.detail} ({_hands(*hands)})", entry)
            else:
                self._others["irregularity"] += 1
                self.note(place, f"{held.reason}: {held.detail}", entry)
        self.discrepancies.update(kinds)
        self._held.clear()
        self._record_at_fault = False
        return bool(kinds)


def _cards(hand: Iterable[Card]) -> str:
    return " ".join(hand).replace("?", "")


def _hands(player: Iterable[Card], banker: Iterable[Card]) -> str:
    return f"Player {_cards(player)}, Banker {_cards(banker)}"
