"""Following a shoe that places the cards and gives a verdict, such as the Angel Eye."""

from controller.game.cards import Card
from controller.game.tableau import SLOTS, Slot
from controller.table import shoe
from controller.table.betting import close_betting, forgo_betting
from controller.table.checks import place_name, verdict_mismatch
from controller.table.dealing import (
    begin_coup,
    card_out,
    doubt_stale_start,
    first_card_missed,
    record,
)
from controller.table.ending import abandon, announce, dispute, end_coup
from controller.table.facts import (
    ErrorsStanding,
    ExtraSettled,
    FramesLost,
    HandTurned,
    Irregularity,
    Marked,
    Reading,
    Result,
    ShoeFinished,
    Void,
)
from controller.table.rules import SAFE_BLIND_MS
from controller.table.state import Coup, State
from controller.table.turn import Turn
from controller.table.wagers import return_slips
from firmware_protocol import messages

_OVERDRAW, _BUTTON_MISUSED = 2, 3
_AFTER = {slot: set(SLOTS[at + 1 :]) for at, slot in enumerate(SLOTS)}
_SUPERSEDED = "a new coup began before this one had a result"


def follow(turn: Turn, message: messages.Message) -> None:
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
        case messages.Cleared():
            clear_errors(turn)
        case messages.ExtraDrawn(card):
            _extra_drawn(turn, card)
        case messages.ExtraDiscarded(card):
            if not turn.state.extras:
                _extra_drawn(turn, None)
            shoe.discard_extra(turn, card)
        case messages.ExtraKept(slot, card):
            _kept(turn, slot, card)


def clear_errors(turn: Turn) -> None:
    if turn.state.errors:
        turn.emit(ErrorsStanding(()))


def _drawn(turn: Turn, slot: Slot, card: Card | None) -> None:
    clear_errors(turn)
    state = turn.state
    voided = state.last if state.dealing_a_void_coup else None
    if voided and slot != "player_1" and slot not in voided.cards:
        return
    if _belongs_to_a_later_coup(state.coup, slot):
        abandon(turn, "unfinished-coup", _SUPERSEDED)
    coup = turn.state.coup
    if not coup.cards:
        _begin(turn, slot)
    elif _a_later_card_was_drawn(coup, slot):
        turn.hold("wrong-hand", f"{place_name(slot)} was drawn out of turn", slot)
    record(turn, Reading(slot, "scanner", "draw", card))


def _a_later_card_was_drawn(coup: Coup, slot: Slot) -> bool:
    return any(coup.cards[later].drawn for later in _AFTER[slot] & coup.cards.keys())


def _belongs_to_a_later_coup(coup: Coup, slot: Slot) -> bool:
    cards = coup.cards
    if not cards:
        return False
    if coup.final or (slot in cards and cards[slot].drawn):
        return True
    if any(dealt.shown for dealt in cards.values()):
        return True
    if slot == "player_1":
        return len(cards) > 1 or any(dealt.drawn for dealt in cards.values())
    return bool(coup.lost) and _a_later_card_was_drawn(coup, slot)


def _begin(turn: Turn, slot: Slot | None) -> None:
    """Begin a coup with the draw for `slot`, or with no draw heard at all."""
    missed = SLOTS.index(slot) if slot else None
    if missed != 0:
        first_card_missed(turn)
    begin_coup(turn)
    doubt_stale_start(turn)
    state = turn.state
    if missed is None:
        turn.hold("lost-frames", "no draw of this coup was heard")
    elif state.slips.terminals and state.coup.lost_before > missed and not state.watching:
        turn.hold("lost-frames", "the coup that the slips were for may have gone by unheard")


def _shown(turn: Turn, slot: Slot, card: Card | None) -> None:
    clear_errors(turn)
    state = turn.state
    if state.trailing and state.last:
        if card and isinstance(state.last.ending, Result):
            dealt = state.last.cards.get(slot)
            if dealt is None or dealt.value != card:
                dispute(turn, f"the shoe gives {place_name(slot)} as {card}")
        return
    if state.coup.final:
        abandon(turn, "unfinished-coup", _SUPERSEDED)
    if not turn.state.coup.cards:
        _begin(turn, None)
    cards = turn.state.coup.cards
    if any(dealt.shown for dealt in cards.values()) and _long_silence(
        turn.state, turn.now.steady_ms
    ):
        turn.hold("lost-frames", "the values broke off for long enough to come from two coups")
    before = cards.get(slot)
    if before and before.scanner and card and before.scanner != card:
        turn.hold("scanner-conflict", f"the shoe gave two values for {place_name(slot)}", slot)
    record(turn, Reading(slot, "scanner", "show", card))


def _verdict(turn: Turn, verdict: messages.Verdict) -> None:
    clear_errors(turn)
    state = turn.state
    if state.trailing and state.last:
        ending = state.last.ending
        if isinstance(ending, Result) and (mismatch := verdict_mismatch(verdict, ending)):
            dispute(turn, mismatch)
        turn.emit(Marked("in-step"))
    elif verdict.winner == "aborted":
        abandon(turn, "scanner-error", "the coup was aborted on the shoe")
    elif state.coup.final:
        if verdict != state.coup.verdict:
            turn.hold("scanner-conflict", "the shoe gave a second verdict")
    elif state.coup.cards:
        _finish(turn, verdict)
    elif state.slips.terminals or state.coup.lost_before:
        forgo_betting(turn, "first-card-missed")
        turn.emit(
            Irregularity("missed-coup", "the shoe gave a verdict on a coup that went unheard")
        )
        end_coup(turn, Void("missed-coup"))


