"""What an input causes."""

from controller.game.felt import Felt
from controller.table import corrections, doubts, gaps, inputs, remedies, restarts, shoe, wagers
from controller.table.betting import bar, close_betting, delay, forgo_betting, open_betting
from controller.table.ending import raise_doubt, review
from controller.table.entries import Entry
from controller.table.inputs import Input, Moment
from controller.table.invariants import Broken
from controller.table.notes import Marked, NewRules
from controller.table.state import State
from controller.table.trackers import camera, plain_reader, smart_shoe
from controller.table.turn import Turn
from firmware_protocol.messages import CutCard

_TRACKERS = {
    "shoe": (smart_shoe.hear, smart_shoe.catch_up),
    "reader": (plain_reader.hear, plain_reader.catch_up),
    "none": (plain_reader.hear, plain_reader.catch_up),
}


def step(state: State, given: Input, now: Moment, chain: str = "") -> tuple[State, list[Entry]]:
    """Give the facts that an input causes, and the state that they fold to.

    The first input is `Booted`. `chain` is the journal's head, for `shoe-ended` to carry.
    """
    turn = Turn(state, now, chain)
    try:
        # A timer that has run out goes first, so a late slip is late however slow the daemon is.
        if state.timer and now.steady_ms >= state.timer.due_ms:
            _time_out(turn, given)
        _take(turn, given)
        if type(given) is not inputs.Bet:
            _advance(turn)
    except Broken as broken:
        # Nothing of this input is kept, so nobody is paid on it.
        turn = Turn(state, now, chain)
        close_betting(turn, "procedure-error")
        raise_doubt(turn, doubts.BROKEN, str(broken))
        if turn.state.phase == "dealing":
            turn.emit(Marked("held"))
    return turn.state, turn.entries


def _time_out(turn: Turn, given: Input) -> None:
    if isinstance(given, inputs.Booted):
        return  # the timer is of another clock
    if turn.state.phase == "betting":
        close_betting(turn, "timer")
        return
    turn.emit(Marked("timer-over"))
    # Betting must not open in the very moment that a card is drawn, or a gap is found.
    if turn.state.begun or isinstance(given, inputs.Bet | inputs.Action):
        _advance(turn)


def _take(turn: Turn, given: Input) -> None:
    state = turn.state
    match given:
        case inputs.Scanned(message):
            if type(message) is CutCard:
                shoe.cut_card(turn)
            else:
                _TRACKERS[state.rules.scanner][0](turn, message)
        case inputs.Bet():
            wagers.take_slip(turn, given)
        case Felt():
            camera.look(turn, given)
        case inputs.Action():
            remedies.act(turn, given)
        case inputs.Correct():
            corrections.correct(turn, given)
        case inputs.LinkChanged(up, why):
            gaps.devices_changed(turn, "up" if up else why or "down", state.sight.camera_ok)
        case inputs.CameraChanged(ok):
            gaps.devices_changed(turn, state.sight.link, ok)
        case inputs.Stalled(since_ms):
            gaps.gap(turn, turn.now.steady_ms if since_ms is None else since_ms)
        case inputs.Stopping():
            gaps.go_blind(turn)
        case inputs.DiskChanged(ok):
            gaps.store_changed(turn, "disk", ok=ok)
        case inputs.StudioChanged(ok):
            gaps.store_changed(turn, "studio", ok=ok)
        case inputs.Reconfigured(rules):
            unopened = state.phase in ("waiting", "burning", "result") and not state.coup.took_bets
            turn.emit(NewRules(rules, at_once=unopened))
        case inputs.Booted():
            restarts.boot(turn, given)
        case inputs.TailLost():
            restarts.lose_tail(turn, given)


def _advance(turn: Turn) -> None:
    """Take every step that needs nobody's word."""
    if turn.state.begun:
        _TRACKERS[turn.state.rules.scanner][1](turn)
        review(turn)
        if turn.state.begun:
            return
    shoe.end_shoe_if_spent(turn)
    state = turn.state
    if state.phase == "waiting" and not bar(state) and not delay(state) and gaps.timely(turn):
        if state.coup.doubts:
            forgo_betting(turn, "blind")  # a card may be out already
        else:
            open_betting(turn)
