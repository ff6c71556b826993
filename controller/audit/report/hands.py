"""A coup's hands, drawn and explained."""

from collections.abc import Iterator, Mapping, Sequence

from controller.audit.coups import Coup
from controller.audit.report.markup import Markup, element, joined
from controller.game.cards import Card, points, total
from controller.game.tableau import (
    BANKER_DRAWS_AGAINST,
    SLOTS,
    Slot,
    banker_draws,
    player_draws,
)

_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
_UNFINISHED = {
    "void": "Void: every stake goes back",
    "in-play": "Not finished",
    "cut-off": "Cut off: its ending is not in the journal",
    "not-dealt": "Not dealt",
}


def card_name(card: Card) -> str:
    return card[0].replace("T", "10") + _SUITS.get(card[1:], "")


def card_face(card: Card | None) -> Markup:
    if not card:
        return element("span", "?", "card")
    return element("span", card_name(card), '"card red"' if card[1:] in ("H", "D") else "card")


def place_name(slot: str) -> str:
    hand, _, number = slot.partition("_")
    return f"{hand.title()} {number}"


def outcome(coup: Coup) -> str:
    if (result := coup.result) is None:
        return _UNFINISHED[coup.status]
    high, low = sorted((result.player_total, result.banker_total), reverse=True)
    words = f"Tie at {high}" if high == low else f"{result.winner.title()} wins, {high} to {low}"
    extras = {
        "natural": result.natural,
        "Player pair": result.player_pair,
        "Banker pair": result.banker_pair,
    }
    return "; ".join([words, *(name for name, met in extras.items() if met)])


def both_hands(player: Sequence[Card], banker: Sequence[Card]) -> Markup:
    hands = (
        element(
            "div", joined([element("b", f"{name} {total(hand)}"), *map(card_face, hand)]), style
        )
        for name, style, hand in (("Player", "player", player), ("Banker", "banker", banker))
    )
    return element("div", joined(hands), "hands")


def draws(cards: Mapping[Slot, Card | None]) -> Iterator[tuple[Slot, bool, str]]:
    """For each third card: whether the tableau draws it, and why. As far as the cards are known."""
    first = [card for slot in SLOTS[:4] if (card := cards.get(slot))]
    if len(first) < 4:
        return
    player, banker = total(first[0::2]), total(first[1::2])
    if max(player, banker) >= 8:
        holder = "Both hands have" if player == banker else "Player has"
        holder = "Banker has" if banker > player else holder
        for slot in SLOTS[4:]:
            yield slot, False, f"{holder} a natural {max(player, banker)}, so no card is drawn."
        return
    drawn = player_draws(player, banker)
    rule = "draws on 0 to 5" if drawn else "stands on 6 or 7"
    yield "player_3", drawn, f"Player has {player}, and {rule}."
    if not drawn:
        drawn = banker_draws(player, banker, None)
        rule = "draws on 0 to 5" if drawn else "stands on 6 or 7"
        yield "banker_3", drawn, f"Banker has {banker}, and {rule} when Player stands."
    elif third := cards.get("player_3"):
        yield "banker_3", banker_draws(player, banker, points(third)), _banker_rule(banker, third)


def _banker_rule(banker: int, third: Card) -> str:
    against = BANKER_DRAWS_AGAINST[banker]
    if len(against) in (0, 10):
        return f"Banker has {banker}, and always {'draws on 0 to 2' if against else 'stands on 7'}."
    when = "unless it is 8" if banker == 3 else f"only if it is {min(against)} to {max(against)}"
    return f"Player’s third card is worth {points(third)}. Banker has {banker}, and draws {when}."
