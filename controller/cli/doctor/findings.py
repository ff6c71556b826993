"""What the doctor finds."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

import typer

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warning", "fault"]  # with a warning, the table can still deal
    detail: str
    mend: str = ""


def print_findings(findings: Iterable[Finding], as_json: bool) -> int:
    """Gives the number of faults."""
    faults = 0
    for finding in findings:
        faults += finding.status == "fault"
        if as_json:
            typer.echo(json.dumps(finding._asdict()))
            continue
        status = typer.style(f"{finding.status:8}", _COLOURS[finding.status])
        typer.echo(f"{status} {finding.check:12} {finding.detail}")
        if finding.mend:
            typer.echo(f"{'':21} To fix: {finding.mend}")
    return faults
