"""A look at the broker before anything is published: is another daemon using this table's name?"""

import secrets
import time
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from controller.mqtt.outbox import ALIVE_SECONDS
from controller.mqtt.requests import SyncRequest
from controller.mqtt.session import Session

PROOF_SECONDS = ALIVE_SECONDS + 1


class Found(NamedTuple):
    state: bytes | None  # as the broker had retained it
    namesake: bool


class _Sender(BaseModel):
    phase: str
    run: str | None = None  # the first release gives none


def look(session: Session, run: str, *, listen: bool, least_seconds: float = 0) -> Found:
    """What is retained proves nothing. So if it says `online`, `listen` for a proof of life."""
    asker = f"terminal/tableside-{secrets.token_hex(4)}"
    topics = ["state", "status", f"{asker}/reply"]
    if not session.granted(session.subscribe(topics))[0]:
        raise ConnectionError(f"the broker's ACL does not let the table read under {session.root}")
    # Nothing says that there is no retained message, but any comes before the next answer.
    session.granted(session.ping())
    kept = {message.topic: message.payload for message in session.messages}
    sender = _sender(kept.get("state", b""))
    seconds = least_seconds
    if listen and kept.get("status") == b"online" and sender and sender.run != run:
        seconds = PROOF_SECONDS
        if sender.run is None:  # the first release speaks only when it is spoken to
            question = SyncRequest(id="alive?", type="sync", after=2**53 - 1)
            session.publish(f"{asker}/request", question.model_dump_json())

    def alive() -> bool:
        return any(
            topic == topics[2] or (topic == "state" and (it := _sender(payload)) and it.run != run)
            for topic, payload, retained in session.messages
            if not retained
        )

    deadline = time.monotonic() + seconds
    if listen:
        session.wait_until(lambda: alive() or time.monotonic() >= deadline)
    found = Found(kept.get("state"), listen and alive())
    session.granted(session.unsubscribe(topics))
    session.messages.clear()
    session.acknowledgements.clear()
    return found


def _sender(state: bytes) -> _Sender | None:
    try:
        return _Sender.model_validate_json(state)
    except ValidationError:
        return None
