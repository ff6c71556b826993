"""A scanner that places the cards and gives a verdict, such as the Angel Eye."""

from controller.game.cards import Card
from controller.game.tableau import SLOTS, Slot
from controller.table import doubts, shoe
from controller.table.betting import close_betting, forgo_betting
from controller.table.dealing import begin_coup, card_out, drawn, saw
from controller.table.ending import abandon, announce, dispute, raise_doubt
from controller.table.facts import CardRemoved, Reading, Result
from controller.table.findings import awaited, wrong_cards
from controller.table.gaps import doubt_stale_start
from controller.table.hands import complete_hands, drawn_after, place_name, verdict_mismatch
from controller.table.notes import ExtraSettled, Finished, HandTurned, Marked
from controller.table.rules import SAFE_BLIND_MS
from controller.table.state import State
from controller.table.turn import Turn
from firmware_protocol import messages

VERDICT_MS = 10_000  # then the dealer is asked, though the verdict may still come
QUICKEST_COUP_MS = 3500
_OVERDRAW, _BUTTON_MISUSED = 2, 3
_CLEARS_ERRORS = (
    messages.Drawn, messages.Shown, messages.Verdict, messages.Started, messages.Cleared,
    messages.ExtraKept,
)  # fmt: skip


def hear(turn: Turn, message: messages.Message) -> None:
    errors = turn.state.scanner.errors
    if errors and isinstance(message, _CLEARS_ERRORS):
        turn.track(errors=())
    match message:
        case messages.Drawn(slot, card):
            _drawn(turn, slot, card)
        case messages.Shown(slot, card):
            _shown(turn, slot, card)
        case messages.Verdict():
            _verdict(turn, message)
        case messages.StandingBy():
            _standing_by(turn)
        case messages.Started():
            _restarted(turn)
        case messages.Lost(count):
            _lost(turn, count)
        case messages.BurnSet(card):
            _begin_burn(turn)
            shoe.burn(turn, card)
        case messages.Burnt(card, left):
            _burnt(turn, card, left)
        case messages.Erred(code):
            _erred(turn, code)
        case messages.Cleared(code) if code == _OVERDRAW and code not in errors:
            _overdraw_unheard(turn)
        case messages.ExtraDrawn(card):
            _extra_drawn(turn, card)
        case messages.ExtraDiscarded(card):
            if not turn.state.extras:
                _extra_drawn(turn, None)
            shoe.discard_extra(turn, card)
        case messages.ExtraKept(slot, card):
            _kept(turn, slot, card)


def catch_up(turn: Turn) -> None:
    """Give up on a verdict that is long overdue. It is not due until a squeeze is over."""
    coup, now_ms = turn.state.coup, turn.now.steady_ms
    overdue = coup.heard_ms is not None and now_ms - max(coup.heard_ms, coup.seen_ms) > VERDICT_MS
    if overdue and complete_hands(coup) and awaited(turn.state) == "verdict":
        turn.emit(Marked("timer-over"))


def _drawn(turn: Turn, slot: Slot, card: Card | None) -> None:
    state = turn.state
    if state.scanner.behind == "astray" and slot != "player_1" and state.last:
        if state.last.finished or slot not in state.last.cards:
            return
    elif state.coup.finished and _fills_a_missing_place(turn, slot, card):
        return
    elif _belongs_to_a_later_coup(state, slot):
        _move_on(turn)
    if not turn.state.coup.cards:
        _begin(turn, slot, card)
    elif drawn_after(turn.state.coup, slot):
        raise_doubt(turn, doubts.OUT_OF_TURN, f"{place_name(slot)} was drawn out of turn", slot)
    saw(turn, drawn(slot, card))
    if state.scanner.adrift and slot == "banker_3":
        raise_doubt(turn, doubts.THIRD_AFTER_GAP)


def _fills_a_missing_place(turn: Turn, slot: Slot, card: Card | None) -> bool:
    """After its verdict, the scanner takes a third card that was still due for the next coup's."""
    wrong, borrowed = wrong_cards(turn.state), turn.state.scanner.borrowed
    due = wrong.slot if wrong and wrong.cause is doubts.MISSING_CARD else None
    if due is None or due not in SLOTS[4:] or slot != SLOTS[len(borrowed)]:
        return False
    turn.track(borrowed=(*borrowed, due))
    saw(turn, drawn(due, card))
    return True


def _move_on(turn: Turn) -> None:
    """The next coup has begun, and any borrowed cards were its own after all."""
    cards = turn.state.coup.cards
    borrowed = [slot for slot in turn.state.scanner.borrowed if slot in cards]
    for slot in borrowed:
        turn.emit(CardRemoved(slot))
    abandon(turn, doubts.UNFINISHED)
    for slot, lent_to in zip(SLOTS, borrowed, strict=False):
        _drawn(turn, slot, cards[lent_to].scanned)


