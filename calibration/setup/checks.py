"""Is this picture good enough to deal by? Each check says what it found and what to do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.health import FEWEST_LANDMARKS
from controller.devices.camera.layout import points
from controller.devices.camera.markers import FEWEST_MARKERS, MARKER_IDS
from controller.devices.camera.settling import Look
from controller.devices.camera.survey import Crop
from controller.devices.camera.view import View
from controller.game.cards import DECK
from controller.game.felt import Box
from controller.game.tableau import SLOTS, Slot

Verdict = Literal["pass", "warn", "fail"]
CARD_MM = 88


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    found: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.verdict.upper()}  {self.name}: {self.found} {self.advice}".strip()


def box_name(slot: Slot) -> str:
    return slot.replace("_", " ").capitalize()


def edge_width(image: MatLike) -> float:
    """The pixels that the sharpest edges take to go from dark to light."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    slope = cv2.magnitude(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)) / 8
    dark, light = np.percentile(grey, (0.5, 99.5))
    return float((light - dark + 1) / (np.percentile(slope, 99.8) + 0.1))


def check_all(view: View, frame: MatLike, looks: Mapping[Slot, Look], known: int) -> list[Check]:
    """With a card face up in each box. `looks` and the view's crops are of `frame`."""
    faces = {
        slot: view.crops[slot]
        for slot, look in looks.items()
        if isinstance(look, Box) and look.face == "up" and slot in view.crops
    }
    checks = [_position(view, frame), _cards(faces)]
    if faces:
        checks += [_size(view), _focus(faces.values()), _light(faces.values())]
        checks += [_glare(view, faces), _reading(looks, faces)]
    return [*checks, _markers(view), _deck(known)]


def _graded(name: str, found: str, advice: str, *, fail: bool, warn: bool = False) -> Check:
    if fail or warn:
        return Check(name, "fail" if fail else "warn", found, advice)
    return Check(name, "pass", found)


def _listed(slots: Iterable[Slot]) -> str:
    return ", ".join(map(box_name, slots))


def _position(view: View, frame: MatLike) -> Check:
    if view.inspector.landmarks < FEWEST_LANDMARKS:
        found = "The felt is too plain to tell when the camera moves or blurs."
        return Check("Camera", "fail", found, "Fix the markers to it, and go back to step 1.")
    condition = view.inspector.inspect(frame)
    if condition == "ok":
        return Check("Camera", "pass", "It has held still since the empty table was taken.")
    found = f"The picture is {condition}, beside that of the empty table."
    return Check("Camera", "fail", found, "Fix the camera firmly, and go back to step 1.")


def _cards(faces: Mapping[Slot, Crop]) -> Check:
    missing = [slot for slot in SLOTS if slot not in faces]
    found = f"No card is seen face up in {_listed(missing)}." if missing else "A card in each box."
    advice = "Lay one card face up in each box, and take your hands away."
    return _graded("Boxes", found, advice, fail=bool(missing))


def _size(view: View) -> Check:
    length = view.layout.card_length
    advice = "140 or more is best. Lower the camera, zoom in, or ask for a larger --size."
    found = f"A card is {length:.0f} pixels long."
    return _graded("Card size", found, advice, fail=length < 110, warn=length < 140)


def _focus(crops: Iterable[Crop]) -> Check:
    width = median(edge_width(crop.image) * CARD_MM / crop.length for crop in crops)
    advice = "Turn the lens until the card corners are crisp, lock it, and go back to step 1."
    found = f"Edges on the cards are {width:.1f} mm wide."
    return _graded("Focus", found, advice, fail=width > 2.8, warn=width > 2.2)


def _ink_and_paper(crop: Crop) -> tuple[float, float]:
    ink, paper = np.percentile(crop.image.min(axis=2)[crop.inside() > 0], (1, 90))
    return float(ink), float(paper)


def _light(crops: Iterable[Crop]) -> Check:
    paper = min(_ink_and_paper(crop)[1] for crop in crops)
    advice = "Add light, or lengthen the exposure, and go back to step 1."
    found = f"The dimmest card is {paper / 255:.0%} of full white."
    return _graded("Light", found, advice, fail=paper < 90, warn=paper < 140)


def _glare(view: View, faces: Mapping[Slot, Crop]) -> Check:
    """Glare pales a card's ink, and shows on the bare felt as a bright patch."""
    whiteness = cv2.medianBlur(view.empty.min(axis=2), int(view.layout.card_length / 4) | 1)
    usual = float(np.median(whiteness))
    glare = {}
    for slot, crop in faces.items():
        x, y, width, height = cv2.boundingRect(points(view.layout.boxes[slot]))
        patch = (float(whiteness[y : y + height, x : x + width].max()) - usual) / 200
        ink, paper = _ink_and_paper(crop)
        glare[slot] = max(patch, ink / (paper + 1))
    glaring = [slot for slot in glare if glare[slot] > 0.4]
    found = f"Light shines back from {_listed(glaring)}." if glaring else "None in the boxes."
    advice = "Move the lamp to one side or soften it, and go back to step 1."
    return _graded("Glare", found, advice, fail=max(glare.values()) > 0.6, warn=bool(glaring))


def _reading(looks: Mapping[Slot, Look], faces: Mapping[Slot, Crop]) -> Check:
    unsure = [s for s in faces if isinstance(look := looks[s], Box) and look.card is None]
    found = f"Unsure of {_listed(unsure)}." if unsure else "Sure of each card seen."
    advice = "Put right anything above, then teach it the deck in step 4."
    return _graded("Reading", found, advice, fail=bool(unsure))


def _markers(view: View) -> Check:
    count = len(view.layout.markers)
    advice = "With all four, an arm may hide one after a nudge."
    if count < FEWEST_MARKERS:
        advice = "Without three, a nudged camera stays out of use until it is set up again."
    found = f"{count} of {len(MARKER_IDS)} are in view."
    return _graded("Markers", found, advice, fail=False, warn=count < len(MARKER_IDS))


def _deck(known: int) -> Check:
    advice = "Teach it the rest in step 4, or let it learn from the scanner in play."
    found = f"{known} of {len(DECK)} cards are learnt."
    return _graded("Deck", found, advice, fail=False, warn=known < len(DECK))