def _finish(turn: Turn, verdict: messages.Verdict | None) -> None:
    turn.emit(ShoeFinished(verdict))
    state = turn.state
    coup = state.coup
    if verdict and state.rules.reveal == "hands":
        for hand in (SLOTS[0::2], SLOTS[1::2]):
            turn.emit(HandTurned(tuple(slot for slot in hand if slot in coup.cards)))
            announce(turn)
    if all(dealt.camera for dealt in coup.cards.values()):
        return
    if verdict is None:
        turn.hold("no-verdict", "the shoe's verdict never arrived")
    elif not _losses_add_up(coup):
        turn.hold("lost-frames", "the frames heard may come from more than one coup")


def _losses_add_up(coup: Coup) -> bool:
    """Whether the frames missing from this coup are as many as the sequence says were lost.

    If not, the gap may hide the end of one coup and the start of another.
    """
    cards = [coup.cards[slot] for slot in SLOTS if slot in coup.cards]
    heard = [dealt.drawn for dealt in cards]
    burst = any(dealt.shown or (dealt.drawn and not dealt.scanner) for dealt in cards)
    if burst:
        heard += [dealt.shown for dealt in cards]
    if True not in heard or coup.burst_broken:
        return False
    unexplained = coup.lost - heard[heard.index(True) :].count(False)
    # One frame of an overdraw may go missing, if the values then came in one piece.
    return unexplained == 0 or (unexplained == 1 and coup.erred and burst)


def _standing_by(turn: Turn) -> None:
    state = turn.state
    if state.trailing:
        turn.emit(Marked("in-step"))
    elif state.coup.cards and not state.coup.final:
        _finish(turn, None)
    elif state.shoe.burnt:
        shoe.end_burn(turn)


def _restarted(turn: Turn) -> None:
    clear_errors(turn)
    # A coup that the shoe had finished is not the shoe's to abandon.
    if not turn.state.coup.final:
        abandon(turn, "scanner-restarted", "the shoe restarted in mid-coup")
    if turn.state.shoe.last_coup is not None:
        shoe.change_shoe(turn)


def _lost(turn: Turn, count: int) -> None:
    state = turn.state
    if not state.sight.camera_ok:
        close_betting(turn, "lost-frames")
    detail = f"every copy of {count} frame{'s' * (count != 1)} was lost"
    if _long_silence(state, turn.now.steady_ms):
        turn.hold("lost-frames", f"{detail}, in a silence long enough to hide a whole coup")
    else:
        turn.report("lost-frames", detail)
    turn.emit(FramesLost(count))


def _long_silence(state: State, now_ms: int) -> bool:
    heard_ms = state.coup.heard_ms
    return heard_ms is not None and now_ms - heard_ms > SAFE_BLIND_MS and not state.watching


def _begin_burn(turn: Turn) -> None:
    state = turn.state
    if state.shoe.used or state.coup.cards or state.shoe.ended:
        shoe.change_shoe(turn)
    else:
        shoe.stop_betting(turn, "burn")


def _burnt(turn: Turn, card: Card | None, left: int | None) -> None:
    state = turn.state
    if not state.shoe.burning:
        opening = not state.shoe.used or state.shoe.last_coup is not None
        if left is not None and (opening or state.coup.lost_before):
            _begin_burn(turn)  # the card that set the burn was missed
        else:
            close_betting(turn, "card")
            left = 0
    shoe.burn(turn, card, left)


def _erred(turn: Turn, code: int) -> None:
    state = turn.state
    if code != _BUTTON_MISUSED and state.coup.betting == "open":
        card_out(turn)
    if code in state.errors:
        return
    if code != _OVERDRAW:
        turn.report("scanner-error", messages.ERROR_NAMES.get(code, f"error {code}"))
    elif not state.extras:
        turn.report("overdraw", "the shoe reports an overdraw")
    turn.emit(ErrorsStanding((*state.errors, code)))


def _extra_drawn(turn: Turn, card: Card | None) -> None:
    state = turn.state
    if state.coup.betting == "open":
        card_out(turn)
    if state.extras or _OVERDRAW not in state.errors:
        turn.report("overdraw", "a card was drawn outside the game")
    shoe.set_aside(turn, card)


def _kept(turn: Turn, slot: Slot, card: Card | None) -> None:
    if turn.state.coup.cards and slot == "player_1":
        abandon(turn, "unfinished-coup", _SUPERSEDED)
    # No card has left the shoe, so this is no early card.
    forgo_betting(turn, "kept-card")
    if turn.state.extras:
        turn.emit(ExtraSettled("dealt"))
    elif card and turn.state.rules.reveal == "as-drawn":
        return_slips(turn)  # its draw went unheard, so betting opened on a card that was seen
    _drawn(turn, slot, card)
