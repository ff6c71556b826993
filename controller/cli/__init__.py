"""The command line."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from controller.errors import CannotRun


def _print_version(asked: bool) -> None:
    if asked:
        from controller.release import described  # slow to load
        from controller.table import PROCEDURE

        print(f"{described()}, procedure {PROCEDURE}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the release, and stop."),
    ] = False,
) -> None:
    pass


def launch(package: str, summary: str) -> None:
    """Run one of the commands in `package`."""
    names = [
        module.name for module in pkgutil.iter_modules(importlib.import_module(package).__path__)
    ]
    # Loading only the command asked for keeps the daemon small and quick to start.
    asked = [name for name in names if name in sys.argv[1:2]]
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback(help=summary)(_options)
    for name in asked or names:
        app.command(name)(getattr(importlib.import_module(f"{package}.{name}"), name))
    try:
        app()
    except CannotRun as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    launch("controller.cli.commands", "The controller of a live-dealer baccarat table.")
