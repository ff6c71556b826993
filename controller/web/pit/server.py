"""The pit view: every table on the broker, with those that need a person first."""

from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from controller.config.sections import MqttSettings
from controller.terminal.client import Terminal
from controller.web.common.table_pages import Pages
from controller.web.common.views import Json

PAGE = Path(__file__).parent / "static" / "pit.html"


def pit_app(broker: MqttSettings, tables: Sequence[str] = ()) -> web.Application:
    """It connects when the application starts, and disconnects when it is cleaned up."""
    return _Pit(Terminal(broker, tables=tables), tables).app(PAGE)


class _Pit(Pages):
    def table(self, name: str) -> Json:
        terminal = self.terminal
        heard = name in terminal.online or name in terminal.states
        return super().table(name) | {"heard": heard, "bridged": terminal.bridged.get(name, True)}
