"""The overhead camera: a check on the scanner, and its stand-in."""

from dataclasses import replace

from controller.game.felt import Box, Felt
from controller.game.tableau import SLOTS, Slot
from controller.table.checks import place_name
from controller.table.dealing import begin_coup, record
from controller.table.ending import abandon, dispute
from controller.table.facts import Marked, Pictured, Queued, Reading, Result, SightChanged
from controller.table.state import State
from controller.table.turn import Turn


def look(turn: Turn, felt: Felt) -> None:
    state = turn.state
    if not state.sight.camera_ok:
        return
    if not felt.boxes:
        _cleared(turn)
    elif state.sight.felt_stale:
        _look_back(turn, felt)
    elif not state.coup.cards and (state.shoe.burning or state.shoe.ended):
        _set_stale(turn, True)  # cards shown between shoes belong to no coup
    else:
        _look(turn, felt)


def _set_stale(turn: Turn, stale: bool) -> None:
    turn.emit(SightChanged(replace(turn.state.sight, felt_stale=stale)))


def _cleared(turn: Turn) -> None:
    coup = turn.state.coup
    if turn.state.sight.felt_stale:
        _set_stale(turn, False)
    elif not coup.swept and any(dealt.sighted for dealt in coup.cards.values()):
        turn.emit(Marked("swept"))


def _look_back(turn: Turn, felt: Felt) -> None:
    """The last coup's cards are still down, unless the camera missed their clearing."""
    state = turn.state
    coup, last = state.coup, state.last
    if state.slips.terminals and coup.betting == "closed" and not state.sight.link_up:
        turn.hold("blind", "cards are down that the table did not see dealt")
    if coup.cards or coup.closed_by == "blind" or not (last and isinstance(last.ending, Result)):
        return
    if felt.picture:
        turn.emit(Pictured(felt.picture, felt.picture_hash), last.number)
    for box in felt.boxes:
        dealt = last.cards.get(box.slot)
        if box.card and not (dealt and (dealt.keyed or dealt.value == box.card)):
            dispute(turn, f"the camera sees {place_name(box.slot)} as {box.card}")


def _look(turn: Turn, felt: Felt) -> None:
    state = turn.state
    if state.coup.swept:
        if state.rules.scanner == "shoe" and state.sight.link_up:
            turn.emit(Marked("unswept"))  # the shoe would have told of a new coup
        else:
            abandon(turn, "unfinished-coup", "new cards were dealt before this coup had a result")
    if not turn.state.coup.cards:
        begin_coup(turn)
    if felt.picture:
        turn.emit(Pictured(felt.picture, felt.picture_hash))
    boxes = {box.slot: box for box in felt.boxes}
    cards = turn.state.coup.cards
    vacant = [slot for slot, dealt in cards.items() if dealt.drawn and slot not in boxes]
    for slot in SLOTS:
        if slot in boxes:
            unplaced = slot not in cards and vacant and state.sight.link_up
            if unplaced or _moved_twin(turn.state, slot, vacant):
                detail = f"{place_name(vacant[-1])} is not in its box, and another box is filled"
                turn.hold("wrong-hand", detail, slot)
            _see(turn, boxes[slot])


def _moved_twin(state: State, slot: Slot, vacant: list[Slot]) -> bool:
    """One card that a reader read twice, moved from box to box, would be seen in both."""
    cards = state.coup.cards
    if state.rules.scanner != "reader" or slot not in cards or cards[slot].sighted:
        return False
    return any(cards[left].sighted and cards[left].value == cards[slot].value for left in vacant)


def _see(turn: Turn, box: Box) -> None:
    dealt = turn.state.coup.cards.get(box.slot)
    if dealt is None:
        if queued := turn.state.coup.queued:
            # The reader had this card already, and was waiting to learn its place.
            turn.emit(Queued(queued[1:]))
            record(turn, Reading(box.slot, "scanner", "draw", queued[0]))
        record(turn, Reading(box.slot, "camera", box.face, box.card, box.guesses))
    elif dealt.keyed or dealt.disputed:
        return  # a person has settled it, or must
    elif box.card and box.card != dealt.camera:
        if dealt.camera and not dealt.scanner:
            readings = f"the camera read {dealt.camera}, then {box.card}"
            turn.hold("camera-disagrees", f"{place_name(box.slot)}: {readings}", box.slot)
        record(turn, Reading(box.slot, "camera", "up", box.card))
    elif not dealt.camera and (box.face, box.guesses) != (dealt.sighted, dealt.guesses):
        record(turn, Reading(box.slot, "camera", box.face, None, box.guesses))
