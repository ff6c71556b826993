"""What the daemon and the camera process say to each other, as one JSON object a line."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from controller.game.cards import Card
from controller.game.felt import Box, Felt
from controller.game.tableau import Slot

Health = Literal[
    "starting", "ok", "absent", "frozen", "slow", "dark", "blurred", "colourless", "moved",
    "unsteady", "covered", "crowded", "uncalibrated",
]  # fmt: skip


@dataclass(frozen=True)
class Orders:
    """The first line to the process. Not its arguments, as a stream's URL may hold a password."""

    source: str
    profile: str
    pictures: str
    picture_budget_bytes: int
    learn: bool
    felt: Felt  # as last reported, so that a clearing is noticed across a restart
    position: int  # frames of a video file already played, so that none is dealt twice


@dataclass(frozen=True)
class Lesson:
    """The scanner's word for the card in a box."""

    slot: Slot
    card: Card
    at: float  # the monotonic clock, which processes share


@dataclass(frozen=True)
class Report:
    """Sent on any news, and several times a second as a sign of life."""

    health: Health
    position: int
    felt: Felt | None = None


def encode(message: Orders | Lesson | Report) -> bytes:
    return json.dumps(asdict(message)).encode() + b"\n"


def decode_orders(line: bytes) -> Orders:
    fields = json.loads(line)
    return Orders(**fields | {"felt": _felt(fields["felt"])})


def decode_lesson(line: bytes) -> Lesson:
    return Lesson(**json.loads(line))


def decode_report(line: bytes) -> Report:
    fields = json.loads(line)
    return Report(**fields | {"felt": fields["felt"] and _felt(fields["felt"])})


def _felt(fields: dict[str, Any]) -> Felt:
    boxes = (Box(**box | {"guesses": tuple(box["guesses"])}) for box in fields["boxes"])
    return replace(Felt(**fields), boxes=tuple(boxes))
