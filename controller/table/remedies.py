"""What a dealer or a supervisor can do."""

from controller.game.cards import DECK
from controller.table import doubts, shoe
from controller.table.betting import close_betting, forgo_betting, open_betting
from controller.table.ending import end_coup, raise_doubt
from controller.table.facts import Declined, HandedOver, Void
from controller.table.findings import standing
from controller.table.hands import complete_hands, result_of, slots_to_turn
from controller.table.inputs import Action
from controller.table.notes import ExtraSettled, HandTurned, Marked
from controller.table.offers import offered, why_supervisor
from controller.table.state import State
from controller.table.trackers import keypad
from controller.table.turn import Turn
from controller.table.wagers import return_slips

_MARKS = {
    "pause": Marked("paused"),
    "resume": Marked("resumed"),
    "withdraw-cut-card": Marked("uncut"),
    "clear-shoe": Marked("shoe-cleared"),
    "acknowledge": Marked("acknowledged"),
}


def act(turn: Turn, action: Action) -> None:
    state = turn.state
    if declined := _objection(state, action):
        turn.emit(declined)
        return
    match action.name:
        case "open-betting":
            # The dealer's word is that no card is out, so none was missed.
            if state.scanner.behind == "astray":
                turn.track(behind=None)
            if state.coup.doubts and not state.slips.terminals:
                turn.emit(Marked("vouched"))
            open_betting(turn)
        case "close-betting":
            close_betting(turn, "dealer")
        case "turn":
            turn.emit(HandTurned(slots_to_turn(state)))
        case "key-card" | "replace-card":
            keypad.key(turn, action)
        case "take-back":
            keypad.take_back(turn)
        case "rebuild":
            keypad.rebuild(turn)
        case "discard-extra" | "keep-extra":
            _settle_extra(turn, keep=action.name == "keep-extra")
        case "confirm":
            _confirm(turn, action)
        case "void":
            shoe.end_burn(turn)
            forgo_betting(turn, "void")
            end_coup(turn, Void("supervisor"))
        case "end-burn":
            shoe.end_burn(turn)
        case "cut-card":
            shoe.cut_card(turn)
        case "new-shoe":
            shoe.change_shoe(turn, action.label)
        case "clear-error":
            turn.track(errors=())
        case "handover":
            turn.emit(HandedOver(action.by if action.dealer is None else action.dealer))
        case name:
            if name == "pause":
                close_betting(turn, "paused")
            turn.emit(_MARKS[name])


def _objection(state: State, action: Action) -> Declined | None:
    for meant, present in (
        (action.shoe, state.shoe.number),
        (action.coup, state.coup_on_show.number),
        (action.version, state.version),
    ):
        if meant is not None and meant != present:
            return Declined("stale", "the table has moved on")
    if action.name not in offered(state):
        return Declined("not-offered", f"{action.name} does not apply just now")
    if not action.supervisor and why_supervisor(state, action.name):
        return Declined("supervisor", f"{action.name} needs a supervisor")
    if action.name not in ("key-card", "replace-card"):
        return None
    if action.card not in DECK:
        return Declined("invalid", "name a card by rank and suit, such as TH")
    place = state.coup.cards.get(action.slot) if action.slot else None
    if action.name == "replace-card" and not (place and place.public):
        return Declined("invalid", "name the place of a card that is face up")
    if (
        action.name == "key-card"
        and place
        and place.value
        and not (place.disputed and place.public)
    ):
        return Declined("invalid", "that place has a card; replace it instead")
    return None


def _settle_extra(turn: Turn, *, keep: bool) -> None:
    state = turn.state
    if state.kept and not (state.extras or state.coup.cards):
        turn.emit(Marked("kept-discarded"))
        shoe.count_check(turn, state.kept.card)
        return
    if not state.extras:
        keypad.rebuild(turn)
    keypad.doubt_removal(turn)
    if not turn.state.extras:
        return
    if not keep:
        shoe.discard_extra(turn)
        return
    if turn.state.extras[0].seen and not state.begun:
        if state.phase == "betting" or state.slips.terminals:
            forgo_betting(turn, "kept-card")
        raise_doubt(turn, doubts.KEPT_CARD_SEEN)
    turn.emit(ExtraSettled("kept"))


def _confirm(turn: Turn, action: Action) -> None:
    hands = complete_hands(turn.state.coup)
    if hands is None:
        turn.emit(Marked("checked"))
        raise_doubt(turn, doubts.CHECKED_EARLY)
        return
    if any(doubt.cause.slips_back for doubt in standing(turn.state)):
        return_slips(turn)
    turn.signer = "supervisor" if action.supervisor else "dealer"
    end_coup(turn, result_of(*hands))
