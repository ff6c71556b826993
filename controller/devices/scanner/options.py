"""Command-line options that every command with a scanner shares."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ProtocolName = Literal["angel-eye", "bee-tek", "lines"]

PortArgument = Annotated[
    str, typer.Argument(help="A device, or a pyserial URL such as socket://host:4001.")
]
BaudOption = Annotated[
    int | None, typer.Option(min=50, max=4_000_000, help="If not the protocol's usual rate.")
]
CodesOption = Annotated[
    Path | None, typer.Option(help="A `lines` reader's codes, from tableside-calibrate reader.")
]
