"""Coups as a scanner would report them."""

from controller.game.tableau import hands_of, lay_out
from controller.table.checks import result_of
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
