"""The table as the camera sees it now: from frames to the cards that lie still."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal, Self

import cv2
import numpy as np

from controller.devices.camera import faces
from controller.devices.camera.areas import Areas
from controller.devices.camera.faces import AGREEING_FRAMES, TRIES, Face
from controller.devices.camera.hands import Cover, Seen, Sight
from controller.devices.camera.health import Inspector
from controller.devices.camera.layout import Layout, Point, points
from controller.devices.camera.markers import follow_markers
from controller.devices.camera.motion import Motion
from controller.devices.camera.reading import Reader
from controller.devices.camera.reading.index import Picture
from controller.devices.camera.survey import (
    CARD_AREA,
    CARD_PIXELS,
    Survey,
    Surveyor,
    as_mask,
    bare_paper,
    filled,
    is_card_shaped,
    outlines,
    share,
    square,
)
from controller.game.tableau import Slot

STILL_SECONDS = 0.12
DIM_SECONDS = 1.0  # a dark sleeve passes in less; a shadow stays
RETRY_SECONDS = 0.5  # for a card that is unsure
REREAD_SECONDS = 5.0  # for all, in case a change was too slight to notice

# Lengths and areas are in cards.
WATCHED = 2.0  # beyond the boxes
LEAST_THING = 0.15
MARGIN = 0.09  # of error, around a card that is located by its indices
MOST_PAPER_ON_BACK = 0.12
# The share of a box that must be out of sight for a card to be hidden there.
COVERED, BLOTTED, RESTLESS = 0.9, 0.4, 0.35

Obstacle = Literal["covered", "unsteady"]


class View:
    def __init__(self, layout: Layout, empty: Picture, known: Picture | None = None) -> None:
        self.layout = layout
        self.empty = empty
        self.areas = Areas(layout)
        self.inspector = Inspector(layout, empty, known)
        self.motion = Motion(layout)
        self.busy = True  # something is still being read
        self._surveyor = Surveyor(layout, empty, known)
        self._scale, self._length = self._surveyor.scale, layout.card_length
        shape = self._shape = self._surveyor.size[::-1]
        self._boxes = {s: filled(shape, points(b) * self._scale) for s, b in layout.boxes.items()}
        every_box = cv2.convexHull(np.concatenate(list(self.areas.outlines.values())))
        reach = square(2 * WATCHED * CARD_PIXELS)
        self._watched = cv2.dilate(filled(shape, every_box * self._scale), reach)
        self._watched_cells = cv2.resize(self._watched, self.motion.changed_at.shape[::-1]) > 0
        self._faces: list[Face] = []
        self._readings = np.zeros(shape, np.uint8)  # of each pixel since it last changed
        self._card_like = np.zeros(shape, np.uint8)  # in how many looks running
        self._read_at = np.full(shape, -np.inf)
        self._looked_at = -math.inf
        self._frame = empty
        self._obstructed = self._restless = self._moving = np.zeros(shape, np.uint8)

    def after_nudge(self, frame: Picture) -> Self | None:
        """The view that fits `frame`, if the markers give one and the felt's printing agrees."""
        followed = follow_markers(self.layout, frame)
        if followed is None:
            return None
        layout, homography = followed
        empty = cv2.warpPerspective(
            self.empty, homography, layout.size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
        )
        everything = np.full(empty.shape[:2], 255, np.uint8)
        view = type(self)(layout, empty, cv2.warpPerspective(everything, homography, layout.size))
        return view if view.inspector.inspect(frame).condition == "ok" else None

    def forget(self) -> None:
        """Everything is read afresh at the next look."""
        self._faces, self.busy = [], True
        self._readings[:] = 0

    def has_settled(self, now: float) -> bool:
        """Whether anything has come to rest since the last look."""
        rested = self.motion.changed_at[self._watched_cells] + STILL_SECONDS
        return bool(((rested > self._looked_at) & (rested <= now)).any())

    def is_stirring(self) -> bool:
        """Whether most of a box has only just changed, so that a card there is not yet read."""
        return any(share(self._moving, box) > 0.5 for box in self._boxes.values())

    def look(self, frame: Picture, now: float, reader: Reader) -> Sight:
        """`frame` has had the mount's sway taken out."""
        survey = self._surveyor.survey(frame)
        changed_at = cv2.resize(
            self.motion.changed_at, self._surveyor.size, interpolation=cv2.INTER_NEAREST
        )
        moving = self._moving = as_mask(changed_at + STILL_SECONDS > now)
        self._readings[(changed_at > self._looked_at) | (survey.marked == 0) | (moving > 0)] = 0
        self._frame, self._looked_at, self.busy = frame, now, False
        self._read(survey, moving, now, reader)
        shown = faces.distinct(self._faces, self._length)
        cards = [self._seen(face, survey) for face in shown if face.decided]
        awaited = [face.centre for face in shown if not face.decided]
        explained = self._footprints(shown, MARGIN)
        unsettled = np.zeros_like(moving)
        pending = self._footprints([face for face in shown if not face.decided], 0)
        before, self._card_like = self._card_like, np.zeros_like(moving)
        for outline in survey.cards:
            mask = filled(self._shape, outline)
            if share(self._watched, mask) > 0.5:
                if share(moving, mask) > 0.15:
                    unsettled |= mask & ~explained
                else:
                    cv2.add(before, 1, self._card_like, mask)
                    pending |= self._count_unread(mask, explained, cards, awaited)
                    explained |= mask
        self.busy |= bool(awaited)
        self._obstructed = survey.things & ~explained
        self._restless = unsettled | (moving & ~survey.things)
        dimmed = survey.dim & as_mask(changed_at + DIM_SECONDS > now)
        unseen = self._obstructed | moving | pending | dimmed
        return Sight(cards, awaited, partial(self._cover, ~(survey.marked | unseen), unseen))

    def obstacles(self) -> dict[Slot, Obstacle]:
        """The boxes in which, at the last look, a card could have lain unreported."""
        found: dict[Slot, Obstacle] = {}
        for slot, box in self._boxes.items():
            if share(self._obstructed, box) > COVERED or self._has_blot(box):
                found[slot] = "covered"
            elif share(self._restless, box) > RESTLESS:
                found[slot] = "unsteady"
        return found

    def crop(self, seen: Seen) -> Picture:
        """The card in the last frame looked at, with all around it painted out."""
        corners = self._outline(seen, 1.5 * MARGIN)
        x, y, width, height = cv2.boundingRect(corners.clip(0, None))
        image = self._frame[y : y + height, x : x + width].copy()
        felt = cv2.mean(self.empty[y : y + height, x : x + width])[:3]
        image[filled(image.shape, corners - (x, y)) == 0] = felt
        return image

    def pixels(self, seen: Seen) -> Picture:
        """The card's own pixels in the last frame looked at, in a row."""
        return self._frame[filled(self._frame.shape, self._outline(seen, -0.02)) > 0]

    def _has_blot(self, box: Picture) -> bool:
        """Something with a face's size, shape and paper that is not seen as one: a smeared card."""
        return share(self._obstructed, box) > BLOTTED and any(
            is_card_shaped(outline)
            and 0.7 < cv2.contourArea(outline) / CARD_AREA < 1.6
            and share(filled(self._shape, outline), box) > BLOTTED
            and self._paper(outline) > MOST_PAPER_ON_BACK
            for outline in outlines(self._obstructed)
        )

    def _read(self, survey: Survey, moving: Picture, now: float, reader: Reader) -> None:
        """Reads each group of things in which something has changed, or is still in doubt."""
        marked = cv2.bitwise_and(survey.marked, self._watched)
        still = cv2.subtract(marked, moving)
        around = cv2.dilate(still, square(0.2 * CARD_PIXELS))
        self._faces = [face for face in self._faces if self._any_index_in(face, around & ~moving)]
        for group in outlines(cv2.dilate(marked, square(0.2 * CARD_PIXELS))):
            whole = filled(self._shape, group)
            mask = whole & still
            if cv2.countNonZero(mask) < LEAST_THING * CARD_AREA:
                continue
            earlier = [face for face in self._faces if self._any_index_in(face, whole)]
            doubted = [face for face in earlier if face.legible and not face.card]
            fresh = np.count_nonzero(self._readings[mask > 0] < AGREEING_FRAMES) > 0.05 * CARD_AREA
            unread = not earlier and np.median(self._readings[mask > 0]) < TRIES
            waited = now - self._read_at[mask > 0].max()
            if fresh or unread or not all(face.decided for face in doubted):
                self.busy = True
            elif waited < (RETRY_SECONDS if doubted else REREAD_SECONDS):
                continue
            self._faces = [face for face in self._faces if all(face is not e for e in earlier)]
            for face in self._faces_in(mask, survey, reader):
                if self._any_index_in(face, whole & around & ~moving):
                    face.follow(earlier, self._length)
                    self._faces.append(face)
            self._readings = cv2.add(self._readings, mask // 255)
            self._read_at[mask > 0] = now

    def _faces_in(self, mask: Picture, survey: Survey, reader: Reader) -> Iterator[Face]:
        x, y, width, height = np.divide(cv2.boundingRect(mask), self._scale)
        margin = 0.2 * self._length
        left, top = round(max(0, x - margin)), round(max(0, y - margin))
        window = self._frame[top : round(y + height + margin), left : round(x + width + margin)]
        for found in reader.read(window, self._length, in_colour=survey.in_colour):
            yield faces.locate(found, (left, top), self._length, survey.marked, self._scale)

    def _any_index_in(self, face: Face, mask: Picture) -> bool:
        height, width = self._shape
        return any(
            mask[min(max(int(y), 0), height - 1), min(max(int(x), 0), width - 1)]
            for x, y in (face.indices * self._scale).tolist()
        )

    def _seen(self, face: Face, survey: Survey) -> Seen:
        rim = self._footprints([face], 2.5 * MARGIN) & ~self._footprints([face], 1.5 * MARGIN)
        alone = share(survey.things, rim) < 0.08
        return Seen("up", face.centre, face.lengthwise, face.card, face.guesses, alone)

    def _count_unread(
        self, mask: Picture, explained: Picture, cards: list[Seen], awaited: list[Point]
    ) -> Picture:
        """Adds the cards of this shape that no index accounts for: backs, and illegible faces.

        Returns the mask of those that are still awaited.
        """
        pending = np.zeros_like(mask)
        rest = cv2.morphologyEx(
            cv2.subtract(mask, explained), cv2.MORPH_OPEN, square(0.15 * CARD_PIXELS)
        )
        for outline in outlines(rest):
            area = cv2.contourArea(outline) / CARD_AREA
            if area < LEAST_THING:
                continue
            piece = filled(self._shape, outline) & rest
            (x, y), (width, height), degrees = cv2.minAreaRect((outline + 0.5).astype(np.float32))
            is_face = self._paper(outline) > MOST_PAPER_ON_BACK
            middle = np.array((x, y)) / self._scale
            looks = np.median(np.minimum(self._readings, self._card_like)[piece > 0])
            if looks < (TRIES if is_face else AGREEING_FRAMES):
                awaited.append(_point(middle))
                pending |= piece
                continue
            count = min(3, math.ceil(area - 0.45)) or 1
            angle = math.radians(degrees + (0 if width > height else 90))
            along = np.array((math.cos(angle), math.sin(angle)))
            whole = count == 1 and share(piece, mask) > 0.85
            spread = max(width, height) / self._scale / count
            for at in np.arange(count) - (count - 1) / 2:
                centre = _point(middle + at * spread * along)
                lengthwise = _point(along) if whole and area < 1.2 else None
                cards.append(Seen("up" if is_face else "down", centre, lengthwise, alone=whole))
        return pending

    def _paper(self, outline: Picture) -> float:
        corners = ((outline + 0.5) / self._scale).astype(np.float32)
        x, y, width, height = cv2.boundingRect(corners)
        picture = self._frame[y : y + height, x : x + width]
        return bare_paper(picture, filled(picture.shape, corners - (x, y)))

    def _cover(self, bare: Picture, unseen: Picture, seen: Seen) -> Cover:
        spot = filled(self._shape, self._outline(seen, -MARGIN) * self._scale)
        if share(bare, spot) > 0.35:
            return "bare"
        return "hidden" if share(unseen, spot) > 0.15 else "cards"

    def _outline(self, seen: Seen, margin: float) -> Picture:
        if seen.lengthwise is None:  # what the card covers, whichever way it lies
            return cv2.boxPoints((seen.centre, ((0.7 + 2 * margin) * self._length,) * 2, 0))
        return faces.outline(seen.centre, seen.lengthwise, self._length, margin)

    def _footprints(self, shown: Iterable[Face], margin: float) -> Picture:
        mask = np.zeros(self._shape, np.uint8)
        for face in shown:
            corners = faces.outline(face.centre, face.lengthwise, self._length, margin)
            mask |= filled(self._shape, corners * self._scale)
        return mask


def _point(vector: Picture) -> Point:
    return float(vector[0]), float(vector[1])
