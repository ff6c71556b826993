"""Which actions apply just now, and which of them need a supervisor."""

from controller.game.cards import Card
from controller.game.tableau import HAND_OF, SLOTS, Slot, lay_out
from controller.table.betting import bar
from controller.table.checks import FIRST_FOUR, complete_hands, fault, known_hands, wanted_slot
from controller.table.inputs import ActionName
from controller.table.state import Coup, State


def offered(state: State) -> list[ActionName]:
    """The likeliest come first."""
    coup, shoe, rules = state.coup, state.shoe, state.rules
    found = fault(state)
    idle = not coup.cards
    overdrawn = bool(found and found.reason == "overdraw" and rebuilt(coup))
    # A shoe settles its own extra cards, by its own buttons.
    extra = overdrawn or bool(state.extras and not (rules.scanner == "shoe" and state.errors))
    misdealt = any(doubt.reason in ("wrong-hand", "overdraw") for doubt in coup.doubts)
    applies: dict[ActionName, bool] = {
        "turn": bool(slots_to_turn(state)),
        "end-burn": shoe.burning,
        "rebuild": bool((found or misdealt) and not overdrawn and rebuilt(coup)),
        "confirm": not idle and not found and bool(coup.doubts or complete_hands(coup)),
        "discard-extra": extra or (idle and state.kept is not None),
        "keep-extra": extra and state.kept is None and rules.scanner != "shoe",
        "clear-error": bool(state.errors) and rules.clear_errors,
        "resume": state.paused,
        "open-betting": idle and coup.betting != "open" and bar(state) is None,
        "close-betting": coup.betting == "open",
        "key-card": _takes_a_card(state),
        "replace-card": any(dealt.public for dealt in coup.cards.values()),
        "take-back": not idle,
        "void": coup.committed or bool(state.slips.terminals),
        "clear-shoe": shoe.suspect,
        "acknowledge": bool(state.flags),
        "cut-card": shoe.last_coup is None and not (shoe.ended or shoe.burning),
        "new-shoe": idle,
        "pause": not state.paused,
        "handover": True,
    }
    return [name for name, apt in applies.items() if apt]


def needs_supervisor(state: State, name: ActionName) -> bool:
    if name == "confirm":
        grave = ("verdict-mismatch", "impossible-card")
        return any(doubt.reason in grave for doubt in state.coup.doubts)
    if name == "new-shoe":
        return state.coup.committed or state.shoe.suspect
    return name in ("void", "clear-shoe", "acknowledge")


def _takes_a_card(state: State) -> bool:
    if not state.coup.cards:
        return state.shoe.burning or not (state.shoe.ended or state.showing_result)
    return slot_to_key(state) is not None


def slot_to_key(state: State) -> Slot | None:
    """Where a keyed card goes if no place is named."""
    found = fault(state)
    if found and found.reason == "unreadable-card":
        return found.slot
    cards = state.coup.cards
    if state.kept and not cards:
        return "banker_1"
    unknown = (slot for slot in SLOTS if slot in cards and cards[slot].value is None)
    return next(unknown, None) or wanted_slot(state.coup)


def slots_to_turn(state: State) -> tuple[Slot, ...]:
    """The face-down cards of the next hand to be turned: Player's, then Banker's."""
    cards = state.coup.cards
    if state.rules.reveal != "hands" or not all(slot in cards for slot in FIRST_FOUR):
        return ()
    for group in (SLOTS[0:4:2], SLOTS[1:4:2], SLOTS[4:5], SLOTS[5:]):
        if down := tuple(slot for slot in group if slot in cards and not cards[slot].turned):
            return down
    return ()


def hand_to_turn(state: State) -> str | None:
    slots = slots_to_turn(state)
    return HAND_OF[slots[0]] if slots else None


def rebuilt(coup: Coup) -> tuple[dict[Slot, Card], list[Card]] | None:
    """The hands that the order out of the shoe gives, and the cards left over; `None` if that
    order is uncertain or changes nothing."""
    if coup.lost or known_hands(coup) is None:
        return None
    present = {slot: dealt.public for slot, dealt in coup.cards.items() if dealt.public}
    order = list(present.values())
    laid = lay_out(order)
    return None if laid == present else (laid, order[len(laid) :])
