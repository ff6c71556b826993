"""The facts that one input causes, each checked and folded in as it is decided."""

from dataclasses import replace
from typing import Any

from controller.table.entries import Entry
from controller.table.facts import Fact
from controller.table.fold import evolve
from controller.table.inputs import Moment
from controller.table.invariants import Signer, check
from controller.table.state import State


class Turn:
    def __init__(self, state: State, now: Moment, chain: str) -> None:
        self.state, self.now, self.chain = state, now, chain
        self.entries: list[Entry] = []
        self.signer: Signer = None  # who confirms

    def emit(self, fact: Fact, coup: int = 0, shoe: int = 0, round: str = "") -> None:
        """Record a fact about the present coup, unless another is named."""
        state, number = self.state, None
        if fact.kind != "note":
            number = (state.seq if fact.kind == "event" else state.ledger) + 1
        about = state.last if state.last and coup == state.last.number else state.coup
        shoe, coup = shoe or state.shoe.number, coup or about.number
        entry = Entry(fact, shoe, coup, number, self.now, state.table, round or about.round)
        self.state = evolve(state, entry)
        check(state, fact, self.state, self.signer)
        self.entries.append(entry)

    def sight(self, **changes: Any) -> None:
        if (sight := replace(self.state.sight, **changes)) != self.state.sight:
            self.emit(sight)

    def track(self, **changes: Any) -> None:
        if not changes.items() <= vars(self.state.scanner).items():
            self.emit(replace(self.state.scanner, **changes))
