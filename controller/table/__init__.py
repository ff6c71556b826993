"""The table's procedure. Pure: time comes in as an argument.

`step` decides which facts an input causes, and `evolve` folds one fact into the state. To check
the procedure, start with its two tables: `phases.py` and `doubts.py`.
"""

from controller.table.entries import Entry, as_message
from controller.table.fold import evolve
from controller.table.procedure import step
from controller.table.rules import PROCEDURE
from controller.table.state import State

__all__ = ["PROCEDURE", "Entry", "State", "as_message", "evolve", "step"]
