"""The pit view: every table on the broker, with those that need a person first."""

from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from controller.config.sections import MqttSettings
from controller.mqtt.messages import State
from controller.terminal.client import Terminal
from controller.web.common.table_pages import Pages
from controller.web.common.views import Json

PAGE = Path(__file__).parent / "static" / "pit.html"
WELL = ("ok", "none", "starting")


def pit_app(broker: MqttSettings, tables: Sequence[str] = ()) -> web.Application:
    """It connects when the application starts, and disconnects when it is cleaned up."""
    return _Pit(Terminal(broker, tables=tables)).app(PAGE)


class _Pit(Pages):
    def table(self, name: str) -> Json:
        view, state = super().table(name), self.terminal.states.get(name)
        bridged = self.terminal.bridged.get(name, True)
        return view | {"alerts": _alerts(state, online=view["online"], bridged=bridged)}


def _alerts(state: State | None, *, online: bool, bridged: bool) -> list[Json]:
    """The most urgent first."""
    alerts = []
    if state and state.phase == "held":
        alerts.append(("held", state.prompt.text, state.prompt.reason))
    if not bridged:
        alerts.append(("offline", "Bridge down", "The central broker cannot hear this table"))
    if not online:
        alerts.append(("offline", "Controller offline", "This is the last that it said"))
    elif state:
        alerts += [
            ("device", f"{device.capitalize()}: {health.status}", health.detail)
            for device, health in state.health.items()
            if health.status not in WELL
        ]
    return [{"kind": kind, "text": text, "detail": detail} for kind, text, detail in alerts]
