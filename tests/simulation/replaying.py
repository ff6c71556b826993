"""The fifth promise: the journal passes its audit, and its inputs give all the rest again."""

from functools import partial

from controller.audit.auditor import Auditor, Breach
from controller.journal.records import FIRST_HASH, body_of, entry_content, read_input
from controller.journal.recovery import coup_records
from controller.table import State, step
from tests.simulation.promises import Broken


def check_replay(journal):
    state, chain, expected = State(), FIRST_HASH, []
    auditor = Auditor(partial(coup_records, journal))
    for record in journal.records():
        try:
            auditor.take(record, body_of(record), chain)
        except Breach as breach:
            raise Broken(5, f"record {record.id} {breach}: {record.content}") from None
        if record.kind == "input" and not expected:
            state, entries = step(state, *read_input(record), chain.hex())
            expected = [entry_content(entry) for entry in reversed(entries)]
        elif (replayed := expected.pop() if expected else None) != record[1:-1]:
            raise Broken(5, f"record {record.id} is {record.content}, but replays as {replayed}")
        chain = record.hash
    if expected:
        raise Broken(5, f"the journal lacks {expected[-1]}")
