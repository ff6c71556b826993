"""The dealer as a witness: keying cards, taking them back, and laying the hands out again."""

from dataclasses import replace

from controller.table import doubts, shoe
from controller.table.betting import forgo_betting
from controller.table.dealing import begin_coup, saw
from controller.table.ending import announce, raise_doubt
from controller.table.facts import CardRemoved, Reading
from controller.table.findings import overruled, wrong_cards
from controller.table.hands import rebuilt
from controller.table.inputs import Action
from controller.table.notes import HandTurned, Marked, Queued
from controller.table.prompts import KEY_IN, key_slot, prompt
from controller.table.turn import Turn


def key(turn: Turn, action: Action) -> None:
    state = turn.state
    if state.phase == "burning" and not state.rules.kind.runs_the_shoe:
        shoe.burn(turn, action.card)
        return
    slot, asking = action.slot or key_slot(state), prompt(state)
    if slot is None:
        return
    earlier = state.coup.cards[slot].readings.get("key") if slot in state.coup.cards else None
    asked = (asking.say in KEY_IN and asking.slot == slot) or (earlier and not earlier.unasked)
    unasked = (state.listening or state.watching) and not asked
    if not state.coup.cards:
        shoe.end_burn(turn)
        if unasked:
            forgo_betting(turn, "first-card-missed")
        begin_coup(turn)
    # On a table of keyed cards, keying is no mishap.
    if state.rules.has_device or action.name == "replace-card":
        raise_doubt(turn, doubts.EDITED)
    saw(turn, Reading(slot, "dealer", "key", action.card, unasked=unasked))


def take_back(turn: Turn) -> None:
    state = turn.state
    if state.phase == "burning":
        turn.emit(Marked("unburnt"))
        return
    cards, queued, wrong = state.coup.cards, state.coup.queued, wrong_cards(state)
    slots = list(cards)[-1:]
    if wrong and wrong.cause is doubts.UNREADABLE and wrong.slot and wrong.slot in cards:
        # It was no card, or was read again: those that were counted after it move up.
        slots, overrules = [wrong.slot], state.rules.kind.gives_verdict
        if state.rules.kind.is_counted:
            slots = list(cards)[list(cards).index(wrong.slot) :]
            behind = [cards[slot].scanned for slot in slots[1:] if "draw" in cards[slot].readings]
            turn.emit(Queued((*behind, *queued)))
    elif queued:
        slots, overrules = [], True
        turn.emit(Queued(queued[:-1]))
    else:
        last = cards[slots[0]]
        overrules = bool(last.readings.keys() & {"draw", "show"} or last.word("look"))
    raise_doubt(turn, doubts.REMOVED if overrules else doubts.EDITED)
    for slot in reversed(slots):
        turn.emit(CardRemoved(slot))


def rebuild(turn: Turn) -> None:
    """Each card takes its readings along, so no device's word is lost."""
    moves, cards = rebuilt(turn.state), turn.state.coup.cards
    doubt_removal(turn)
    raise_doubt(turn, doubts.EDITED)
    for old in moves:
        turn.emit(CardRemoved(old))
    for old, new in moves.items():
        if new is None:
            shoe.set_aside(turn, cards[old].public, seen=True)
            continue
        for reading in cards[old].readings.values():
            turn.emit(replace(reading, slot=new))
        turn.emit(HandTurned((new,)))
    announce(turn)


def doubt_removal(turn: Turn) -> None:
    """A card that is extra only because the dealer changed another may belong to the coup."""
    state = turn.state
    if any(overruled(state, place) for place in state.coup.cards.values()):
        raise_doubt(turn, doubts.REMOVED)
