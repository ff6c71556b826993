"""Where the card boxes lie in the picture: `layout.json` and `empty.png` in a profile."""

import struct
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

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
SHORTEST_CARD = 40  # pixels
MOST_BYTES = 100_000
MOST_OVERLAP = 0.15  # of a card's area
REMEDY = "run `tableside-calibrate setup`"

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]
Model = TypeVar("Model", bound=BaseModel)
Side = Annotated[int, Field(ge=64, le=MOST_PIXELS)]


class Layout(BaseModel):
    """All lengths are in pixels of the camera's picture."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1]
    size: tuple[Side, Side]
    card_length: Annotated[float, Field(ge=SHORTEST_CARD, le=MOST_PIXELS)]
    boxes: dict[Slot, Quad]
    markers: dict[int, Quad] = Field(default_factory=dict)

    @property
    def card_area(self) -> float:
        return self.card_length**2 * CARD_ASPECT

    @model_validator(mode="after")
    def _boxes_are_usable(self) -> Self:
        for slot in SLOTS:
            if slot not in self.boxes:
                raise ValueError(f"the {box_name(slot)} box is missing")
            corners = points(self.boxes[slot])
            if (corners < 0).any() or (corners > self.size).any():
                raise ValueError(f"the {box_name(slot)} box is partly outside the picture")
            if not cv2.isContourConvex(corners):
                raise ValueError(f"the {box_name(slot)} box is twisted")
            if cv2.contourArea(corners) < 0.8 * self.card_area:
                raise ValueError(f"the {box_name(slot)} box is smaller than a card")
        for one, other in combinations(SLOTS, 2):
            shared, _ = cv2.intersectConvexConvex(
                points(self.boxes[one]), points(self.boxes[other])
            )
            if shared > MOST_OVERLAP * self.card_area:
                raise ValueError(f"the {box_name(one)} and {box_name(other)} boxes overlap")
        return self


def box_name(slot: Slot) -> str:
    return slot.replace("_", " ").capitalize()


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


def load_model(model: type[Model], path: Path) -> Model:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotRun(f"{path}: over {MOST_BYTES} bytes, which is too large; {REMEDY}")
        return model.model_validate_json(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise CannotRun(f"cannot read {path}: {error}; {REMEDY}") from error
    except ValidationError as error:
        raise CannotRun(f"{path}: {first_fault(error)}; {REMEDY}") from error


def load_layout(profile: Path) -> tuple[Layout, MatLike]:
    """The layout, and the picture of the empty table that goes with it."""
    layout, picture = load_model(Layout, profile / LAYOUT_FILE), profile / EMPTY_FILE
    # The size is checked before decoding, since a small file can hold a huge picture.
    empty = cv2.imread(str(picture)) if _is_png_of(layout.size, picture) else None
    if empty is None or size_of(empty) != layout.size:
        raise CannotRun(f"{picture}: missing, damaged or not of the layout's size; {REMEDY}")
    return layout, empty


def save_layout(
    profile: Path, layout: Layout, empty: MatLike, beside: Mapping[str, BaseModel] | None = None
) -> None:
    """`beside` names other files of the profile that go with this layout."""
    profile.mkdir(parents=True, exist_ok=True)
    contents = {EMPTY_FILE: cv2.imencode(".png", empty)[1].tobytes()}
    for name, model in {**(beside or {}), LAYOUT_FILE: layout}.items():
        contents[name] = model.model_dump_json(indent=1).encode() + b"\n"
    # All are written before any is replaced, so a full disk leaves the old profile whole.
    with ExitStack() as drafts:
        for name, content in reversed(contents.items()):
            drafts.enter_context(replacing(profile / name)).write_bytes(content)


def _is_png_of(size: tuple[int, int], path: Path) -> bool:
    header = b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", *size)
    try:
        with path.open("rb") as file:
            return file.read(len(header)) == header
    except OSError:
        return False
