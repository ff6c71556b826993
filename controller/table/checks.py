"""What the cards on the table say, and what is wrong with them.

Everything here but `impossible` sees only values that are public, so that no prompt or
irregularity can give a hidden card away.
"""

from functools import lru_cache
from typing import NamedTuple

from controller.game.cards import Card, is_natural, is_pair, points, total
from controller.game.tableau import SLOTS, Slot, breach, hands_of, next_slot, winner_of
from controller.table.facts import Reason, Result
from controller.table.state import Coup, Dealt, State
from firmware_protocol.messages import Verdict

Hands = tuple[tuple[Card, ...], tuple[Card, ...]]
FIRST_FOUR = SLOTS[:4]

_breach = lru_cache(maxsize=4)(breach)  # several checks ask in turn


class Fault(NamedTuple):
    """Something about the cards that must change before there can be a result."""

    reason: Reason
    slot: Slot | None
    detail: str


def place_name(slot: Slot) -> str:
    hand, count = slot.split("_")
    return f"{hand.title()}'s {('first', 'second', 'third')[int(count) - 1]} card"


@lru_cache(maxsize=4)
def result_of(player: tuple[Card, ...], banker: tuple[Card, ...]) -> Result:
    player_total, banker_total = total(player), total(banker)
    return Result(
        player,
        banker,
        player_total,
        banker_total,
        winner_of(player_total, banker_total),
        is_pair(player),
        is_pair(banker),
        is_natural(player) or is_natural(banker),
    )


def known_hands(coup: Coup) -> Hands | None:
    """Both hands, once the first four cards are down and every card's value is public."""
    if len(coup.cards) < 4:
        return None
    return _hands_of(tuple([(slot, dealt.public) for slot, dealt in coup.cards.items()]))


@lru_cache(maxsize=4)
def _hands_of(cards: tuple[tuple[Slot, Card | None], ...]) -> Hands | None:
    laid = {slot: card for slot, card in cards if card}
    if len(laid) < len(cards) or not all(slot in laid for slot in FIRST_FOUR):
        return None
    return hands_of(laid)


def complete_hands(coup: Coup) -> Hands | None:
    """Both hands, if they are a whole, legal and undisputed coup."""
    hands = known_hands(coup)
    if hands is None or _breach(*hands) or any(dealt.disputed for dealt in coup.cards.values()):
        return None
    return hands


def wanted_slot(coup: Coup) -> Slot | None:
    """Where the next card goes; `None` if no card is due, or if that is not yet known."""
    for slot in FIRST_FOUR:
        if slot not in coup.cards:
            return slot
    hands = known_hands(coup)
    if hands is None:
        return None
    broken = _breach(*hands, final=False)
    if broken is None:
        return next_slot(*hands)
    # With frames lost, Banker's third card may well have followed an unreported one.
    return "player_3" if coup.lost and (broken.reason, broken.slot) == _SKIPPED else None


_SKIPPED = ("wrong-hand", "banker_3")


def fault(state: State) -> Fault | None:
    coup = state.coup
    for slot, dealt in coup.cards.items():
        if dealt.scanner and not dealt.camera:
            continue
        if dealt.disputed:
            scanned = "another card" if state.concealing else dealt.scanner
            readings = f"the scanner read {scanned}, the camera {dealt.camera}"
            return Fault("camera-disagrees", slot, f"{place_name(slot)}: {readings}")
        if dealt.value is None and _given_up_on(state, dealt):
            return Fault("unreadable-card", slot, f"{place_name(slot)} was not read")

    hands = known_hands(coup)
    broken = _breach(*hands, final=False) if hands else None
    if broken is None and not coup.final and not _out_of_cards(state):
        return None
    wanted = wanted_slot(coup)
    if wanted is None:
        return Fault(broken.reason, broken.slot, broken.rule) if broken else None
    if not (coup.final or broken):
        return Fault("too-few-cards", None, "the shoe has no card left to finish the coup")
    if coup.lost or not any(slot in coup.cards for slot in SLOTS[: SLOTS.index(wanted)]):
        return Fault("unreadable-card", wanted, f"{place_name(wanted)} was never reported")
    missing = _breach(*hands) if hands else None
    return Fault("missing-card", wanted, missing.rule if missing else "each hand takes two cards")


def _given_up_on(state: State, dealt: Dealt) -> bool:
    if state.coup.final:
        return True
    if state.rules.scanner == "shoe" and state.sight.link_up and dealt.drawn:
        return False
    return dealt.sighted == "up" or (dealt.drawn and state.rules.scanner == "reader")


def cards_left(state: State) -> int | None:
    if state.rules.decks is None:
        return None
    coup = state.coup
    out = state.shoe.used + len(coup.cards) + len(coup.queued) + len(state.extras)
    return state.rules.decks * 52 - out


def _out_of_cards(state: State) -> bool:
    return state.rules.scanner != "shoe" and cards_left(state) == 0 and not state.shoe.suspect


def impossible(state: State, card: Card) -> bool:
    """Whether the shoe has given more of `card` than it can hold, those on the table included."""
    decks = state.rules.decks
    if decks is None:
        return False
    seen = state.shoe.seen
    on_table = [dealt.value for dealt in state.coup.cards.values()]
    if card[1] != "?":
        return seen.get(card, 0) + on_table.count(card) > decks

    def alike(other: Card) -> bool:
        return points(other) == 0 if card[0] == "0" else other[0] == card[0]

    count = sum(copies for other, copies in seen.items() if alike(other))
    count += sum(alike(other) for other in on_table if other)
    return count > decks * (16 if card[0] == "0" else 4)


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
