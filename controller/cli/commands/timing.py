"""`tableside timing`."""

from pathlib import Path
from typing import Annotated

import typer

from controller.cli.doctor.findings import print_findings
from controller.cli.doctor.timing import time_commits, time_reader
from controller.config import load


def timing(
    config: Annotated[
        Path | None,
        typer.Option(
            help="A table's settings, to test its journal's disk.",
            show_default="the current folder's disk",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each finding as JSON.")] = False,
) -> None:
    """Say whether this machine is fast enough for a table. Exit 1 if it is not."""
    settings = load(config) if config else None
    folder = settings.journal.path.parent if settings else Path()
    needs_reader = settings is None or bool(settings.camera.source)
    faults = print_findings([time_commits(folder), time_reader(needed=needs_reader)], as_json)
    if not as_json:
        typer.echo("This machine is too slow." if faults else "This machine is fast enough.")
    if faults:
        raise typer.Exit(1)
