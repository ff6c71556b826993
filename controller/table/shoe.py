"""A shoe's life: shuffle, burn, extra cards, cut card and reconciliation."""

from controller.game.cards import Card, burn_count, points
from controller.table import doubts
from controller.table.betting import close_betting
from controller.table.ending import abandon, end_coup, raise_doubt
from controller.table.facts import CardBurnt, CutCardOut, ShoeEnded, ShoeStarted, Void
from controller.table.findings import cards_left
from controller.table.notes import BurnEnded, Carried, Extra, ExtraOut, ExtraSettled
from controller.table.state import State
from controller.table.turn import Turn

MOST_EXTRAS = 12


def carried(state: State, shoe: int, *, whole: bool) -> Carried:
    counts = (state.seq, state.ledger, shoe, whole)
    table = (state.sight, state.dealer, state.paused, state.flags)
    origin = (state.procedure, state.table, state.run)
    return Carried(state.next_rules or state.rules, *counts, *table, *origin)


def start_shoe(turn: Turn, *, burning: bool, whole: bool = True, label: str = "") -> None:
    number = turn.state.shoe.number + 1
    turn.emit(carried(turn.state, number, whole=whole), 1, number)
    turn.emit(ShoeStarted(turn.state.rules.decks, burning, label))


def change_shoe(turn: Turn, label: str = "") -> None:
    abandon(turn, doubts.UNFINISHED, "the shoe was changed before this coup had a result")
    if not turn.state.shoe.ended:
        end_shoe(turn)
    start_shoe(turn, burning=turn.state.rules.burn != "none", label=label)


def stop_betting(turn: Turn, reason: str) -> None:
    """Slips do not pass from one shoe to another. A coup with neither slip nor card never began."""
    close_betting(turn, reason)
    if turn.state.slips.terminals or turn.state.begun:
        end_coup(turn, Void("shoe-changed"))


def end_shoe(turn: Turn) -> None:
    stop_betting(turn, "shoe-ended")
    state = turn.state
    shoe, coups, left = state.shoe, state.coup.number - 1, cards_left(state)
    extras = len(state.extras) + (state.kept is not None)
    if left is not None and state.kept:
        left -= 1
    counts = (shoe.dealt, len(shoe.burnt), shoe.discarded + extras, left)
    turn.emit(ShoeEnded(coups, *counts, shoe.whole, turn.chain), coups)


def end_shoe_if_spent(turn: Turn) -> None:
    state = turn.state
    shoe = state.shoe
    spent = shoe.last_coup is not None and state.coup.number > shoe.last_coup
    if not (spent or state.rules.kind.runs_the_shoe or shoe.suspect):
        left = cards_left(state)
        spent = left is not None and left + (state.kept is not None) < 4
    if spent and not shoe.ended:
        end_burn(turn)
        end_shoe(turn)


def last_coup_if_cut(state: State) -> int:
    return state.coup.number - (not state.begun) + (state.rules.cut_card == "one-more")


def cut_card(turn: Turn) -> None:
    if turn.state.shoe.last_coup is None:
        turn.emit(CutCardOut(last_coup_if_cut(turn.state)))


def burn(turn: Turn, card: Card | None, left: int | None = None) -> None:
    shoe = turn.state.shoe
    if left is None:
        if shoe.burn_left:
            left = shoe.burn_left - 1
        elif card and not shoe.burnt:
            left = burn_count(card)
    # A failed read may have been noise or a second try, so the count may have ended too soon.
    if left == 0 and turn.state.rules.kind.is_counted and None in (*shoe.burnt, card):
        left = None
    turn.emit(CardBurnt(card, left))
    count_check(turn, card)


def end_burn(turn: Turn) -> None:
    if turn.state.phase == "burning":
        turn.emit(BurnEnded())


def count_check(turn: Turn, card: Card | None) -> None:
    """The card is not named, as it may be hidden."""
    state = turn.state
    decks = state.rules.decks
    if card and decks and not state.shoe.suspect and _too_many(state, card, decks):
        cause = doubts.IMPOSSIBLE_CARD if state.coup.cards else doubts.IMPOSSIBLE_SPARE
        raise_doubt(turn, cause, f"a card has come out more often than {decks} decks allow")


def _too_many(state: State, card: Card, decks: int) -> bool:
    seen, on_table = state.shoe.seen, [place.value for place in state.coup.cards.values()]
    if card[1] != "?":
        return seen.get(card, 0) + on_table.count(card) > decks

    # A recording may give a card's rank alone, or only that it counts nothing.
    def alike(other: Card) -> bool:
        return points(other) == 0 if card[0] == "0" else other[0] == card[0]

    count = sum(copies for other, copies in seen.items() if alike(other))
    count += sum(alike(other) for other in on_table if other)
    return count > decks * (16 if card[0] == "0" else 4)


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
