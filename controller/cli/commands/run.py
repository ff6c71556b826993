import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from controller.errors import TooNew, Unreadable

DO_NOT_RESTART = 78  # the unit names it in RestartPreventExitStatus


def run(config: Annotated[Path, typer.Option(help="The table's settings file.")]) -> None:
    """Run a table, until SIGTERM or Ctrl-C. SIGHUP reads the settings again."""
    # Loading the daemon takes seconds on a Pi, and a reload meanwhile must not kill it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    from controller.config import load
    from controller.daemon.service import serve

    try:
        serve(load(config), config.absolute())
    except Unreadable as error:
        # A damaged journal has status 2, except for systemd, which would then start it for ever.
        if not isinstance(error, TooNew) and "NOTIFY_SOCKET" not in os.environ:
            raise
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(DO_NOT_RESTART) from None
