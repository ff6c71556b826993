"""Coups as a scanner would report them."""

import random

from controller.game.cards import DECK
from controller.game.tableau import hands_of, lay_out
from controller.table.hands import result_of
from firmware_protocol.messages import Drawn, Shown, Verdict

# Cards in the order drawn.
NATURAL = "9S 2D KH 3C"  # Player 9 over 5
BANKER_WINS = "2S 7D 3H KC AD"  # Banker 7 over 6
SIX_CARDS = "AS 2H 3D 3C 6H 4S"  # Banker 9 over 0
TIE = "4D 5S 3S 2C"  # 7 each


def shoe_messages(cards, withheld=False):
    """An Angel Eye's messages for one legal coup."""
    laid = lay_out(cards.split())
    result = result_of(*hands_of(laid))
    draws = [Drawn(slot, None if withheld else card) for slot, card in laid.items()]
    shows = [Shown(slot, card) for slot, card in laid.items() if withheld]
    return [*draws, *shows, Verdict(result.winner, result.player_pair, result.banker_pair)]


def shuffled_coups(seed, count):
    """Each coup's cards in the order drawn, from one eight-deck shoe."""
    cards = list(DECK * 8)
    random.Random(seed).shuffle(cards)
    for _ in range(count):
        drawn = list(lay_out(cards[:6]).values())
        del cards[: len(drawn)]
        yield " ".join(drawn)


def drawn_order(result):
    """A result event's cards, in the order drawn."""
    (p1, p2, *p3), (b1, b2, *b3) = result["player"], result["banker"]
    return " ".join([p1, b1, p2, b2, *p3, *b3])
