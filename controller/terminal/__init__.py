"""For terminal makers: a client, and a reference terminal and a pit view built on it."""

from controller.config.sections import MqttSettings as Broker
from controller.mqtt.messages import Accepted, Refused, Settlement, State
from controller.terminal.client import Terminal
from controller.terminal.updates import (
    Bookmark,
    Bridged,
    Changed,
    Event,
    Linked,
    Settled,
    StartedOver,
    Status,
    Update,
)

__all__ = [
    "Accepted",
    "Bookmark",
    "Bridged",
    "Broker",
    "Changed",
    "Event",
    "Linked",
    "Refused",
    "Settled",
    "Settlement",
    "StartedOver",
    "State",
    "Status",
    "Terminal",
    "Update",
]
