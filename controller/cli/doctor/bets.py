"""Whether a table's bets favour the bettor."""

from collections.abc import Iterator

from controller.cli.doctor.findings import Finding
from controller.config.sections import BetsSettings
from controller.game.odds import edges, favoured_stakes


def check_bets(bets: BetsSettings, decks: int) -> Iterator[Finding]:
    """Gives only warnings."""
    pays = bets.pay_tables()
    for bet, edge in edges(decks, pays).items():
        if edge < 0:
            detail = f"the pay table of {bet} favours the bettor, by {float(-edge):.3%} of a stake"
            yield Finding("bets", "warning", detail, f"lower the odds in bets.pays.{bet}")
        elif stakes := favoured_stakes(decks, bet, pays[bet], bets.rounding, bets.limits[bet]):
            some = f"{len(stakes)} stakes from {stakes[0]} to {stakes[-1]}"
            which = some if len(stakes) > 1 else f"a stake of {stakes[0]}"
            detail = f'rounding "{bets.rounding}" favours the bettor on {bet}, at {which}'
            mend = f'set bets.rounding = "down", or raise the least stake on {bet}'
            yield Finding("bets", "warning", detail, f"{mend} to {stakes[-1] + 1}")
