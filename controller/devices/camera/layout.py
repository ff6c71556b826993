"""Where the card boxes lie in the picture: `layout.json` and `empty.png` in a profile."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from controller.errors import CannotRun
from controller.game.tableau import SLOTS, Slot
from controller.journal.files import replacing

LAYOUT_FILE = "layout.json"
EMPTY_FILE = "empty.png"
CARD_ASPECT = 63 / 88  # poker size; a bridge card is within every tolerance used here
MOST_PIXELS = 8192  # along a side
MOST_BYTES = 100_000
MOST_OVERLAP = 0.15  # of a card's area

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]
Side = Annotated[int, Field(ge=64, le=MOST_PIXELS)]


class Layout(BaseModel):
    """All lengths are in pixels of the camera's picture."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1]
    size: tuple[Side, Side]
    card_length: Annotated[float, Field(ge=40, le=MOST_PIXELS)]
    boxes: dict[Slot, Quad]
    markers: dict[int, Quad] = Field(default_factory=dict)

    @property
    def card_area(self) -> float:
        return self.card_length**2 * CARD_ASPECT

    @model_validator(mode="after")
    def _boxes_are_usable(self) -> Self:
        for slot in SLOTS:
            if slot not in self.boxes:
                raise ValueError(f"box {slot} is missing")
            corners = points(self.boxes[slot])
            if (corners < 0).any() or (corners > self.size).any():
                raise ValueError(f"box {slot} is partly outside the picture")
            if not cv2.isContourConvex(corners):
                raise ValueError(f"box {slot} is twisted")
            if cv2.contourArea(corners) < 0.8 * self.card_area:
                raise ValueError(f"box {slot} is smaller than a card")
        for one, other in combinations(SLOTS, 2):
            shared, _ = cv2.intersectConvexConvex(
                points(self.boxes[one]), points(self.boxes[other])
            )
            if shared > MOST_OVERLAP * self.card_area:
                raise ValueError(f"boxes {one} and {other} overlap")
        return self


def points(corners: Sequence[Point] | MatLike) -> NDArray[np.float32]:
    return np.asarray(corners, np.float32).reshape(-1, 2)


def quad(corners: MatLike) -> Quad:
    a, b, c, d = ((round(x, 1), round(y, 1)) for x, y in points(corners).tolist())
    return a, b, c, d


def carry(corners: Quad, homography: MatLike) -> Quad:
    return quad(cv2.perspectiveTransform(points(corners)[None], homography))


def size_of(image: MatLike) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message


def load_layout(profile: Path) -> tuple[Layout, MatLike]:
    """The layout, and the picture of the empty table that goes with it."""
    path, picture = profile / LAYOUT_FILE, profile / EMPTY_FILE
    remedy = "run `tableside-calibrate setup`"
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotRun(f"{path}: over {MOST_BYTES} bytes, so not a layout; {remedy}")
        layout = Layout.model_validate_json(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise CannotRun(f"cannot read {path}: {error}; {remedy}") from error
    except ValidationError as error:
        raise CannotRun(f"{path}: {first_fault(error)}; {remedy}") from error
    empty = cv2.imread(str(picture)) if picture.is_file() else None
    if empty is None or size_of(empty) != layout.size:
        raise CannotRun(f"{picture}: missing, damaged or not of the layout's size; {remedy}")
    return layout, empty


def save_layout(profile: Path, layout: Layout, empty: MatLike) -> None:
    profile.mkdir(parents=True, exist_ok=True)
    contents = {
        EMPTY_FILE: cv2.imencode(".png", empty)[1].tobytes(),
        LAYOUT_FILE: layout.model_dump_json(indent=1).encode() + b"\n",
    }
    # Both are written before either is replaced, so a full disk leaves the old pair whole.
    with ExitStack() as drafts:
        for name, content in reversed(contents.items()):
            drafts.enter_context(replacing(profile / name)).write_bytes(content)
