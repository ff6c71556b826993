"""Which actions apply just now, and which of them need a supervisor."""

from controller.table import doubts
from controller.table.betting import bar
from controller.table.findings import awaited, needs_supervisor, standing, wrong_cards
from controller.table.hands import complete_hands, rebuilt, slots_to_turn
from controller.table.inputs import ActionName
from controller.table.notes import Doubt
from controller.table.prompts import key_slot, why
from controller.table.shoe import last_coup_if_cut
from controller.table.state import State


def offered(state: State) -> list[ActionName]:
    """The likeliest come first."""
    coup, shoe, own_buttons = state.coup, state.shoe, state.rules.kind.runs_the_shoe
    idle, burning, wrong = not coup.cards, state.phase == "burning", wrong_cards(state)
    misdealt = wrong or any(doubt.cause is doubts.OUT_OF_TURN for doubt in coup.doubts)
    mendable = misdealt and rebuilt(state)
    overdrawn = mendable and wrong and wrong.cause is doubts.OVERDRAW
    extra = overdrawn or (state.extras and not (own_buttons and state.scanner.errors))
    applies: dict[ActionName, object] = {
        "turn": slots_to_turn(state),
        "end-burn": burning,
        "rebuild": mendable and not overdrawn,
        "confirm": _confirmable(state) is not None,
        "discard-extra": extra or (idle and state.kept),
        "keep-extra": extra and not (state.kept or own_buttons),
        "clear-error": state.scanner.errors and state.rules.clear_errors,
        "resume": state.paused,
        "open-betting": state.phase != "betting" and not bar(state),
        "close-betting": state.phase == "betting",
        "key-card": not (shoe.ended or state.phase == "result") if idle else key_slot(state),
        "replace-card": any(place.public for place in coup.cards.values()),
        "take-back": not idle or (burning and shoe.burnt and not state.sight.link_up),
        "void": state.begun or state.slips.terminals or coup.raised(doubts.BROKEN),
        "clear-shoe": shoe.suspect,
        "acknowledge": state.flags,
        "cut-card": shoe.last_coup is None and not (shoe.ended or burning),
        "withdraw-cut-card": shoe.last_coup is not None and not shoe.ended,
        "new-shoe": idle,
        "pause": not state.paused,
        "handover": True,
    }
    return [name for name, apt in applies.items() if apt]


def _confirmable(state: State) -> list[Doubt] | None:
    """The doubts that a confirmation would clear; `None` if there is nothing to confirm."""
    found = standing(state)
    if not state.coup.cards or any(doubt.cause.holds == "cards" for doubt in found):
        return None
    if complete_hands(state.coup):
        return found if found or awaited(state) != "camera" else None
    return [doubt for doubt in found if doubt.cause.holds == "now"] or None


def why_supervisor(state: State, name: ActionName) -> str | None:
    """The words that say why this action needs a supervisor, if it does."""
    slips = bool(state.slips.terminals)
    if name in ("confirm", "rebuild"):
        found = _confirmable(state) if name == "confirm" else standing(state)
        grave = [doubt for doubt in found or () if needs_supervisor(state, doubt)]
        return why(grave[0]) if grave else None
    returns_stakes = {
        "new-shoe": slips or state.begun,
        "cut-card": slips and last_coup_if_cut(state) < state.coup.number,
        "keep-extra": slips and not state.begun and any(one.seen for one in state.extras[:1]),
    }
    if returns_stakes.get(name):
        return "why.returns-stakes"
    if name in ("void", "clear-shoe", "acknowledge") or (name == "new-shoe" and state.shoe.suspect):
        return "ask.supervisor"
    return None
