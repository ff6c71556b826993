"""How a coup ends: in one result or one void, and only when nothing is in doubt."""

from functools import cache

from controller.game.tableau import Slot
from controller.table import doubts
from controller.table.doubts import Cause
from controller.table.facts import CardDealt, CardTurned, Irregularity, Result, Void
from controller.table.findings import awaited, standing, stopping
from controller.table.hands import complete_hands, result_of
from controller.table.notes import Doubt, Marked, Tracking
from controller.table.turn import Turn
from controller.table.wagers import return_slips, settlements, standing_slips

_IN_STEP = Tracking()
_dealt = cache(CardDealt)  # there are under a thousand, and a frozen class is slow to make


def raise_doubt(turn: Turn, cause: Cause, detail: str = "", slot: Slot | None = None) -> None:
    """Do as the cause's row says. One that holds the coup is raised once."""
    state, detail = turn.state, detail or cause.what
    held, known = cause.holds not in ("no", "void"), state.coup.raised(cause, slot)
    if held and known:
        return
    if cause.reason:
        coup = state.coup if held else state.coup_on_show
        turn.emit(Irregularity(cause.reason, detail, held, slot), coup.number)
    if cause.holds == "void":
        end_coup(turn, Void(str(cause.reason)))
    elif not known and (held or state.coup.cards):
        turn.emit(Doubt(cause.name, slot, detail))
    if cause.holds == "no" and cause.slips_back:
        return_slips(turn)
    if cause.holds == "cards" and cause.who != "nobody":
        raise_doubt(turn, doubts.EDITED)


def review(turn: Turn) -> None:
    """Make public what may be, check the cards, and give the result if it is due."""
    announce(turn)
    found = standing(turn.state)
    for doubt in found:
        if doubt.cause.reason:
            raise_doubt(turn, doubt.cause, doubt.detail, doubt.slot)
    held = bool(found and stopping(turn.state, found))
    if held != (turn.state.phase == "held"):
        turn.emit(Marked("held" if held else "released"))
    device = awaited(turn.state)
    if not found and device != "verdict" and (hands := complete_hands(turn.state.coup)):
        if device is None:
            end_coup(turn, result_of(*hands))
        elif turn.state.timer is None:
            turn.emit(Marked("awaiting-camera"))


def announce(turn: Turn) -> None:
    face_up = turn.state.rules.reveal == "as-drawn"
    for slot, place in turn.state.coup.cards.items():
        card = place.value if face_up or place.turned else None
        if place.disputed and card and not face_up:
            card = place.word("look") or card  # the scanner's may be that of a card still face down
        if not place.announced:
            turn.emit(_dealt(slot, card, place.source))
        elif card and card != place.public:
            turn.emit(CardTurned(slot, card, place.source))


def end_coup(turn: Turn, ending: Result | Void) -> None:
    state, result = turn.state, ending if isinstance(ending, Result) else None
    turn.emit(ending)
    for settlement in settlements(standing_slips(state), result, "result" if result else "void"):
        turn.emit(settlement, state.coup.number)

    # Each device may have more to say of this coup, which must not be taken for the next.
    cards, scanner = state.coup.cards, state.scanner
    trailing = cards and state.rules.kind.gives_verdict and not state.coup.finished
    if trailing or scanner != _IN_STEP:
        astray = scanner.borrowed or (trailing and not result)
        turn.emit(
            Tracking(
                scanner.errors, behind="astray" if astray else "checking" if trailing else None
            )
        )
    if cards and state.rules.camera:
        if state.sight.felt == "occupied" or not state.watching:
            turn.sight(felt="stale")
        elif result or not any(place.face for place in cards.values()):
            turn.sight(felt="owed")


def abandon(turn: Turn, cause: Cause, detail: str = "") -> None:
    """The table has moved on from any coup that is still on it."""
    if turn.state.coup.cards and turn.state.timer:
        # A coup that only waits for the camera is sound, and must not be lost.
        turn.emit(Marked("timer-over"))
        review(turn)
    if turn.state.coup.cards:
        raise_doubt(turn, cause, detail)
    turn.track(behind=None)


def dispute(turn: Turn, detail: str) -> None:
    """A late witness contradicts the last result. Only a supervisor can correct it."""
    state = turn.state
    flagged = {flag.coup for flag in state.flags if flag.shoe == state.shoe.number}
    if state.last and state.last.number not in flagged:
        turn.emit(Irregularity("result-disputed", detail), state.last.number)
