"""Whether a table suits this terminal and its players."""

from collections.abc import Iterator
from math import ceil

from controller.mqtt.messages import State
from controller.mqtt.requests import BURST_SECONDS

RUSH_SECONDS = 2  # most players bet at the end
REQUESTS_EACH = 2  # in that time: a slip, and a change to it
MOST_SEATS = 1000  # that a table's settings allow


def _takes_real_money(state: State) -> bool:
    return state.round is not None and state.currency_code is not None


def takes(state: State, currency: str | None) -> bool:
    """`None` is play money. A table whose settings name no currency takes any."""
    if currency is None:
        return True
    own = state.currency_code or currency
    return _takes_real_money(state) and own.casefold() == currency.casefold()


def shortcomings(state: State, players: int) -> Iterator[str]:
    """For real money, with as many as `players` at this table."""
    if not _takes_real_money(state):
        yield (
            "it runs the first release, which names no round or currency, "
            "so it cannot take real money: upgrade it"
        )
        return
    code = state.currency_code or ""
    if not code:
        yield "it names no currency, so any is staked against its limits: set display.currency_code"
    elif not (code.isascii() and code.isalpha()):
        yield f"it takes only a currency that the wallet calls {code!r}: set display.currency_code"
    if state.seats is not None and state.seats < players:
        yield (
            f"its seats are too few: {state.seats}, for {players} players; "
            f"set bets.seats = {min(players, MOST_SEATS)}, or lower --players"
        )
    needed = ceil(players * REQUESTS_EACH / (BURST_SECONDS + RUSH_SECONDS))
    if state.requests_per_second is not None and state.requests_per_second < needed:
        yield (
            f"its request rate is too low: {state.requests_per_second} a second, for {players} "
            f"players; set mqtt.requests_per_second = {needed} or more, or lower --players"
        )
