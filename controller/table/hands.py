"""What the cards on the table come to. Only public values count, so nothing hidden can leak."""

from functools import lru_cache
from itertools import dropwhile, zip_longest

from controller.game.cards import Card, is_natural, is_pair, total
from controller.game.tableau import SLOTS, Slot, breach, hands_of, lay_out, next_slot, winner_of
from controller.table import doubts
from controller.table.facts import Result
from controller.table.state import Coup, State
from firmware_protocol.messages import Verdict

Hands = tuple[tuple[Card, ...], tuple[Card, ...]]
FIRST_FOUR = SLOTS[:4]
_NEEDED = set(FIRST_FOUR)
_AFTER = {slot: SLOTS[at + 1 :] for at, slot in enumerate(SLOTS)}

broken_rule = lru_cache(maxsize=4)(breach)  # several checks ask in turn


def place_name(slot: Slot) -> str:
    hand, count = slot.split("_")
    return f"{hand.title()}'s {('first', 'second', 'third')[int(count) - 1]} card"


@lru_cache(maxsize=4)
def result_of(player: tuple[Card, ...], banker: tuple[Card, ...]) -> Result:
    totals, pairs = (total(player), total(banker)), (is_pair(player), is_pair(banker))
    natural = is_natural(player) or is_natural(banker)
    return Result(player, banker, *totals, winner_of(*totals), *pairs, natural)


def known_hands(coup: Coup) -> Hands | None:
    """Both hands, once the first four cards are down and every card is public and undisputed."""
    if len(coup.cards) < 4:
        return None
    laid = {slot: one.public for slot, one in coup.cards.items() if one.public and not one.disputed}
    return hands_of(laid) if len(laid) == len(coup.cards) and laid.keys() >= _NEEDED else None


def complete_hands(coup: Coup) -> Hands | None:
    """Both hands, if they are a whole and legal coup."""
    hands = known_hands(coup)
    return None if hands is None or broken_rule(*hands) else hands


def wanted_slot(state: State) -> Slot | None:
    """Where the next card goes; `None` if no card is due, or if that is not yet known."""
    for slot in FIRST_FOUR:
        if slot not in state.coup.cards:
            return slot
    hands = known_hands(state.coup)
    if hands is None:
        return None
    broken = broken_rule(*hands, final=False)
    if broken is None:
        return next_slot(*hands)
    skipped = broken[:2] == ("wrong-hand", "banker_3")
    # Banker's third card may well have followed an unreported one.
    return "player_3" if skipped and may_have_lost_a_draw(state) else None


def may_have_lost_a_draw(state: State) -> bool:
    scanner, cards = state.scanner, state.coup.cards
    if scanner.lost or scanner.lost_before or state.coup.raised(doubts.THIRD_AFTER_GAP):
        return True
    # If earlier cards were filled in after Banker's third, Player's third may be missing too.
    later = _NEEDED.intersection(dropwhile(lambda slot: slot != "banker_3", cards))
    return any("draw" not in cards[slot].readings for slot in later)


def drawn_after(coup: Coup, slot: Slot) -> bool:
    """The scanner has reported the draw for a later place."""
    later = coup.cards.keys() & _AFTER[slot]
    return bool(later) and any("draw" in coup.cards[one].readings for one in later)


def slots_to_turn(state: State) -> tuple[Slot, ...]:
    """The face-down cards of the next hand to be turned: Player's, then Banker's."""
    cards = state.coup.cards
    if state.rules.reveal != "hands" or not all(slot in cards for slot in FIRST_FOUR):
        return ()
    for group in (SLOTS[0:4:2], SLOTS[1:4:2], SLOTS[4:5], SLOTS[5:]):
        if down := tuple(slot for slot in group if slot in cards and not cards[slot].turned):
            return down
    return ()


def rebuilt(state: State) -> dict[Slot, Slot | None]:
    """Where cards must move to, by their order out of the shoe; `None` for an extra card.

    It is empty if that order is uncertain, or changes nothing.
    """
    cards = state.coup.cards
    if may_have_lost_a_draw(state) or known_hands(state.coup) is None:
        return {}
    order = list(cards)
    if not all("draw" in place.readings for place in cards.values()):
        order = [*FIRST_FOUR, *[slot for slot in order if slot not in FIRST_FOUR]]
    moves = zip_longest(order, lay_out([str(cards[slot].public) for slot in order]))
    return dict(dropwhile(lambda move: move[0] == move[1], moves))


def verdict_mismatch(verdict: Verdict, result: Result) -> str | None:
    if verdict.winner != result.winner:
        totals = f"Player {result.player_total}, Banker {result.banker_total}"
        return f"the winner is stated as {verdict.winner}, but the cards give {totals}"
    if verdict.on_six and result.banker_total != 6:
        return f"Banker is stated to win on 6, but has {result.banker_total}"
    for hand, stated, found in (
        ("Player", verdict.player_pair, result.player_pair),
        ("Banker", verdict.banker_pair, result.banker_pair),
    ):
        if stated is not None and found is not None and stated != found:
            return f"{hand} is stated to have {'a' if stated else 'no'} pair, against the cards"
    return None
