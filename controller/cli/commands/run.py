from pathlib import Path
from typing import Annotated

import typer

from controller.config import load
from controller.daemon.service import serve


def run(config: Annotated[Path, typer.Option(help="The table's settings file.")]) -> None:
    """Run a table, until SIGTERM or Ctrl-C."""
    if not serve(load(config)):
        raise typer.Exit(2)
