"""The fifth promise: the journal's inputs alone give all the rest of it again."""

from controller.journal.records import FIRST_HASH, entry_content, read_input
from controller.table import State, step
from tests.simulation.promises import Broken


def check_replay(journal):
    state, chain, expected = State(), FIRST_HASH, []
    for record in journal.records():
        if record.kind == "input" and not expected:
            state, entries = step(state, *read_input(record), chain.hex())
            expected = [entry_content(entry) for entry in reversed(entries)]
        elif (replayed := expected.pop() if expected else None) != record[1:-1]:
            raise Broken(5, f"record {record.id} is {record.content}, but replays as {replayed}")
        chain = record.hash
    if expected:
        raise Broken(5, f"the journal lacks {expected[-1]}")
