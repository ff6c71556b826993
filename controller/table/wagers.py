"""Slips: taking them, and saying what each returns."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from controller.game.bets import exposure, returned
from controller.table.facts import Result, Settlement, SlipAccepted, SlipRefused
from controller.table.inputs import Bet
from controller.table.notes import Marked
from controller.table.state import State
from controller.table.turn import Turn


def take_slip(turn: Turn, bet: Bet) -> None:
    rules = turn.state.rules
    if reason := _refusal(turn.state, bet):
        turn.emit(SlipRefused(bet.terminal, bet.id, reason))
    else:
        pays = {name: rules.pays[name] for name in bet.bets}
        slip = (bet.terminal, bet.id, bet.seat, bet.bets, pays, rules.rounding, bet.reference)
        turn.emit(SlipAccepted(*slip))


def _refusal(
    state: State, bet: Bet
) -> Literal["closed", "limit", "both-sides", "unknown-bet"] | None:
    rules = state.rules
    if (state.phase, state.shoe.number, state.coup.number) != ("betting", bet.shoe, bet.coup):
        return "closed"
    if not bet.bets:
        return None
    if not bet.bets.keys() <= rules.limits.keys():
        return "unknown-bet"
    if any(bet.coup > rules.last_coups.get(name, bet.coup) for name in bet.bets):
        return "closed"
    if "player" in bet.bets and "banker" in bet.bets:
        return "both-sides"
    for name, stake in bet.bets.items():
        least, most = rules.limits[name]
        if not least <= stake <= most:
            return "limit"
    return "limit" if _over_a_shared_limit(state, bet) else None


def _over_a_shared_limit(state: State, bet: Bet) -> bool:
    rules = state.rules
    others = dict(state.slips.terminals.get(bet.terminal, {}))
    replaced = others.pop(bet.seat, None)
    if len(others) >= rules.seats:
        return True
    if rules.terminal_most is not None:
        staked = sum(sum(slip.bets.values()) for slip in others.values())
        if staked + sum(bet.bets.values()) > rules.terminal_most:
            return True
    if rules.exposure_most is None:
        return False
    stakes = Counter(state.slips.stakes) + Counter(bet.bets)
    stakes -= Counter(replaced.bets if replaced else {})
    # A bet withdrawn from offer by a restart has no pay table now, but its slips are few and old.
    offered = {name: stake for name, stake in stakes.items() if name in rules.pays}
    return exposure(offered, rules.pays) > rules.exposure_most


def standing_slips(state: State) -> list[SlipAccepted]:
    return [slip for seats in state.slips.terminals.values() for slip in seats.values()]


def settlements(
    slips: Iterable[SlipAccepted],
    result: Result | None,
    cause: Literal["result", "void", "returned", "correction"],
    revision: int = 0,
) -> Iterable[Settlement]:
    """Each slip is paid by the pay table that it carries. With no result, stakes go back."""
    for slip in slips:
        amounts = slip.bets
        if result:
            amounts = {
                name: returned(
                    name, stake, slip.pays[name], result.player, result.banker, slip.rounding
                )
                for name, stake in slip.bets.items()
            }
        yield Settlement(
            slip.terminal, slip.seat, revision, slip.bets, amounts, cause, slip.reference
        )


def return_slips(turn: Turn) -> None:
    """Give the stakes back, though the coup goes on."""
    if slips := standing_slips(turn.state):
        for settlement in settlements(slips, None, "returned"):
            turn.emit(settlement)
        turn.emit(Marked("slips-returned"))
