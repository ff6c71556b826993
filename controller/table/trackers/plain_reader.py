"""A reader that only names cards. The table places each by counting."""

from controller.game.cards import Card
from controller.table import doubts, shoe
from controller.table.dealing import begin_coup, card_out, drawn, saw
from controller.table.ending import announce, raise_doubt
from controller.table.gaps import camera_leads, doubt_stale_start, gap, gap_since_last_card, timely
from controller.table.hands import known_hands, wanted_slot
from controller.table.notes import ExtraSettled, Queued, Swipe
from controller.table.turn import Turn
from firmware_protocol import messages

MOST_QUEUED = 6
WIRE_SPEED_MS = 25  # no hand draws two cards in this time


def hear(turn: Turn, message: messages.Message) -> None:
    match message:
        case messages.Read(card):
            if not (turn.state.rules.double_read_ms and _double_read(turn, card)):
                _take(turn, card)
        case messages.Unreadable():
            _take(turn, None)
        case messages.Alarm(text, warning=True):
            raise_doubt(turn, doubts.SCANNER_ERROR, text)
        case messages.Alarm(text):
            gap(turn, turn.now.steady_ms, doubts.ALARM, text)
        case messages.Garbled():
            gap(turn, turn.now.steady_ms, doubts.GARBLED)


def _double_read(turn: Turn, card: Card) -> bool:
    """Only time tells it from two equal cards, and time says nothing of reads that were waiting."""
    last, now_ms = turn.state.swipe, turn.now.steady_ms
    if last and last.card == card and now_ms - last.at_ms < turn.state.rules.double_read_ms:
        raise_doubt(turn, doubts.DOUBLE_READ)
        if last.oddity == "bunched" or not timely(turn):
            raise_doubt(turn, doubts.MISTIMED)
        turn.emit(Swipe(card, last.at_ms, "repeated"))
        return True
    bunched = last is not None and now_ms - last.at_ms < WIRE_SPEED_MS
    if last and bunched and last.oddity == "repeated":
        raise_doubt(turn, doubts.MISTIMED)
    turn.emit(Swipe(card, now_ms, "bunched" if bunched else None))
    return False


def _take(turn: Turn, card: Card | None) -> None:
    state = turn.state
    if state.phase == "burning":
        if card is None:
            raise_doubt(turn, doubts.BURN_UNREAD)
        shoe.burn(turn, card)
        return
    after_a_coup = state.last is not None and bool(state.last.cards)
    # The end of the pause tells an extra card from a first one, and a late stamp blurs it.
    paused = after_a_coup and state.rules.result_ms and state.phase in ("result", "waiting")
    # After a stall the dealer may not even have seen the result.
    if paused and (not timely(turn) or (state.phase == "waiting" and gap_since_last_card(state))):
        raise_doubt(turn, doubts.MISTIMED)
    if state.phase == "result" and after_a_coup:
        _overdraw(turn, card)
    elif state.shoe.ended:
        detail = "a card was read after the last coup; start a new shoe"
        raise_doubt(turn, doubts.AFTER_LAST_COUP, detail)
    elif not camera_leads(state):
        if not state.coup.cards:
            begin_coup(turn)
            doubt_stale_start(turn)
        _place(turn, card)


def _place(turn: Turn, card: Card | None) -> None:
    queued = turn.state.coup.queued
    if slot := None if queued else wanted_slot(turn.state):
        saw(turn, drawn(slot, card))
    elif len(queued) < MOST_QUEUED:
        turn.emit(Queued((*queued, card)))
    else:
        raise_doubt(turn, doubts.STRAYS, "more cards are out than any coup can take")
        shoe.set_aside(turn, card)


def _overdraw(turn: Turn, card: Card | None) -> None:
    if turn.state.phase == "betting":
        card_out(turn)
    raise_doubt(turn, doubts.EXTRA_CARD, "a card was drawn after the coup was complete")
    shoe.set_aside(turn, card)


def catch_up(turn: Turn) -> None:
    """Place the cards that came out before the table knew where they belonged."""
    while turn.state.coup.queued or (turn.state.extras and turn.state.coup.cards):
        announce(turn)
        state = turn.state
        queued, slot = state.coup.queued, wanted_slot(state)
        if slot and state.extras and not queued:
            # A misread card was put right, and the extra card was due after all.
            turn.emit(ExtraSettled("dealt"))
            saw(turn, drawn(slot, state.extras[0].card))
        elif queued and (slot or known_hands(state.coup)):
            turn.emit(Queued(queued[1:]))
            if slot:
                saw(turn, drawn(slot, queued[0]))
            else:
                _overdraw(turn, queued[0])
        else:
            return
