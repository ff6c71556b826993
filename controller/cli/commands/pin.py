"""`tableside pin`."""

import sys

import typer

from controller.config import pins
from controller.errors import CannotRun


def pin() -> None:
    """Hash a PIN for a member of staff. It is asked for, or read from a pipe."""
    if sys.stdin.isatty():
        given = typer.prompt("PIN", hide_input=True, confirmation_prompt=True, err=True)
    else:
        given = sys.stdin.readline(100)
    if not pins.PIN.fullmatch(given.strip()):
        raise CannotRun("a PIN is 4 to 12 digits, so that a numeric keypad can type it")
    typer.echo(f'pin_hash = "{pins.hashed(given.strip())}"')
