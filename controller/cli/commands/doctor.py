"""`tableside doctor`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from controller.cli.doctor.checks import examine

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def doctor(
    config: Annotated[Path, typer.Option(help="The table's settings file.")],
    as_json: Annotated[bool, typer.Option("--json", help="One object a finding.")] = False,
) -> None:
    """Check a table and say how to mend each fault. Safe while dealing. Exit 1 on a fault."""
    faults = 0
    for finding in examine(config):
        faults += finding.status == "fault"
        if as_json:
            typer.echo(json.dumps(finding._asdict()))
            continue
        status = typer.style(f"{finding.status:8}", _COLOURS[finding.status])
        typer.echo(f"{status} {finding.check:12} {finding.detail}")
        if finding.mend:
            typer.echo(f"{'':21} To mend: {finding.mend}")
    if not as_json:
        typer.echo(f"Faults to mend: {faults}." if faults else "No faults.")
    if faults:
        raise typer.Exit(1)
