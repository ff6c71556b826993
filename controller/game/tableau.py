"""The third-card rules. They are not a setting."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from controller.game.cards import Card, is_natural, points, total

Hand = Literal["player", "banker"]
Winner = Literal["player", "banker", "tie"]
Slot = Literal["player_1", "banker_1", "player_2", "banker_2", "player_3", "banker_3"]

# In the order dealt.
SLOTS: tuple[Slot, ...] = ("player_1", "banker_1", "player_2", "banker_2", "player_3", "banker_3")
HAND_OF: Mapping[Slot, Hand] = {slot: "player" if "player" in slot else "banker" for slot in SLOTS}

# Banker's total: the points of Player's third card against which Banker draws.
BANKER_DRAWS_AGAINST: Mapping[int, frozenset[int]] = {
    0: frozenset(range(10)),
    1: frozenset(range(10)),
    2: frozenset(range(10)),
    3: frozenset(range(10)) - {8},
    4: frozenset({2, 3, 4, 5, 6, 7}),
    5: frozenset({4, 5, 6, 7}),
    6: frozenset({6, 7}),
    7: frozenset(),
}


def player_draws(player_total: int, banker_total: int) -> bool:
    """Both totals are of two cards."""
    return player_total <= 5 and banker_total < 8


def banker_draws(player_total: int, banker_total: int, player_third: int | None) -> bool:
    """Both totals are of two cards; `player_third` is in points, or `None` if Player stood."""
    if player_total >= 8 or banker_total >= 8:
        return False
    if player_third is None:
        return banker_total <= 5
    return player_third in BANKER_DRAWS_AGAINST[banker_total]


def winner_of(player_total: int, banker_total: int) -> Winner:
    if player_total == banker_total:
        return "tie"
    return "player" if player_total > banker_total else "banker"


def next_slot(player: Sequence[Card], banker: Sequence[Card]) -> Slot | None:
    """Where the next card goes after a legal draw so far, or `None` if the coup is complete."""
    if len(banker) < 2:
        return SLOTS[len(player) + len(banker)]
    if len(banker) == 3:
        return None
    player_total, banker_total = total(player[:2]), total(banker)
    if len(player) == 2 and player_draws(player_total, banker_total):
        return "player_3"
    third = points(player[2]) if len(player) == 3 else None
    return "banker_3" if banker_draws(player_total, banker_total, third) else None


def lay_out(cards: Sequence[Card]) -> dict[Slot, Card]:
    """Deal one coup from the front of `cards`, as far as they reach."""
    hands: dict[Hand, list[Card]] = {"player": [], "banker": []}
    laid: dict[Slot, Card] = {}
    for card in cards:
        slot = next_slot(hands["player"], hands["banker"])
        if slot is None:
            break
        hands[HAND_OF[slot]].append(card)
        laid[slot] = card
    return laid


def hands_of(laid: Mapping[Slot, Card]) -> tuple[tuple[Card, ...], tuple[Card, ...]]:
    """Player's cards and Banker's."""
    return (
        tuple(filter(None, map(laid.get, SLOTS[0::2]))),
        tuple(filter(None, map(laid.get, SLOTS[1::2]))),
    )


class Breach(NamedTuple):
    reason: Literal["overdraw", "wrong-hand", "missing-card"]
    slot: Slot
    rule: str


def breach(player: Sequence[Card], banker: Sequence[Card], *, final: bool = True) -> Breach | None:
    """The first rule that these hands break. Until `final`, a card still to come breaks none."""
    for hand, second in ((player, SLOTS[2]), (banker, SLOTS[3])):
        if len(hand) < 2:
            return Breach("missing-card", second, "each hand takes two cards") if final else None
    player_total, banker_total = total(player[:2]), total(banker[:2])
    player_drew, banker_drew = len(player) > 2, len(banker) > 2

    if is_natural(player) or is_natural(banker):
        if not (player_drew or banker_drew):
            return None
        rule = f"no card is drawn after a natural {max(player_total, banker_total)}"
        return Breach("overdraw", "player_3" if player_drew else "banker_3", rule)

    if player_drew != player_draws(player_total, banker_total):
        if player_drew:
            bankers = banker_draws(player_total, banker_total, None) and not banker_drew
            rule = f"Player stands on {player_total}"
            return Breach("wrong-hand" if bankers else "overdraw", "player_3", rule)
        rule = f"Player draws on {player_total}"
        if banker_drew:
            return Breach("wrong-hand", "banker_3", rule)
        return Breach("missing-card", "player_3", rule) if final else None

    third = points(player[2]) if player_drew else None
    if banker_drew == banker_draws(player_total, banker_total, third):
        return None
    against = "when Player stands" if third is None else f"against a third card worth {third}"
    if banker_drew:
        return Breach("overdraw", "banker_3", f"Banker stands on {banker_total} {against}")
    rule = f"Banker draws on {banker_total} {against}"
    return Breach("missing-card", "banker_3", rule) if final else None
