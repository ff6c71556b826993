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


def add_command(app: typer.Typer, package: str, name: str) -> None:
    """Its module holds a function of the same name, or a group of commands."""
    command = getattr(importlib.import_module(f"{package}.{name}"), name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name)(command)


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
        add_command(app, package, name)
    try:
        app()
    except CannotRun as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    launch("controller.cli.commands", "The controller of a live-dealer baccarat table.")
