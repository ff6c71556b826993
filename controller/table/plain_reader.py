"""Placing cards for a plain reader or a keypad, which know nothing of hands."""

from controller.game.cards import Card
from controller.table import shoe
from controller.table.betting import close_betting
from controller.table.checks import known_hands, wanted_slot
from controller.table.dealing import CLOSE_MS, begin_coup, card_out, doubt_stale_start, record
from controller.table.ending import announce
from controller.table.facts import ExtraSettled, Queued, Reading, Swiped
from controller.table.state import State
from controller.table.turn import Turn
from firmware_protocol import messages

MOST_QUEUED = 6


def read(turn: Turn, message: messages.Message) -> None:
    match message:
        case messages.Read(card):
            if not _double_read(turn, card):
                _take(turn, card)
        case messages.Unreadable():
            _take(turn, None)
        case messages.Alarm(text, warning=True):
            turn.report("scanner-error", text)
        case messages.Alarm(text):
            close_betting(turn, "scanner-error")
            turn.hold("scanner-error", text)
        case messages.Garbled():
            close_betting(turn, "lost-frames")
            turn.hold("lost-frames", "a message arrived damaged, so a card may have been missed")


def _double_read(turn: Turn, card: Card) -> bool:
    window_ms, swipe = turn.state.rules.double_read_ms, turn.state.swipe
    if not window_ms:
        return False
    if swipe and swipe[0] == card and turn.now.steady_ms - swipe[1] < window_ms:
        turn.report("double-read", "the reader fired twice on one card; it counts once")
        _doubt_timing(turn, turn.state.woke_ms)
        _doubt_timing(turn, turn.state.bunched_ms)
        return True
    turn.emit(Swiped(card))
    if turn.state.bunched_ms == turn.now.steady_ms:
        _doubt_timing(turn, turn.state.repeat_ms)
    return False


def _doubt_timing(turn: Turn, sign_ms: int | None) -> None:
    """A card was judged by when it came, which says nothing if it had been kept waiting.

    `sign_ms` is when there was last a sign of the one, if this moment shows the other.
    """
    if sign_ms is not None and turn.now.steady_ms - sign_ms < CLOSE_MS:
        turn.hold("blind", "cards came all at once, so one may have been set aside wrongly")


def camera_leads(state: State) -> bool:
    """A reader that has missed a card can no longer tell which card it is reading."""
    coup = state.coup
    return state.watching and (coup.link_lost or any(d.missed for d in coup.cards.values()))


def _take(turn: Turn, card: Card | None) -> None:
    state = turn.state
    if state.shoe.burning:
        if card is None:
            turn.report("unreadable-card", "a burnt card was not read")
        shoe.burn(turn, card)
    elif state.showing_result and state.last and state.last.cards:
        _overdraw(turn, card)
        _doubt_timing(turn, state.woke_ms)
    elif state.shoe.ended:
        turn.report("after-last-coup", "a card was read after the last coup; start a new shoe")
    elif not camera_leads(state):
        if not state.coup.cards:
            start(turn)
            doubt_stale_start(turn)
        queued = turn.state.coup.queued
        slot = None if queued else wanted_slot(turn.state.coup)
        if slot:
            record(turn, Reading(slot, "scanner", "draw", card))
        elif len(queued) < MOST_QUEUED:
            turn.emit(Queued((*queued, card)))
        else:
            turn.hold("overdraw", "more cards are out than any coup can take")
            shoe.set_aside(turn, card)


def start(turn: Turn) -> None:
    """Begin a coup, with the kept card if there is one."""
    strays, kept = len(turn.state.extras), turn.state.kept
    begin_coup(turn)
    if strays > 1:
        turn.hold("overdraw", f"{strays} stray cards were read: this coup may have begun with them")
    if kept:
        record(turn, Reading("player_1", "scanner", "draw", kept.card))
        announce(turn)


def _overdraw(turn: Turn, card: Card | None) -> None:
    if turn.state.coup.betting == "open":
        card_out(turn)
    turn.report("overdraw", "a card was drawn after the coup was complete")
    shoe.set_aside(turn, card)


def place_waiting(turn: Turn) -> None:
    """Place the cards that came out before the table knew where they belonged."""
    while turn.state.coup.queued or (turn.state.extras and turn.state.coup.cards):
        announce(turn)
        state = turn.state
        queued, slot = state.coup.queued, wanted_slot(state.coup)
        if slot and state.extras and not queued:
            # A misread card was put right, and the extra card was due after all.
            turn.emit(ExtraSettled("dealt"))
            record(turn, Reading(slot, "scanner", "draw", state.extras[0].card))
        elif queued and (slot or known_hands(state.coup)):
            turn.emit(Queued(queued[1:]))
            if slot:
                record(turn, Reading(slot, "scanner", "draw", queued[0]))
            else:
                _overdraw(turn, queued[0])
        else:
            return
