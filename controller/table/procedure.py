"""What an input causes."""

from controller.game.felt import Felt
from controller.table import camera, outages, plain_reader, remedies, shoe, smart_shoe, wagers
from controller.table.betting import bar, close_betting, delay, open_betting
from controller.table.ending import review
from controller.table.entries import Entry
from controller.table.facts import Marked, RulesQueued
from controller.table.inputs import (
    Action,
    Bet,
    Booted,
    CameraChanged,
    Correct,
    DiskChanged,
    Input,
    LinkChanged,
    Moment,
    Reconfigured,
    Scanned,
    Stalled,
    Stopping,
    StudioChanged,
    TailLost,
)
from controller.table.state import State
from controller.table.turn import Turn
from firmware_protocol.messages import CutCard

# Raise this whenever the same inputs would give other records.
PROCEDURE = 2


def step(state: State, given: Input, now: Moment, chain: str = "") -> tuple[State, list[Entry]]:
    """Give the facts that an input causes, and the state that they fold to.

    The first input is `Booted`. `chain` is the journal's head, for `shoe-ended` to carry.
    """
    turn = Turn(state, now, chain)
    # A timer that has run out goes first, so a late slip is late however slow the daemon is.
    if state.timer and now.steady_ms >= state.timer.due_ms and not isinstance(given, Booted):
        if state.timer.name == "betting":
            close_betting(turn, "timer")
        else:
            turn.emit(Marked("timer-over"))
            # Betting must not open in the very moment that a card is drawn.
            if state.timer.name == "camera" or not isinstance(given, Scanned | Felt):
                _advance(turn)
    _take(turn, given)
    if turn.state.version != state.version or turn.state.shoe is not state.shoe:
        _advance(turn)
    return turn.state, turn.entries


def _take(turn: Turn, given: Input) -> None:
    witnesses = turn.state.sight
    match given:
        case Scanned(CutCard()):
            shoe.cut_card(turn)
        case Scanned(message) if turn.state.rules.scanner == "shoe":
            smart_shoe.follow(turn, message)
        case Scanned(message):
            plain_reader.read(turn, message)
        case Bet():
            wagers.take_slip(turn, given)
        case Felt():
            camera.look(turn, given)
        case Action():
            remedies.act(turn, given)
        case Correct():
            remedies.correct(turn, given)
        case LinkChanged(up):
            outages.witnesses_changed(turn, link_up=up, camera_ok=witnesses.camera_ok)
        case CameraChanged(ok):
            outages.witnesses_changed(turn, link_up=witnesses.link_up, camera_ok=ok)
        case DiskChanged(ok):
            outages.disk_changed(turn, ok)
        case Booted():
            outages.boot(turn, given)
        case Reconfigured(rules):
            turn.emit(RulesQueued(rules))
        case StudioChanged(ok):
            outages.studio_changed(turn, ok)
        case Stopping():
            outages.go_blind(turn)
        case Stalled():
            close_betting(turn, "blind")
            turn.emit(Marked("stalled"))
        case TailLost():
            outages.lose_tail(turn, given)


def _advance(turn: Turn) -> None:
    """Take every step that needs nobody's word."""
    if turn.state.rules.scanner != "shoe":
        plain_reader.place_waiting(turn)
    if turn.state.coup.cards:
        review(turn)
    if turn.state.coup.cards:
        return
    shoe.end_shoe_if_spent(turn)
    state = turn.state
    if state.coup.betting == "due" and not bar(state) and not delay(state):
        open_betting(turn)
