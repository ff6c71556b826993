"""`tableside watch`."""

import asyncio
from typing import Annotated

import typer

from controller.config.sections import MqttSettings
from controller.terminal.options import with_broker
from controller.terminal.watcher import follow


@with_broker
def watch(
    broker: MqttSettings,
    tables: list[str],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each event as JSON, with its `table`.")
    ] = False,
) -> None:
    """Follow one table, or all, from the broker."""
    asyncio.run(follow(broker, tables, as_json=as_json))
