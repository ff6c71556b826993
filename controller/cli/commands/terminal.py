"""`tableside terminal`."""

from typing import Annotated

import typer

from controller.config.sections import MqttSettings
from controller.terminal.options import PagePort, with_broker
from controller.web.common.table_pages import serve
from controller.web.terminal.server import terminal_app


@with_broker
def terminal(
    broker: MqttSettings,
    tables: list[str],
    name: Annotated[
        str | None,
        typer.Option(help="The terminal's name in topics.", show_default="the user name, or play"),
    ] = None,
    page_port: PagePort = 8081,
) -> None:
    """Run the reference betting terminal, with play money."""
    serve(terminal_app(broker, name or broker.username or "play", tables), page_port)
