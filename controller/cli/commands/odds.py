"""`tableside odds`."""

import json
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

from controller.game.bets import BETS, VARIANTS, Pays, pay_table
from controller.game.odds import edges, event_counts, line_counts, sequences

USUAL_DECKS = 8
MOST_DECKS = 100
WINNERS = ("banker", "player", "tie")


def odds(
    decks: Annotated[
        int | None,
        typer.Option(
            min=1, max=MOST_DECKS, help="Decks in the shoe.", show_default="the table's, or 8"
        ),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A table's settings: show its bets, as it pays them.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count the exact odds from a fresh shoe, and each bet's house edge."""
    report: dict[str, Any]
    if config is None:
        report = _report(decks or USUAL_DECKS, _usual_bets()) | {"warnings": []}
    else:
        # Loaded late, because it takes longer than the count.
        from controller.cli.doctor.bets import check_bets
        from controller.config import load

        settings = load(config)
        offered = {bet: (bet, pays) for bet, pays in settings.bets.pay_tables().items()}
        report = _report(decks or settings.table.decks, offered)
        found = check_bets(settings.bets, report["decks"])
        report["warnings"] = [f"{finding.detail}: {finding.mend}" for finding in found]
    typer.echo(json.dumps(report) if as_json else _text(report))


def _usual_bets() -> dict[str, tuple[str, Pays]]:
    """By the name shown, every bet and its usual pay table; Banker once for each variant."""
    bets = {}
    for bet in BETS:
        for variant in VARIANTS if bet == "banker" else ["commission"]:
            name = bet if variant == "commission" else f"{bet}_{variant.replace('-', '_')}"
            bets[name] = bet, pay_table(bet, variant, {})
    return bets


def _report(decks: int, bets: Mapping[str, tuple[str, Pays]]) -> dict[str, Any]:
    events = event_counts(decks)
    return {
        "decks": decks,
        "total": sequences(decks),
        **{winner: events[winner] for winner in WINNERS},
        "bets": {name: _bet(decks, bet, pays) for name, (bet, pays) in bets.items()},
        "events": events,
    }


def _bet(decks: int, bet: str, pays: Pays) -> dict[str, Any]:
    edge = edges(decks, {bet: pays})[bet]
    counts = line_counts(decks, bet, pays)
    return {
        "edge": float(edge),
        "exact_edge": str(edge),
        "lines": {line: {"pays": pays[line], "count": counts[line]} for line in pays},
    }


def _text(report: dict[str, Any]) -> str:
    total = report["total"]
    width = len(f"{total:,}")
    out = [f"A fresh {report['decks']}-deck shoe has {total:,} ordered six-card sequences.", ""]
    out.append(f"{'Event':32}{'Sequences':>{width}}{'Chance':>10}")
    out += [f"{name:32}{n:{width},}{n / total:10.4%}" for name, n in report["events"].items()]
    out += ["", f"{'Bet':21}{'House edge':>10}  {'Line':21}{'Pays':>10}{'Chance':>10}"]
    for name, bet in report["bets"].items():
        head = f"{name:21}{bet['edge']:10.3%}"
        for line, paid in bet["lines"].items():
            pays = f"{paid['pays']} to 1" if Fraction(paid["pays"]) else "push"
            out.append(f"{head:31}  {line:21}{pays:>10}{paid['count'] / total:10.4%}")
            head = ""
    if report["warnings"]:
        out += ["", *(f"Warning: {warning}." for warning in report["warnings"])]
    if losing := [name for name, bet in report["bets"].items() if bet["edge"] < 0]:
        out += ["", f"These pay tables favour the bettor: {', '.join(losing)}."]
    return "\n".join(out)
