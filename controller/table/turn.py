"""The facts that one input causes, each folded in as it is decided."""

from controller.game.tableau import Slot
from controller.table.entries import Entry
from controller.table.facts import Fact, Irregularity, Reason
from controller.table.fold import evolve
from controller.table.inputs import Moment
from controller.table.state import State


class Turn:
    def __init__(self, state: State, now: Moment, chain: str) -> None:
        self.state = state
        self.now = now
        self.chain = chain
        self.entries: list[Entry] = []

    def emit(
        self, fact: Fact, coup: int | None = None, shoe: int | None = None, round: str = ""
    ) -> None:
        """Record a fact about the present coup, unless another is named."""
        state = self.state
        number = None
        if fact.kind != "note":
            number = (state.seq if fact.kind == "event" else state.ledger) + 1
        about = state.last if state.last and coup == state.last.number else state.coup
        place = (shoe or state.shoe.number, coup or state.coup.number)
        entry = Entry(fact, *place, number, self.now, state.table, round or about.round)
        self.entries.append(entry)
        self.state = evolve(state, entry)

    def report(self, reason: Reason, detail: str) -> None:
        """Record an irregularity that holds nothing up, against the coup on show."""
        self.emit(Irregularity(reason, detail), self.state.coup_on_show.number)

    def hold(self, reason: Reason, detail: str, slot: Slot | None = None) -> None:
        """Record an irregularity that the present coup cannot end without settling."""
        fact = Irregularity(reason, detail, held=True, slot=slot)
        if fact not in self.state.coup.doubts:
            self.emit(fact)
