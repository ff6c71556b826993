"""A shoe's life: shuffle, burn, extra cards, cut card and reconciliation."""

from controller.game.cards import Card, burn_count
from controller.table.betting import close_betting
from controller.table.checks import cards_left, impossible
from controller.table.ending import abandon, end_coup
from controller.table.facts import (
    BurnEnded,
    CardBurnt,
    Carried,
    CutCardOut,
    Extra,
    ExtraOut,
    ExtraSettled,
    ShoeEnded,
    ShoeStarted,
    Void,
)
from controller.table.state import State
from controller.table.turn import Turn

MOST_EXTRAS = 12


def carried(state: State, shoe: int, *, whole: bool) -> Carried:
    return Carried(
        state.next_rules or state.rules,
        state.seq,
        state.ledger,
        shoe,
        whole,
        state.sight,
        state.dealer,
        state.paused,
        state.flags,
        state.procedure,
        state.table,
        state.run,
    )


def start_shoe(turn: Turn, *, burning: bool, whole: bool = True, label: str = "") -> None:
    number = turn.state.shoe.number + 1
    turn.emit(carried(turn.state, number, whole=whole), 1, number)
    turn.emit(ShoeStarted(turn.state.rules.decks, burning, label))


def change_shoe(turn: Turn, label: str = "") -> None:
    abandon(turn, "unfinished-coup", "the shoe was changed before this coup had a result")
    if not turn.state.shoe.ended:
        end_shoe(turn)
    start_shoe(turn, burning=turn.state.rules.burn != "none", label=label)


def stop_betting(turn: Turn, reason: str) -> None:
    """Slips do not pass from one shoe to another. A coup with neither slip nor card never began."""
    close_betting(turn, reason)
    if turn.state.slips.terminals or turn.state.coup.committed:
        end_coup(turn, Void("shoe-changed"))


def end_shoe(turn: Turn) -> None:
    stop_betting(turn, "shoe-ended")
    state = turn.state
    shoe, coups = state.shoe, state.coup.number - 1
    left = cards_left(state)
    extras = len(state.extras) + (state.kept is not None)
    if left is not None and state.kept:
        left -= 1
    counts = (shoe.dealt, shoe.burnt, shoe.discarded + extras, left)
    turn.emit(ShoeEnded(coups, *counts, shoe.whole, turn.chain), coups)


def end_shoe_if_spent(turn: Turn) -> None:
    state = turn.state
    shoe = state.shoe
    if shoe.ended:
        return
    if shoe.last_coup is not None and state.coup.number > shoe.last_coup:
        end_shoe(turn)
    elif state.rules.scanner != "shoe" and not shoe.suspect:
        left = cards_left(state)
        if left is not None and left + (state.kept is not None) < 4:
            end_shoe(turn)


def cut_card(turn: Turn) -> None:
    state = turn.state
    if state.shoe.last_coup is None:
        finishing = state.coup.number if state.coup.cards else state.coup.number - 1
        turn.emit(CutCardOut(finishing + (state.rules.cut_card == "one-more")))


def burn(turn: Turn, card: Card | None, left: int | None = None) -> None:
    shoe = turn.state.shoe
    if left is None:
        if shoe.burn_left:
            left = shoe.burn_left - 1
        elif card and not shoe.burnt:
            left = burn_count(card)
    turn.emit(CardBurnt(card, left))
    count_check(turn, card)


def end_burn(turn: Turn) -> None:
    if turn.state.shoe.burning:
        turn.emit(BurnEnded())


def count_check(turn: Turn, card: Card | None) -> None:
    """The card is not named, as it may be hidden."""
    state = turn.state
    if card and not state.shoe.suspect and impossible(state, card):
        detail = f"a card has come out more often than {state.rules.decks} decks allow"
        if state.coup.cards:
            turn.hold("impossible-card", detail)
        else:
            turn.report("impossible-card", detail)


def set_aside(turn: Turn, card: Card | None, *, seen: bool = False) -> None:
    """Note an extra card, whose fate is still to be decided."""
    if len(turn.state.extras) == MOST_EXTRAS:
        turn.emit(ExtraSettled("discarded"))
    seen = seen or (card is not None and turn.state.rules.reveal == "as-drawn")
    turn.emit(ExtraOut(Extra(card, seen)))


def discard_extra(turn: Turn, card: Card | None = None) -> None:
    card = card or turn.state.extras[0].card
    turn.emit(ExtraSettled("discarded", card))
    count_check(turn, card)
