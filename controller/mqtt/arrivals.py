"""What the broker's threads tell the table's."""

from typing import Literal, NamedTuple

from controller.mqtt.outbox import WINDOW, Session


class Connected(NamedTuple):
    """Subscribed. `retained` is the table's own `state`, as the broker last had it."""

    session: Session
    retained: bytes | None
    window: int = WINDOW  # the broker's Receive Maximum


class Disconnected(NamedTuple):
    detail: str
    status: Literal["down", "duplicate"] = "down"


class Acknowledged(NamedTuple):
    message_id: int
    code: int = 0  # MQTT 5's reason code


class CalledOffline(NamedTuple):
    """`status` has become `offline`, by the will of an earlier connection."""


class Reply(NamedTuple):
    """For the publisher to send, where requests have no connection of their own."""

    asker: str
    payload: str


class Reported(NamedTuple):
    """A part's health."""

    part: Literal["bridge", "terminals"]
    status: str
    detail: str = ""


class Unreadable(NamedTuple):
    """A `sync` was refused, since it met damage in the journal."""

    detail: str


News = Connected | Disconnected | Acknowledged | CalledOffline | Reply | Reported | Unreadable
