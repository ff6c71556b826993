"""What a dealer or a supervisor can do."""

from controller.game.cards import DECK
from controller.game.tableau import breach
from controller.table import plain_reader, shoe
from controller.table.betting import close_betting, forgo_betting, open_betting
from controller.table.checks import complete_hands, fault, result_of
from controller.table.dealing import first_card_missed, record
from controller.table.ending import announce, end_coup, review
from controller.table.facts import (
    CardRemoved,
    Correction,
    Declined,
    ExtraSettled,
    HandedOver,
    HandTurned,
    Marked,
    Queued,
    Reading,
    Void,
)
from controller.table.inputs import Action, Correct
from controller.table.offers import needs_supervisor, offered, rebuilt, slot_to_key, slots_to_turn
from controller.table.smart_shoe import clear_errors
from controller.table.state import State
from controller.table.turn import Turn
from controller.table.wagers import return_slips, settlements


def act(turn: Turn, action: Action) -> None:
    state = turn.state
    if declined := _objection(state, action):
        turn.emit(declined)
        return
    match action.name:
        case "open-betting":
            if state.dealing_a_void_coup:
                turn.emit(Marked("in-step"))
            if state.coup.doubts and not state.slips.terminals:
                turn.emit(Marked("vouched"))  # no card is out, so none was missed
            open_betting(turn)
        case "close-betting":
            close_betting(turn, "dealer")
        case "turn":
            turn.emit(HandTurned(slots_to_turn(state)))
        case "key-card" | "replace-card":
            _key(turn, action)
        case "take-back":
            _take_back(turn)
        case "rebuild":
            _rebuild(turn)
        case "discard-extra" | "keep-extra":
            _settle_extra(turn, keep=action.name == "keep-extra")
        case "confirm":
            _confirm(turn)
        case "void":
            forgo_betting(turn, "void")
            end_coup(turn, Void("supervisor"))
        case "pause":
            close_betting(turn, "paused")
            turn.emit(Marked("paused"))
        case "resume":
            turn.emit(Marked("resumed"))
        case "end-burn":
            shoe.end_burn(turn)
        case "cut-card":
            shoe.cut_card(turn)
        case "new-shoe":
            shoe.change_shoe(turn, action.label)
        case "clear-shoe":
            turn.emit(Marked("shoe-cleared"))
        case "clear-error":
            clear_errors(turn)
        case "acknowledge":
            turn.emit(Marked("acknowledged"))
        case "handover":
            turn.emit(HandedOver(action.dealer or action.by))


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
    if needs_supervisor(state, action.name) and not action.supervisor:
        return Declined("supervisor", f"{action.name} needs a supervisor")
    if action.name not in ("key-card", "replace-card"):
        return None
    if action.card not in DECK:
        return Declined("invalid", "name a card by rank and suit, such as TH")
    dealt = state.coup.cards.get(action.slot) if action.slot else None
    if action.name == "replace-card" and not (dealt and dealt.public):
        return Declined("invalid", "name the place of a card that is face up")
    if action.name == "key-card" and dealt and dealt.value:
        return Declined("invalid", "that place has a card; replace it instead")
    return None


def _key(turn: Turn, action: Action) -> None:
    state = turn.state
    if state.shoe.burning and state.rules.scanner != "shoe":
        shoe.burn(turn, action.card)
        return
    witnessed = state.rules.scanner != "none" or state.rules.camera
    if not state.coup.cards:
        # The table counted on a witness to close betting, unless it knew that it had none.
        relied = witnessed and state.sight.blind_since_ms is None
        if relied and state.coup.closed_by != "dealer" and not state.coup.committed:
            first_card_missed(turn)
        plain_reader.start(turn)
    slot = action.slot or slot_to_key(turn.state)
    if slot is None:
        return
    # On a table of keyed cards, keying is no mishap.
    if action.name == "replace-card" or witnessed:
        turn.emit(Marked("edited"))
    record(turn, Reading(slot, "dealer", "key", action.card))


def _take_back(turn: Turn) -> None:
    coup = turn.state.coup
    found = fault(turn.state)
    turn.emit(Marked("edited"))
    if found and found.reason == "unreadable-card" and found.slot and found.slot in coup.cards:
        # It was no card, or was read again: those behind it move up.
        slots = list(coup.cards)
        slots = slots[slots.index(found.slot) :]
        if turn.state.rules.scanner == "reader":
            turn.emit(Queued((*(coup.cards[slot].value for slot in slots[1:]), *coup.queued)))
        else:
            slots = slots[:1]
        for slot in reversed(slots):
            turn.emit(CardRemoved(slot))
    elif coup.queued:
        turn.emit(Queued(coup.queued[:-1]))
    else:
        turn.emit(CardRemoved(list(coup.cards)[-1]))


def _rebuild(turn: Turn) -> None:
    hands = rebuilt(turn.state.coup)
    if hands is None:
        return
    laid, spare = hands
    turn.emit(Marked("edited"))
    for slot, dealt in turn.state.coup.cards.items():
        if laid.get(slot) != dealt.public:
            turn.emit(CardRemoved(slot))
    for slot, card in laid.items():
        if slot not in turn.state.coup.cards:
            turn.emit(Reading(slot, "dealer", "key", card))
            turn.emit(HandTurned((slot,)))
    announce(turn)
    for card in spare:
        shoe.set_aside(turn, card, seen=True)


def _settle_extra(turn: Turn, *, keep: bool) -> None:
    state = turn.state
    if state.kept and not (state.extras or state.coup.cards):
        turn.emit(Marked("kept-discarded"))
        shoe.count_check(turn, state.kept.card)
        return
    if not turn.state.extras:
        _rebuild(turn)
    if not turn.state.extras:
        return
    if not keep:
        shoe.discard_extra(turn)
        return
    if turn.state.extras[0].seen and not turn.state.coup.cards:
        close_betting(turn, "kept-card")
        return_slips(turn)
    turn.emit(ExtraSettled("kept"))


def _confirm(turn: Turn) -> None:
    hands = complete_hands(turn.state.coup)
    if hands:
        end_coup(turn, result_of(*hands))
    else:
        turn.emit(Marked("checked"))
        review(turn)


def correct(turn: Turn, correction: Correct) -> None:
    past, hands = correction.past, (correction.player, correction.banker)
    if not correction.supervisor:
        turn.emit(Declined("supervisor", "a correction needs a supervisor"))
    elif past is None:
        turn.emit(Declined("invalid", "the journal has no such finished coup"))
    elif correction.revision not in (None, past.corrections + 1):
        turn.emit(Declined("stale", "that coup has been corrected since"))
    elif problem := _unsound(correction):
        turn.emit(Declined("invalid", problem))
    else:
        result = result_of(*hands) if any(hands) else None
        # Revisions may have gone with a lost tail, but none was as high as `seq` is now.
        revision = (turn.state.seq if past.tail_lost_since else past.corrections) + 1
        place = (correction.coup, correction.shoe, past.round)
        restated = vars(result) if result else {}
        turn.emit(Correction(past.seq, revision, correction.why, not result, **restated), *place)
        for settlement in settlements(past.slips, result, "correction", revision):
            turn.emit(settlement, *place)


def _unsound(correction: Correct) -> str | None:
    player, banker = correction.player, correction.banker
    if not correction.why.strip():
        return "a correction needs a reason"
    if not player and not banker:
        return None
    if max(len(player), len(banker)) > 3 or not all(card in DECK for card in player + banker):
        return "each hand is two or three cards, named by rank and suit"
    broken = breach(player, banker)
    return f"those hands break the rules: {broken.rule}" if broken else None