def _belongs_to_a_later_coup(state: State, slot: Slot) -> bool:
    cards = state.coup.cards
    if not cards:
        return False
    if state.coup.finished or (slot in cards and "draw" in cards[slot].readings) or _showing(state):
        return True
    if slot == "player_1":
        # Cards that only the dealer has put down are no coup of the scanner's to end.
        seen = [place for place in cards.values() if place.readings.keys() != {"key"}]
        away = len(cards) > 1 and not state.listening
        return away or len(seen) > 1 or any("draw" in place.readings for place in seen)
    return bool(state.scanner.lost) and drawn_after(state.coup, slot)


def _showing(state: State) -> bool:
    return any("show" in place.readings for place in state.coup.cards.values())


def _begin(turn: Turn, slot: Slot | None, card: Card | None = None) -> None:
    """Begin a coup with the draw for `slot`, or with no draw heard at all."""
    before, scanner = turn.state, turn.state.scanner
    if slot != "player_1":
        shoe.end_burn(turn)
        forgo_betting(turn, "first-card-missed")
        in_gap = scanner.adrift and not before.lost_in_betting
        raise_doubt(turn, doubts.FIRST_CARD_IN_GAP if in_gap else doubts.FIRST_CARD_MISSED)
    begin_coup(turn)
    doubt_stale_start(turn)
    state = turn.state
    if slot is None:
        raise_doubt(turn, doubts.COUP_UNHEARD, "no draw of this coup was heard")
    elif state.slips.terminals and _may_have_missed_a_coup(before, slot, card):
        raise_doubt(turn, doubts.COUP_UNHEARD)


def _may_have_missed_a_coup(state: State, slot: Slot, card: Card | None) -> bool:
    scanner, gap = state.scanner, state.sight.gap
    if scanner.lost_before > SLOTS.index(slot):
        return scanner.adrift or not state.watching
    # With its values withheld, a coup of four cards is nine frames, and the sequence shows no jump.
    length_ms = gap.until_ms - gap.since_ms if gap and gap.until_ms else 0
    return scanner.adrift and card is None and length_ms > QUICKEST_COUP_MS


def _shown(turn: Turn, slot: Slot, card: Card | None) -> None:
    state = turn.state
    if state.scanner.behind:
        if card and state.scanner.behind == "checking" and state.last:
            place = state.last.cards.get(slot)
            if place is None or place.value != card:
                dispute(turn, f"the scanner gives {place_name(slot)} as {card}")
        return
    if state.coup.finished:
        _move_on(turn)
    if not turn.state.coup.cards:
        _begin(turn, None)
    if _long_silence(turn) and _showing(turn.state):
        raise_doubt(turn, doubts.SPLICED)
    saw(turn, Reading(slot, "scanner", "show", card))


def _verdict(turn: Turn, verdict: messages.Verdict) -> None:
    state = turn.state
    if state.scanner.behind:
        ending = state.last.ending if state.last and state.scanner.behind == "checking" else None
        if isinstance(ending, Result) and (mismatch := verdict_mismatch(verdict, ending)):
            dispute(turn, mismatch)
        turn.track(behind=None)
    elif verdict.winner == "aborted":
        abandon(turn, doubts.ABORTED)
    elif state.coup.finished:
        if verdict != state.coup.finished.verdict:
            raise_doubt(turn, doubts.SECOND_VERDICT)
    elif state.coup.cards:
        _finish(turn, verdict)
    elif state.slips.terminals or state.scanner.lost_before:
        shoe.end_burn(turn)
        forgo_betting(turn, "first-card-missed")
        raise_doubt(turn, doubts.MISSED_COUP)


def _finish(turn: Turn, verdict: messages.Verdict | None) -> None:
    turn.emit(Finished(verdict))
    cards = turn.state.coup.cards
    if verdict and turn.state.rules.reveal == "hands":
        for hand in (SLOTS[0::2], SLOTS[1::2]):
            turn.emit(HandTurned(tuple(slot for slot in hand if slot in cards)))
            announce(turn)
    cause = (
        doubts.NO_VERDICT if verdict is None else None if _adds_up(turn.state) else doubts.SPLICED
    )
    if cause and not all(place.word("look") for place in cards.values()):
        raise_doubt(turn, cause)


