"""The table's procedure. Pure: time comes in as an argument.

`step` decides which facts an input causes, and `evolve` folds one fact into the state. The
daemon, replay, recovery and verification all run this pair:

    state, entries = step(State(), Booted(HouseRules()), now)
    state, entries = step(state, LinkChanged(up=True), now)
    state, entries = step(state, Scanned(Drawn("player_1", "AS")), now)
    events = [as_message(entry) for entry in entries if entry.fact.kind == "event"]
"""

from controller.table.entries import Entry, as_message
from controller.table.fold import evolve
from controller.table.procedure import PROCEDURE, step
from controller.table.state import State

__all__ = ["PROCEDURE", "Entry", "State", "as_message", "evolve", "step"]
