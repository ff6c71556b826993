"""Putting a card on the table, whichever witness reports it."""

from dataclasses import replace
from functools import cache

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.table import doubts
from controller.table.betting import bar, forgo_betting
from controller.table.ending import announce, raise_doubt
from controller.table.facts import Reading
from controller.table.shoe import count_check, discard_extra, end_burn
from controller.table.state import Coup, State
from controller.table.turn import Turn

_PARTNER: dict[Slot, Slot] = {
    "player_1": "player_2", "player_2": "player_1", "banker_1": "banker_2", "banker_2": "banker_1"
}  # fmt: skip
_NO_BETS = ("pre-game", "suspect-shoe", "kept-card", "shoe-ended")


def partners(state: State, coup: Coup) -> dict[Slot, Slot]:
    """A hand's first two cards may lie in either order, as they do after a squeeze.

    But a reader that may have lost count is no witness of their order.
    """
    lost_count = any(doubt.cause.holds in ("now", "end") for doubt in coup.doubts)
    return {} if lost_count and state.rules.kind.is_counted else _PARTNER


def card_out(turn: Turn) -> None:
    """A card has left the shoe, so betting closes before anything else is said."""
    state = turn.state
    barred = None if state.phase == "betting" and not state.shoe.suspect else bar(state)
    forgo_betting(turn, barred if barred in _NO_BETS else "card")
    if state.phase == "betting" and state.timer:
        returned = state.rules.early_card == "return"
        raise_doubt(turn, doubts.EARLY_CARD_RETURNED if returned else doubts.EARLY_CARD)


def begin_coup(turn: Turn) -> None:
    """Clear the way for a coup's first card. A kept card is that card."""
    state = turn.state
    end_burn(turn)
    card_out(turn)
    turn.track(behind=None)
    while turn.state.extras:
        discard_extra(turn)
    if state.shoe.ended:
        raise_doubt(turn, doubts.AFTER_LAST_COUP)
    if state.rules.kind.is_counted and (len(state.extras) > 1 or _kept_in_doubt(state)):
        raise_doubt(turn, doubts.STRAYS)
    if state.kept:
        saw(turn, drawn("player_1", state.kept.card))
        announce(turn)


def _kept_in_doubt(state: State) -> bool:
    """The last coup has a card that the reader never placed, and the kept card may be that one."""
    cards = state.last.cards.values() if state.kept and state.last else ()
    return any("draw" not in place.readings for place in cards)


@cache
def drawn(slot: Slot, card: Card | None) -> Reading:
    """The scanner's word that a card has left the shoe."""
    return Reading(slot, "scanner", "draw", card)


def saw(turn: Turn, reading: Reading) -> None:
    """Take a witness's word on a place. The coup must have begun."""
    before = turn.state.coup.cards.get(reading.slot)
    if reading.source == "scanner":
        if turn.state.scanner.adrift:
            turn.track(adrift=False)
        if before and before.word("look") not in (None, reading.card):
            _match_order(turn, reading)
    turn.emit(reading)
    card = turn.state.coup.cards[reading.slot].value
    if before is None or before.value != card:
        count_check(turn, card)


def _match_order(turn: Turn, reading: Reading) -> None:
    """Give the camera's readings the scanner's order."""
    coup = turn.state.coup
    cards, other = coup.cards, partners(turn.state, coup).get(reading.slot)
    if not (other and other in cards and reading.card):
        return
    # If the scanner names one card for both places, it has misread, and the camera's order stands.
    twice = cards[other].scanned == reading.card
    if cards[other].word("look") == reading.card and twice == coup.raised(doubts.REORDERED, other):
        raise_doubt(turn, doubts.REORDERED, slot=reading.slot)
        turn.emit(replace(cards[reading.slot].readings["look"], slot=other))
        turn.emit(replace(cards[other].readings["look"], slot=reading.slot))
