"""`tableside init`."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from controller.cli.doctor.detection import detect
from controller.cli.doctor.ports import lasting_name, serial_ports
from controller.config.template import check_settings, write_settings
from controller.devices.scanner.options import BaudOption
from controller.devices.scanner.ports import check_url
from controller.errors import CannotRun


def init(
    config: Annotated[
        Path, typer.Option(help="The settings file to write. It must not exist yet.")
    ] = Path("table.toml"),
    table: Annotated[str | None, typer.Option("--id", help="The table's name, such as t1.")] = None,
    port: Annotated[
        str | None, typer.Option(help="The scanner's device, or a URL such as socket://host:4001.")
    ] = None,
    protocol: Annotated[
        Literal["angel-eye", "bee-tek", "lines", "manual"] | None,
        typer.Option(help="If you know it. Then no card need be drawn."),
    ] = None,
    baud: BaudOption = None,
    broker: Annotated[
        str | None, typer.Option(help="The broker's host.", show_default="this machine")
    ] = None,
    studio: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The studio's database. Give - to be asked for it, if it has a password.",
        ),
    ] = None,
    seconds: Annotated[
        int, typer.Option(min=1, max=3600, help="How long to wait for each card.")
    ] = 60,
) -> None:
    """Write a table's settings, listening to its scanner. Asks for what the options leave out."""
    if os.path.lexists(config):
        raise CannotRun(f"{config} already exists; edit it, move it away, or name another file")
    if table is None:
        table = _ask("--id", "The table's name", "t1")
        broker = broker or _ask("--broker", "The broker's host", "127.0.0.1")
    chosen: dict[str, dict[str, object]] = {"table": {"id": table}, "mqtt": {"host": broker}}
    if studio == "-":
        studio = _ask("--studio", "The URL of the studio's database", None)
    chosen["studio"] = {"database": studio}
    check_settings(config, chosen | {"scanner": {"protocol": "manual"}})

    if protocol != "manual":
        port = port or _choose_port()
    elif port:
        raise CannotRun("--protocol manual is a table with no scanner, so it takes no --port")
    chosen["scanner"] = {"port": port, "protocol": protocol if port else "manual", "baud": baud}
    needs_codes = False
    if port:
        check_url(port)
    else:
        chosen["table"]["confirm_results"] = True  # or a slip of the finger would be published
    if port and not protocol:
        found = detect(port, baud, seconds, typer.echo)
        typer.echo(f"Found {found.protocol} at {found.baud} baud.")
        chosen["scanner"] |= {"protocol": found.protocol, "baud": found.baud}
        needs_codes = found.needs_codes
    if port and "://" not in port:
        chosen["scanner"]["port"] = lasting_name(str(Path(port).absolute()))

    settings = check_settings(config, chosen)
    write_settings(config, chosen)
    typer.echo(f"Wrote {config}. Read it through: it has the house rules and the bet limits.")
    if needs_codes:
        learn = [str(settings.scanner.port), str(config.with_name("codes.json"))]
        typer.echo(
            "The reader's codes are unknown. Teach them with: tableside-calibrate reader "
            f"{shlex.join(learn)} --baud {settings.scanner.baud}"
        )
    typer.echo(f"Then check it with: tableside doctor --config {shlex.quote(str(config))}")


def _choose_port() -> str | None:
    ports = {str(number): port for number, port in enumerate(serial_ports(), 1)}
    typer.echo("Serial ports:" if ports else "No serial port was found.")
    for number, port in ports.items():
        typer.echo(f"  {number}  {port.name}  ({port.description})")
    question = "The scanner's port (a number above, a device, socket://host:4001, or none)"
    while (answer := _ask("--port", question, next(iter(ports), None))).isdigit():
        if answer in ports:
            return ports[answer].name
        typer.echo(f"There is no port {answer}.")
    return None if answer.lower() == "none" else answer


def _ask(option: str, question: str, default: str | None) -> str:
    try:
        return str(typer.prompt(question, default)).strip()
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        typer.echo()
        raise CannotRun(f"there is no terminal to ask on; give {option}") from None
