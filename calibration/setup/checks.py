"""Is this picture good enough to deal by? Each check says what it found and what to do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.health import FEWEST_LANDMARKS
from controller.devices.camera.layout import box_name, points
from controller.devices.camera.markers import FEWEST_MARKERS, MARKER_IDS
from controller.devices.camera.sources import Knobs
from controller.devices.camera.tracker import Tracker
from controller.devices.camera.view import View
from controller.game.cards import DECK
from controller.game.felt import Box
from controller.game.tableau import SLOTS, Slot

Verdict = Literal["pass", "warn", "fail"]
CARD_MM = 88
LEAST_PIXELS, ENOUGH_PIXELS = 110, 140  # a card's length
SHARP_PIXELS = 2.6  # no lens gives a much narrower edge
DARKEST = 50  # grey levels, for the brightest part of the picture
MORE_LIGHT = "Add light, or lengthen the exposure, and go back to step 1."
AGAIN = "Put that right, or go back to step 1."
TROUBLES = {
    "starting": ("The picture does not settle.", "Take your hands away, and wait a moment."),
    "frozen": ("The picture has stopped changing.", "Unplug the camera and plug it in again."),
    "slow": ("Too few pictures are coming.", "Shorten the exposure, or ask for a smaller --size."),
    "dark": ("It is much darker than when the table was empty.", AGAIN),
    "blurred": ("It is less sharp than when the table was empty.", "Lock the focus in step 1."),
    "colourless": ("The picture has lost its colour.", "Turn off the camera's night mode."),
    "moved": ("The camera has moved.", "Fix it firmly, and go back to step 1."),
    "unsteady": ("The picture shakes or flickers.", "Set the mains frequency in step 1."),
    "covered": ("Something covers a box.", "Take it away."),
    "crowded": ("A hand has more than three cards.", "Leave one card in each box."),
}


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    found: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.verdict.upper()}  {self.name}: {self.found} {self.advice}".strip()


@dataclass(frozen=True)
class Shown:
    """A face-up card in a box."""

    box: Box
    image: MatLike  # with the felt around it
    inside: MatLike  # the card's own pixels, in a row


def edge_width(image: MatLike) -> float:
    """The pixels that the sharpest edges take to go from dark to light."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    slope = cv2.magnitude(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)) / 8
    dark, light = np.percentile(grey, (0.5, 99.5))
    return float((light - dark + 1) / (np.percentile(slope, 99.8) + 0.1))


def hopeless(frame: MatLike, length: float | None) -> Check | None:
    """A fault that makes every other check fail too, so that their advice would mislead."""
    brightest = float(np.percentile(frame[::4, ::4].max(axis=2), 99.9))
    if brightest < DARKEST:
        return Check("Light", "fail", "The picture is very dark.", MORE_LIGHT)
    return _size(length) if length and length < LEAST_PIXELS else None


def check_all(tracker: Tracker, faces: Mapping[Slot, Shown], known: int) -> list[Check]:
    """With a card face up in each box, and after `tracker` has watched them for a moment."""
    view = tracker.view
    checks = [_tracking(tracker)]
    if tracker.health == "ok":
        checks.append(_cards(faces))
    if faces:
        checks += [_size(view.layout.card_length), _focus(view, faces.values())]
        checks += [_light(faces.values()), _glare(view, faces), _reading(faces)]
    return [*checks, _markers(view), _deck(known)]


def check_controls(knobs: Knobs) -> Check:
    if knobs.refused:
        found = f"The camera cannot set {', '.join(knobs.refused)}."
        return Check("Controls", "fail", found, "Leave that empty in step 1.")
    wanted = knobs.wanted
    if wanted.mains_hertz and wanted.exposure_ms:
        return Check("Controls", "pass", "They are set each time that the camera is opened.")
    found = "The exposure or the mains frequency is left to the camera."
    return Check("Controls", "warn", found, "Set them in step 1, for a steadier picture.")


def _graded(name: str, found: str, advice: str, *, fail: bool, warn: bool = False) -> Check:
    if fail or warn:
        return Check(name, "fail" if fail else "warn", found, advice)
    return Check(name, "pass", found)


def _listed(slots: Iterable[Slot]) -> str:
    return ", ".join(map(box_name, slots))


def _tracking(tracker: Tracker) -> Check:
    if tracker.view.inspector.landmarks < FEWEST_LANDMARKS:
        found = "The felt is too plain to tell when the camera moves or blurs."
        return Check("Camera", "fail", found, "Fix the markers to it, and go back to step 1.")
    if tracker.health == "ok":
        return Check("Camera", "pass", "It is steady, and follows the cards.")
    found, advice = TROUBLES.get(tracker.health, TROUBLES["starting"])
    return Check("Camera", "fail", found, advice)


def _cards(faces: Mapping[Slot, Shown]) -> Check:
    missing = [slot for slot in SLOTS if slot not in faces]
    found = f"No card is seen face up in {_listed(missing)}." if missing else "A card in each box."
    advice = "Lay one card face up in each box, and take your hands away."
    return _graded("Boxes", found, advice, fail=bool(missing))


def _size(length: float) -> Check:
    advice = "140 or more is best. Lower the camera, zoom in, or ask for a larger --size."
    found = f"A card is {length:.0f} pixels long."
    return _graded(
        "Card size", found, advice, fail=length < LEAST_PIXELS, warn=length < ENOUGH_PIXELS
    )


def _focus(view: View, crops: Iterable[Shown]) -> Check:
    pixels = median(edge_width(crop.image) for crop in crops)
    width, soft = pixels * CARD_MM / view.layout.card_length, pixels > SHARP_PIXELS
    advice = "Turn the lens until the card corners are crisp, lock it, and go back to step 1."
    found = f"Edges on the cards are {width:.1f} mm wide."
    return _graded("Focus", found, advice, fail=soft and width > 2.8, warn=soft and width > 2.2)


def _ink_and_paper(crop: Shown) -> tuple[float, float]:
    ink, paper = np.percentile(crop.inside.min(axis=1), (1, 90))
    return float(ink), float(paper)


def _light(crops: Iterable[Shown]) -> Check:
    paper = min(_ink_and_paper(crop)[1] for crop in crops)
    found = f"The dimmest card is {paper / 255:.0%} of full white."
    return _graded("Light", found, MORE_LIGHT, fail=paper < 90, warn=paper < 140)


def _glare(view: View, faces: Mapping[Slot, Shown]) -> Check:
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


def _reading(faces: Mapping[Slot, Shown]) -> Check:
    unsure = [slot for slot, shown in faces.items() if shown.box.card is None]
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
