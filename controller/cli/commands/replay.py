"""`tableside replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from controller.devices.scanner.codes import load_codes
from controller.devices.scanner.options import CodesOption, ProtocolName
from controller.errors import CannotRun
from controller.rehearsal.recordings import open_recording
from controller.rehearsal.replay import Options, play
from controller.rehearsal.replay.output import Output
from controller.rehearsal.replay.report import Report
from controller.rehearsal.simulator.shoes import Burn


def replay(
    files: Annotated[list[Path], typer.Argument(help="Text shoes, tables, captures or journals.")],
    protocol: Annotated[
        ProtocolName | None,
        typer.Option(help="The scanner's protocol.", show_default="a capture's own, or angel-eye"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the table's events.")] = False,
    decks: Annotated[int, typer.Option(min=1, max=8, help="Decks in a shoe.")] = 8,
    burn: Annotated[Burn, typer.Option(help="How a plain reader's capture begins.")] = "none",
    codes: CodesOption = None,
) -> None:
    """Play recorded shoes through the table at full speed, and check every coup."""
    options = Options(protocol, load_codes(codes) if codes else None, decks, burn)
    status = 0
    for path in files:
        name = typer.format_filename(path)
        try:
            with open_recording(path) as recording, Output(name, recording.share_read) as output:
                if len(files) > 1 and not as_json:
                    output.write(f"== {name}\n")
                report = Report(output.write, as_json=as_json, file=name if files[1:] else None)
                play(recording, options, report)
        except CannotRun as error:
            print(f"error: {error}", file=sys.stderr)
            status = 2
        else:
            print(f"{name}: {report.summary()}", file=sys.stderr if as_json else sys.stdout)
            status = max(status, 1 if report.discrepancies else 0)
    raise typer.Exit(status)
