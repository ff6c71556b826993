"""Bringing back from the journal what the table needs: its state, old coups, old answers."""

import json
from collections.abc import Iterator

from controller.journal.reader import SENDABLE, Reader
from controller.journal.records import (
    UNREADABLE,
    Record,
    build,
    chained,
    read_entry,
    read_input,
    request_key,
)
from controller.journal.rounds import first_release_round
from controller.journal.schema import LANDMARK, too_new
from controller.table import PROCEDURE, State, evolve
from controller.table.facts import FACTS, SlipAccepted, SlipRefused
from controller.table.inputs import Bet, Moment, Past

# `Booted` comes next, and drops all that was timed.
_UNTIMED = Moment(0, 0)
_FIRST_RELEASE_NOTES = ("swiped", "frames-lost", "errors")
_NEEDED_NOTES = ("carried", "reading", "burnt")


class Altered(Exception):
    pass


def recover(journal: Reader) -> State:
    """Fold the current shoe, less the slips of its finished coups."""
    state = State()
    start = journal.shoe_start()
    if start is None:
        if journal.head()[0]:
            raise Altered("no shoe starts in it")
        return state
    clause = f"{LANDMARK} AND shoe = ? AND type != 'correction' ORDER BY coup DESC, id DESC"
    coup_start = journal.first(clause, start.shoe) or start
    writer = PROCEDURE
    for record in journal.select(
        "id >= ? AND (kind != 'input' OR type = 'Booted') "
        "AND (key IS NULL OR (type = 'slip' AND id > ?)) ORDER BY id",
        start.id,
        coup_start.id,
    ):
        _check(journal, record)
        if record.type in ("carried", "Booted"):
            writer = json.loads(record.body).get("procedure", 1)
        if record.kind != "input":
            state = _folded(state, record, writer)
    if writer == 1:
        state = _with_rounds(state, start)
    ledger = max(state.ledger, journal.last_number("ledger"))
    return state._replace(ledger=ledger, procedure=writer)


def _folded(state: State, record: Record, writer: int) -> State:
    """Another procedure's notes are its own affair, unless this one writes the same."""
    try:
        return evolve(state, read_entry(record, _UNTIMED))
    except UNREADABLE:
        known = record.type in FACTS or record.type in _FIRST_RELEASE_NOTES
        foreign = writer > PROCEDURE or (writer < PROCEDURE and known)
        if foreign and record.kind == "note" and record.type not in _NEEDED_NOTES:
            return state
        raise too_new(f"record {record.id} is a `{record.type}` that cannot be read") from None


def _with_rounds(state: State, start: Record) -> State:
    coup, last = (
        one and one._replace(round=first_release_round(start.hash, start.shoe, one.number))
        for one in (state.coup, state.last)
    )
    return state._replace(coup=coup or state.coup, last=last)


def _check(journal: Reader, record: Record) -> None:
    if chained(journal.hash_before(record.id), record.id, record.content) != record.hash:
        raise Altered(f"record {record.id} does not match its hash")


def past_coup(journal: Reader, shoe: int, coup: int, state: State) -> Past | None:
    """What a correction of that coup needs, or `None` if there is no such finished coup."""
    landmarks = journal.landmarks(shoe, coup)
    endings = [record for record in landmarks if record.type != "correction"]
    slips = _last_slips(journal, shoe, coup)
    # A coup cut off by a lost tail has slips and no ending.
    if not endings and not (slips and shoe < state.shoe.number):
        return None
    seq, corrections = endings[0].number if endings else None, len(landmarks) - len(endings)
    stands = json.loads(landmarks[-1].body) if landmarks else None
    hands = stands and (tuple(stands.get("player", ())), tuple(stands.get("banker", ())))
    return Past(seq, corrections, slips, round=_round(journal, shoe, coup), hands=hands)


def _round(journal: Reader, shoe: int, coup: int) -> str:
    for record in coup_records(journal, shoe, coup):
        if record.number and (stored := json.loads(record.body).get("round")):
            return str(stored)
    start = journal.shoe_start(shoe)
    return first_release_round(start.hash, shoe, coup) if start else ""


def _last_slips(journal: Reader, shoe: int, coup: int) -> tuple[SlipAccepted, ...]:
    slips: dict[tuple[str, int], SlipAccepted] = {}
    for record in coup_records(journal, shoe, coup):
        if record.type == "slip":
            slip = build(SlipAccepted, json.loads(record.body))
            slips[slip.terminal, slip.seat] = slip
        elif record.type == "marked" and json.loads(record.body)["mark"] == "slips-returned":
            slips.clear()
    return tuple(slip for slip in slips.values() if slip.bets)


def coup_records(journal: Reader, shoe: int, coup: int) -> Iterator[Record]:
    """The coup's records, from the end of the one before it to its own."""
    before = journal.landmarks(shoe, coup - 1)
    start = before[0] if before else journal.shoe_start(shoe)
    if start is None or start.shoe != shoe:
        return
    for record in journal.sound("id > ? ORDER BY id", start.id):
        if record.type == "carried":
            return
        if (record.shoe, record.coup) == (shoe, coup):
            yield record
            if record.type in ("result", "void"):
                return


def earlier_answer(journal: Reader, bet: Bet, shoe: int) -> str | None:
    """How this request was answered before: "accepted", or the reason for refusing it."""
    # An id is used once a shoe, so this looks back over the terminal's last few shoes.
    key = request_key(bet.terminal, bet.id)
    answers = list(journal.sound(f"key = ? AND {SENDABLE} ORDER BY id DESC LIMIT 4", key))
    for answer in answers:
        inputs = journal.sound("id < ? AND kind = 'input' ORDER BY id DESC LIMIT 1", answer.id)
        asked = next(inputs, None)
        if asked and read_input(asked)[0] == bet:
            if answer.type == SlipRefused.type:
                return str(json.loads(answer.body)["reason"])
            return "accepted"
    return "malformed" if answers and answers[0].shoe == shoe else None
