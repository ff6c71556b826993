"""`tableside doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from controller.cli.doctor.checks import examine
from controller.cli.doctor.findings import print_findings


def doctor(
    config: Annotated[Path, typer.Option(help="The table's settings file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print each finding as JSON.")] = False,
) -> None:
    """Check a table and say how to fix each fault. Safe while dealing. Exit 1 on a fault."""
    faults = print_findings(examine(config), as_json)
    if not as_json:
        typer.echo(f"Faults to fix: {faults}." if faults else "No faults.")
    if faults:
        raise typer.Exit(1)
