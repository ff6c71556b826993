"""How a command is told of the broker: by a table's settings, by flags, or by both."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from controller.config import load
from controller.config.sections import MqttSettings

_PANEL = "Broker"

Config = Annotated[
    Path | None, typer.Option(help="A table's settings, for its broker and its name.")
]
Tables = Annotated[
    list[str] | None,
    typer.Option("--table", help="Follow this table; repeat it for more. Otherwise, all."),
]
Every = Annotated[bool, typer.Option("--all", help="Follow every table, even with --config.")]
Host = Annotated[
    str | None, typer.Option(help="The broker.", show_default="127.0.0.1", rich_help_panel=_PANEL)
]
Port = Annotated[
    int | None,
    typer.Option(min=1, max=65535, help="Its port.", show_default="1883", rich_help_panel=_PANEL),
]
Username = Annotated[str | None, typer.Option(help="The user name.", rich_help_panel=_PANEL)]
Password = Annotated[
    str | None,
    typer.Option(
        envvar="TABLESIDE_PASSWORD",
        help="Its password. Other users can see a flag, so prefer the variable.",
        rich_help_panel=_PANEL,
    ),
]
Tls = Annotated[
    bool,
    typer.Option("--tls", help="Use TLS, and the system's authorities.", rich_help_panel=_PANEL),
]
CaFile = Annotated[
    Path | None, typer.Option(help="Use TLS, and this authority.", rich_help_panel=_PANEL)
]
CertFile = Annotated[
    Path | None, typer.Option(help="A client certificate.", rich_help_panel=_PANEL)
]
KeyFile = Annotated[Path | None, typer.Option(help="Its private key.", rich_help_panel=_PANEL)]
PagePort = Annotated[int, typer.Option(min=1, max=65535, help="The page's port.")]


def _chosen(
    *,
    config: Config = None,
    table: Tables = None,
    every: Every = False,
    host: Host = None,
    port: Port = None,
    username: Username = None,
    password: Password = None,
    tls: Tls = False,
    ca_file: CaFile = None,
    cert_file: CertFile = None,
    key_file: KeyFile = None,
) -> tuple[MqttSettings, list[str]]:
    """A flag overrides the file."""
    flags = {name: value for name, value in locals().items() if name in MqttSettings.model_fields}
    settings = load(config) if config else None
    broker = settings.mqtt if settings else MqttSettings()
    broker = broker.model_copy(update={name: value for name, value in flags.items() if value})
    return broker, [] if every else table or ([settings.table.id] if settings else [])


def with_broker(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags above, in place of its first two parameters: broker and tables."""
    shared = inspect.signature(_chosen).parameters
    parameters = [*list(inspect.signature(command).parameters.values())[2:], *shared.values()]

    @wraps(command)
    def run(**given: Any) -> None:
        command(*_chosen(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
