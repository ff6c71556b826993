"""The overhead camera: a check on the scanner, and its stand-in."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import permutations

from controller.game.felt import Box, Felt
from controller.game.tableau import SLOTS, Slot
from controller.table import doubts
from controller.table.betting import close_betting
from controller.table.dealing import begin_coup, drawn, partners, saw
from controller.table.ending import abandon, dispute, raise_doubt
from controller.table.facts import CardRemoved, Pictured, Reading, Result
from controller.table.hands import place_name
from controller.table.notes import Queued
from controller.table.state import Coup, State
from controller.table.turn import Turn


def look(turn: Turn, felt: Felt) -> None:
    state = turn.state
    if not state.sight.camera_ok:
        return
    if not felt.boxes:
        turn.sight(felt="clear")
        if state.coup.raised(doubts.LONG_GAP if state.coup.cards else doubts.UNSEEN_DEAL):
            _doubt_slips(turn, "cards were cleared away while the coup was in doubt")
    elif state.sight.felt == "stale":
        _look_back(turn, felt)
    elif not state.coup.cards and _no_new_coup(state, felt):
        close_betting(turn, "card")
        turn.sight(felt="stale")
        _look_back(turn, felt)
    else:
        _look(turn, felt)


def _doubt_slips(turn: Turn, detail: str) -> None:
    if turn.state.slips.terminals:
        raise_doubt(turn, doubts.SLIPS_OUTLIVED, detail)


def _no_new_coup(state: State, felt: Felt) -> bool:
    """The cards are shown between shoes, or are the last coup's, laid down after it ended."""
    if state.sight.felt == "owed" and state.last:
        boxes = _in_order(state, state.last, felt).values()
        return state.listening or all(box.card and not _differs(state.last, box) for box in boxes)
    return state.phase == "burning" or state.shoe.ended


def _differs(coup: Coup, box: Box) -> bool:
    return bool(box.card) and (box.slot not in coup.cards or coup.cards[box.slot].value != box.card)


def _in_order(state: State, coup: Coup, felt: Felt) -> dict[Slot, Box]:
    """Each box by its place. A hand's first two change places if that is how they are known."""
    seen = {box.slot: box.card for box in felt.boxes}
    partner = partners(state, coup)
    swapped: set[Slot] = set()
    for box in felt.boxes:
        other = partner.get(box.slot)
        if other is None or other not in coup.cards or not _differs(coup, box):
            continue
        known, own = coup.cards[other], coup.cards.get(box.slot)
        # One keyed card is no witness of the order: it may have been keyed into the wrong place.
        ordered = known.word("show", "draw", "look") or (own and own.value)
        if ordered and known.value == box.card != seen.get(other):
            swapped |= {box.slot, other}
    boxes = [replace(b, slot=partner[b.slot]) if b.slot in swapped else b for b in felt.boxes]
    return {box.slot: box for box in boxes}


def _look_back(turn: Turn, felt: Felt) -> None:
    """The last coup's cards are still down, unless the camera missed their clearing."""
    state = turn.state
    coup, last = state.coup, state.last
    news = _news(state, last, felt) if last and not coup.cards else []
    closed = state.phase not in ("betting", "waiting")
    if state.slips.terminals and closed and (news or not state.sight.link_up):
        raise_doubt(turn, doubts.UNSEEN_DEAL)
    if coup.cards or coup.closed_by == "blind" or not (last and isinstance(last.ending, Result)):
        return
    if felt.picture:
        turn.emit(Pictured(felt.picture, felt.picture_hash, last.round), last.number)
    for box in news:
        dispute(turn, f"the camera sees {place_name(box.slot)} as {box.card}")


def _news(state: State, last: Coup, felt: Felt) -> list[Box]:
    """The cards that are not the last coup's, unless a person has ruled on that reading."""
    return [
        box
        for slot, box in _in_order(state, last, felt).items()
        if _differs(last, box)
        and not (slot in last.cards and last.cards[slot].word("look") == box.card)
    ]


def _look(turn: Turn, felt: Felt) -> None:
    _compare_with_lifted(turn, felt)
    turn.sight(felt="occupied")
    if not turn.state.coup.cards:
        begin_coup(turn)
    if felt.picture:
        turn.emit(Pictured(felt.picture, felt.picture_hash, turn.state.coup.round))
    state = turn.state
    boxes = _in_order(state, state.coup, felt)
    for slot, other in permutations(SLOTS[4:]):
        if other in boxes and slot not in boxes and _has_moved(state.coup, slot, boxes[other]):
            turn.emit(CardRemoved(slot))
    for slot in SLOTS:
        if slot in boxes:
            if left := _misplaced(state, boxes, slot):
                detail = f"{place_name(left)} is not in its box, and another box is filled"
                raise_doubt(turn, doubts.WRONG_BOX, detail, slot)
            _see(turn, boxes[slot])


def _compare_with_lifted(turn: Turn, felt: Felt) -> None:
    """Once cards that were read have left the felt, those that come may be the next coup's."""
    state = turn.state
    if not (state.lifted or state.coup.raised(doubts.LIFTED)):
        return
    read = {slot: card for slot, one in state.coup.cards.items() if (card := one.word("look"))}
    if not read or (state.rules.kind.gives_verdict and state.listening):
        return
    raise_doubt(turn, doubts.LIFTED)
    back = {slot: box.card for slot, box in _in_order(state, state.coup, felt).items() if box.card}
    if any(read.get(slot, card) != card for slot, card in back.items()):
        abandon(turn, doubts.UNFINISHED, "new cards were dealt before this coup had a result")
    elif back.keys() - read.keys() and read.keys() - back.keys():
        raise_doubt(turn, doubts.EXCHANGED)
        _doubt_slips(turn, doubts.EXCHANGED.what)


def _has_moved(coup: Coup, slot: Slot, box: Box) -> bool:
    """A third card that the camera alone saw in one hand has now come to the other."""
    old, new = coup.cards.get(slot), coup.cards.get(box.slot)
    if old is None or old.readings.keys() != {"look"} or (new and new.face):
        return False
    return old.value in (None, box.card)


def _misplaced(state: State, boxes: Mapping[Slot, Box], slot: Slot) -> Slot | None:
    """The place of a drawn card that seems to lie in this box instead of its own."""
    cards = state.coup.cards
    vacant = [at for at, place in cards.items() if "draw" in place.readings and at not in boxes]
    if slot not in cards:
        return vacant[-1] if vacant and state.sight.link_up else None
    if cards[slot].face or not state.rules.kind.is_counted:
        return None
    # One card that a reader read twice, moved from box to box, would be seen in both.
    return next(
        (at for at in vacant if cards[at].face and cards[at].value == cards[slot].value), None
    )


def _see(turn: Turn, box: Box) -> None:
    coup = turn.state.coup
    place = coup.cards.get(box.slot)
    reading = Reading(box.slot, "camera", box.face, box.card, () if box.card else box.guesses)
    if place is None and coup.queued:
        # The reader had this card already, and was waiting to learn its place.
        turn.emit(Queued(coup.queued[1:]))
        saw(turn, drawn(box.slot, coup.queued[0]))
    if place and (earlier := place.word("look")):
        if place.disputed or box.card in (None, earlier):
            return
        if earlier == place.value and not place.word("show", "draw", "key"):
            detail = f"{place_name(box.slot)}: the camera read {earlier}, then {box.card}"
            raise_doubt(turn, doubts.CAMERA_CHANGED, detail, box.slot)
    if not place or place.readings.get("look") != reading:
        saw(turn, reading)
