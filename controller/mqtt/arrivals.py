"""What the broker's thread tells the table's."""

from typing import NamedTuple

from controller.mqtt.outbox import Session
from controller.mqtt.requests import SyncRequest


class Connected(NamedTuple):
    """Subscribed. `retained` is the table's own `state`, as the broker last had it."""

    session: Session
    retained: bytes | None


class Disconnected(NamedTuple):
    detail: str


class Acknowledged(NamedTuple):
    message_id: int
    accepted: bool = True


class Sync(NamedTuple):
    asker: str
    request: SyncRequest


News = Connected | Disconnected | Acknowledged | Sync
