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


def _warn_of_repeats(app: typer.Typer, words: list[str]) -> None:
    """The parser would keep the last value of an option, and drop the others in silence."""
    given = [word.partition("=")[0] for word in words if word.startswith("--")]
    if repeated := {flag for flag in given if given.count(flag) > 1}:
        command = typer.main.get_command(app)
        for word in words:
            command = getattr(command, "commands", {}).get(word, command)
        for option in command.params:
            if not (option.multiple or getattr(option, "is_flag", False)):
                for flag in repeated.intersection(option.opts):
                    print(f"warning: {flag} is repeated; only the last counts", file=sys.stderr)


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
    _warn_of_repeats(app, sys.argv[1:])
    try:
        app()
    except CannotRun as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    launch("controller.cli.commands", "The controller of a live-dealer baccarat table.")
