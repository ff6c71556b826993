"""Putting a card on the table, whichever witness reports it."""

from controller.table.betting import bar, forgo_betting
from controller.table.facts import Irregularity, Reading
from controller.table.shoe import count_check, discard_extra, end_burn
from controller.table.turn import Turn
from controller.table.wagers import return_slips

CLOSE_MS = 1000

_STALE = "cards came as the link returned, so they may be those of an earlier coup"


def card_out(turn: Turn) -> None:
    """A card has left the shoe, so betting closes before anything else is said."""
    state = turn.state
    early = state.coup.betting == "open" and state.timer is not None
    barred = bar(state)
    forgo_betting(turn, barred if barred in _NO_BETS else "card")
    if early:
        turn.report("early-card", "a card was drawn before the betting time was up")
        if state.rules.early_card == "return":
            return_slips(turn)


_NO_BETS = ("pre-game", "suspect-shoe", "kept-card", "shoe-ended")


def begin_coup(turn: Turn) -> None:
    end_burn(turn)
    card_out(turn)
    while turn.state.extras:
        discard_extra(turn)
    if turn.state.shoe.ended:
        turn.report("after-last-coup", "a coup was dealt after the shoe's last")


def doubt_stale_start(turn: Turn) -> None:
    """A link that comes back may bring what it had kept, of coups that ended without it."""
    last, woke_ms = turn.state.last, turn.state.woke_ms
    if last is None or woke_ms is None or turn.now.steady_ms - woke_ms >= CLOSE_MS:
        return
    unheard = any(not dealt.drawn for dealt in last.cards.values())
    if unheard or any(doubt.detail == _STALE for doubt in last.doubts):
        turn.hold("blind", _STALE)


def first_card_missed(turn: Turn) -> None:
    forgo_betting(turn, "first-card-missed")
    turn.emit(Irregularity("first-card-missed", "the coup began unseen"))
    # A table that knew it was blind had closed betting in time.
    if turn.state.coup.closed_by != "blind" and ("blind", None) not in turn.state.coup.reported:
        return_slips(turn)


def record(turn: Turn, reading: Reading) -> None:
    """Take a witness's word. The coup must have begun."""
    before = turn.state.coup.cards.get(reading.slot)
    turn.emit(reading)
    card = turn.state.coup.cards[reading.slot].value
    if before is None or before.value != card:
        count_check(turn, card)
