"""`tableside record`."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from controller.devices.scanner.options import BaudOption, PortArgument, ProtocolName
from controller.rehearsal.recordings.recorder import Recorder
from firmware_protocol import PROTOCOLS


def record(
    port: PortArgument,
    file: Annotated[Path, typer.Argument(help="The capture to write. It must not exist yet.")],
    protocol: Annotated[ProtocolName, typer.Option(help="What the scanner speaks.")] = "angel-eye",
    baud: BaudOption = None,
    seconds: Annotated[
        int | None, typer.Option(min=1, max=10**8, help="Stop after this long, not on Ctrl-C.")
    ] = None,
) -> None:
    """Save a scanner's bytes with their timing, for replay and simulate."""

    def tell(text: str) -> None:
        print(text, file=sys.stderr)

    recorder = Recorder(port, protocol, baud or PROTOCOLS[protocol].baud, tell)
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(signal_number, lambda *_: recorder.stop())
    signal.alarm(seconds or 0)
    recorder.run(file)
