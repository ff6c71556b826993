"""How the table's parts are, as `state`, the pages and the metrics show it."""

from typing import Literal, NamedTuple

Device = Literal[
    "scanner",
    "camera",
    "broker",
    "bridge",
    "terminals",
    "studio",
    "spare",
    "settings",
    "disk",
    "journal",
    "display",
    "workers",
]


class Condition(NamedTuple):
    status: str  # "ok", "none" for a device that the table does not have, or what is wrong
    detail: str = ""


class Checked(NamedTuple):
    """A device's own thread says how it is."""

    device: Device
    condition: Condition