def _adds_up(state: State) -> bool:
    """Whether the frames missing from this coup are as many as the sequence says were lost.

    If not, the gap may hide the end of one coup and the start of another.
    """
    coup = state.coup
    cards = [coup.cards[slot].readings for slot in SLOTS if slot in coup.cards]
    heard = ["draw" in readings for readings in cards]
    burst = _showing(state) or not any(one["draw"].card for one in cards if "draw" in one)
    if burst:
        heard += ["show" in readings for readings in cards]
    if True not in heard:
        return False
    unexplained = state.scanner.lost - heard[heard.index(True) :].count(False)
    # One frame of an overdraw may go missing, if the values then came in one piece.
    erred = unexplained and (coup.raised(doubts.EXTRA_CARD) or coup.raised(doubts.SCANNER_ERROR))
    return unexplained == 0 or (unexplained == 1 and bool(erred) and burst)


def _standing_by(turn: Turn) -> None:
    state = turn.state
    if state.scanner.behind:
        turn.track(behind=None)
    elif state.coup.cards and not state.coup.finished:
        _finish(turn, None)
    elif state.shoe.burnt:
        shoe.end_burn(turn)


def _restarted(turn: Turn) -> None:
    # A coup that the scanner had finished is not the scanner's to abandon.
    if not turn.state.coup.finished:
        abandon(turn, doubts.RESTARTED)
    turn.track(borrowed=())
    if turn.state.shoe.last_coup is not None:
        shoe.change_shoe(turn)


def _lost(turn: Turn, count: int) -> None:
    """The sequence counts the frames of this gap, so the end of the coup can account for them."""
    state = turn.state
    if not state.watching:
        close_betting(turn, "lost-frames")
    detail = f"every copy of {count} frame{'s' * (count != 1)} was lost"
    splices = _long_silence(turn) or (_showing(state) and not state.coup.finished)
    raise_doubt(turn, doubts.SPLICED if splices else doubts.FRAMES_LOST, detail)
    if state.coup.heard_ms is None:
        turn.track(lost_before=state.scanner.lost_before + count)
    else:
        turn.track(lost=state.scanner.lost + count)


def _long_silence(turn: Turn) -> bool:
    heard_ms = turn.state.coup.heard_ms
    long = heard_ms is not None and turn.now.steady_ms - heard_ms > SAFE_BLIND_MS
    return long and not turn.state.watching


def _begin_burn(turn: Turn) -> None:
    state = turn.state
    if state.shoe.used or state.coup.cards or state.shoe.ended:
        shoe.change_shoe(turn)
    else:
        shoe.stop_betting(turn, "burn")


def _burnt(turn: Turn, card: Card | None, left: int | None) -> None:
    state = turn.state
    if state.phase != "burning":
        opening = not state.shoe.used or state.shoe.last_coup is not None
        if left is not None and (opening or state.scanner.lost_before):
            _begin_burn(turn)  # the card that set the burn was missed
        else:
            close_betting(turn, "card")
            left = 0
    shoe.burn(turn, card, left)


def _erred(turn: Turn, code: int) -> None:
    state = turn.state
    if code != _BUTTON_MISUSED and state.phase == "betting":
        card_out(turn)
    if code in state.scanner.errors:
        return
    if code != _OVERDRAW:
        raise_doubt(turn, doubts.SCANNER_ERROR, messages.ERROR_NAMES.get(code, f"error {code}"))
    elif not state.extras:
        raise_doubt(turn, doubts.EXTRA_CARD, "the shoe reports an overdraw")
    turn.track(errors=(*state.scanner.errors, code))


def _extra_drawn(turn: Turn, card: Card | None) -> None:
    state = turn.state
    if state.phase == "betting":
        card_out(turn)
    if state.extras or _OVERDRAW not in state.scanner.errors:
        raise_doubt(turn, doubts.EXTRA_CARD, "a card was drawn outside the game")
    shoe.set_aside(turn, card)


def _overdraw_unheard(turn: Turn) -> None:
    """Only the end of the error was heard. Its card is out, and may have been seen and kept."""
    state = turn.state
    lost = state.scanner.lost or state.scanner.lost_before
    if lost and not (state.extras or state.coup.raised(doubts.EXTRA_CARD)):
        raise_doubt(turn, doubts.EXTRA_CARD, "the shoe cleared an overdraw that was not heard")
        shoe.set_aside(turn, None, seen=state.rules.reveal == "as-drawn")


def _kept(turn: Turn, slot: Slot, card: Card | None) -> None:
    if turn.state.coup.cards and slot == "player_1":
        abandon(turn, doubts.UNFINISHED)
    # No card has left the shoe, so this is no early card.
    forgo_betting(turn, "kept-card")
    if turn.state.extras:
        turn.emit(ExtraSettled("dealt"))
    elif card and turn.state.rules.reveal == "as-drawn":
        raise_doubt(turn, doubts.KEPT_CARD_SEEN)  # its draw went unheard, so betting had opened
    _drawn(turn, slot, card)
