"""On coups with no fault, this procedure publishes what the first release did."""

import json
from dataclasses import replace

import pytest

from controller.journal.reader import open_reader
from controller.journal.records import read_input, to_json
from controller.table import State, as_message, step
from controller.table.inputs import Action, Booted
from tests.support import golden

NEW_FIELDS = ("label", "reference", "chain")  # the chain covers notes too


def plain(message):
    return {name: value for name, value in message.items() if name not in NEW_FIELDS}


@pytest.mark.parametrize("name", golden.tables("clean-*"))
def test_the_same_inputs_give_the_same_events_and_ledger(name, tmp_path):
    golden.unpack(name, tmp_path)
    state, then, now = State(), [], []
    with open_reader(tmp_path / "table.db") as journal:
        records = list(journal.records(0))
    for record in records:
        if record.kind in ("event", "ledger"):
            then.append(plain(json.loads(record.body)))
        elif record.kind == "input":
            given, at = read_input(record)
            if isinstance(given, Action):
                given = replace(given, version=None)
            if isinstance(given, Booted) and not given.rules.has_device:
                state, entries = _boot_with_no_burn(given, at)
            else:
                state, entries = step(state, given, at)
            now += [plain(json.loads(to_json(as_message(one)))) for one in entries if one.number]
    assert sum(message["type"] == "result" for message in then) >= 20
    assert now == then


def _boot_with_no_burn(booted, at):
    """The first release did not ask a new keypad table for its burn, which was a fault."""
    state, entries = step(State(), replace(booted, rules=replace(booted.rules, burn="none")), at)
    return state._replace(rules=booted.rules), entries
