"""Follows the felt from frame to frame, and is `ok` only while it would report a card in time."""

import logging
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.hands import Hands, Seen, Sight
from controller.devices.camera.health import Condition
from controller.devices.camera.layout import box_name, size_of
from controller.devices.camera.messages import Health
from controller.devices.camera.reading import Reader
from controller.devices.camera.sources import Frame
from controller.devices.camera.view import View
from controller.game.felt import Box, Felt
from controller.game.tableau import Slot

log = logging.getLogger(__name__)

BLIND_SECONDS = 2.0  # the longest that a card may lie unreported while health is `ok`
FAULT_SECONDS = 0.8  # a shorter fault is not believed either, but is not worth closing betting
HANDLED_SECONDS = 15.0  # for hands over a card that has its place already, as in a squeeze
LOOK_SECONDS = (0.06, 0.4)  # between looks: while something happens, and while nothing does
IDLE_SECONDS = 1.0  # likewise, while the picture is as it was
RECOVERY_SECONDS = 0.5
MOST_WAIT_SECONDS = 1.0  # for a doubtful card, before those beside it are reported
FRAMES_A_CARD = 5  # to see it land, lie still, and be read three times


class Tracker:
    """Time is the frames' own, so a recording gives the same reports at any speed."""

    def __init__(self, view: View, reader: Reader, felt: Felt) -> None:
        """`felt` is what was last reported."""
        self.health: Health = "starting"
        self.why = ""  # more about a fault, where there is more to say
        self._calibrated = self.view = view
        self._reader = reader
        self._hands = Hands(view.areas, felt)
        self._cards: Sequence[Seen] = ()
        self._now = 0.0
        self._times: deque[float] = deque(maxlen=FRAMES_A_CARD)
        self._sample: MatLike = np.empty(0)
        self._sampled = 0.0  # when the picture last changed at all
        self._changes = 0
        self._looked = self._next_recovery = -np.inf
        self._since: dict[object, float] = {}  # each trouble that stands, and when it began

    def see(self, frame: Frame) -> list[Felt]:
        """What to report, in order. Nothing, unless `health` is then "ok"."""
        image, self._now = frame.image, frame.seconds
        if size_of(image) != self.view.layout.size:
            sizes = (*size_of(image), *self.view.layout.size)
            why = "the picture is {}x{}, and the table was set up at {}x{}".format(*sizes)
            self.go_blind("uncalibrated", why)
            return []
        sample = cv2.resize(image, None, fx=1 / 12, fy=1 / 12, interpolation=cv2.INTER_NEAREST)
        if not self.view.motion.see(image, sample, self._now):
            self._distrust("dark", image)
            return []
        if not (self._is_alive(frame, sample) and self._is_quick_enough() and self._is_look_due()):
            return []
        self._looked = self._now
        condition, (right, down) = self.view.inspector.inspect(image)
        if condition != "ok":
            self._distrust(condition, image)
            return []
        self._since.pop("picture", None)
        return self._follow(self.view.look(_shifted(image, -right, -down), self._now, self._reader))

    def go_blind(self, health: Health, why: str = "") -> None:
        """Health returns only when the whole felt has been seen afresh."""
        self._report(health, why)
        self.view.forget()

    def cards(self) -> Sequence[Seen]:
        """All that lay still at the last look, whether or not they have a place in a hand."""
        return self._cards

    def steady(self) -> dict[Slot, Box]:
        """The cards that lie still and in plain view."""
        return {slot: self._hands.box(slot) for slot in self._hands.lying("seen")}

    def crop(self, slot: Slot) -> MatLike:
        """The picture of a `steady` card."""
        return self.view.crop(self._hands.lying("seen")[slot])

    def _follow(self, sight: Sight) -> list[Felt]:
        self._cards, obstacles = sight.cards, self.view.obstacles()
        lying = self._hands.lying("seen", "hidden").values()
        for slot in self.view.layout.boxes:
            centre = self.view.areas.centre(slot)
            handled = any(self.view.areas.apart(centre, seen.centre) < 0.6 for seen in lying)
            most = HANDLED_SECONDS if handled else BLIND_SECONDS - sum(LOOK_SECONDS)
            if self._lasted(slot, slot in obstacles) >= most:
                if self.health not in ("covered", "unsteady"):
                    self._report(obstacles[slot], f"the {box_name(slot)} box is {obstacles[slot]}")
                return []
        if self._lasted("awaited", bool(sight.awaited)) > MOST_WAIT_SECONDS:
            sight = Sight(sight.cards, (), sight.cover)
        recovering = self.health != "ok"
        if recovering and (sight.awaited or obstacles or self.view.is_stirring()):
            return []
        felts = self._hands.see(sight, afresh=recovering)
        crowded = self._lasted("crowded", self._hands.crowded)
        if crowded >= FAULT_SECONDS:
            self._report("crowded", "a hand has more than three cards")
            return []
        self._report("ok", "")
        return felts

    def _report(self, health: Health, why: str) -> None:
        if why and health != self.health:
            log.warning("camera: %s", why)
        self.health, self.why = health, why

    def _lasted(self, trouble: object, stands: bool) -> float:
        if not stands:
            self._since.pop(trouble, None)
            return -1.0
        return self._now - self._since.setdefault(trouble, self._now)

    def _distrust(self, condition: Condition, image: MatLike) -> None:
        if self._lasted("picture", True) >= FAULT_SECONDS:
            if self.health == "moved" and self._now >= self._next_recovery:
                self._recover(image)
            self.go_blind(condition)

    def _is_alive(self, frame: Frame, sample: MatLike) -> bool:
        """A picture is not believed until it has changed, nor once it has stopped changing."""
        if not np.array_equal(sample, self._sample):
            self._sample, self._sampled = sample, self._now
            self._changes += 1
        if self._now - self._sampled > frame.same_seconds:
            self.go_blind("frozen")
            return False
        return self._changes > 1 or frame.same_seconds == np.inf

    def _is_quick_enough(self) -> bool:
        if self.health in ("absent", "frozen") and self._times and self._now - self._times[-1] > 1:
            self._times.clear()  # that wait has been reported
        self._times.append(self._now)
        if self._now - self._times[0] > BLIND_SECONDS:
            self.go_blind("slow", "too few frames are coming, or this machine is too busy")
            return False
        return True

    def _is_look_due(self) -> bool:
        soonest, latest = LOOK_SECONDS
        waited = self._now - self._looked
        if waited < soonest:
            return False
        if self.health == "ok" and self.view.motion.stirred_at + latest < self._looked:
            latest = IDLE_SECONDS
        troubled = bool(self._since)
        return waited >= latest or troubled or self.view.busy or self.view.has_settled(self._now)

    def _recover(self, image: MatLike) -> None:
        self._next_recovery = self._now + RECOVERY_SECONDS
        # Always from the calibrated view, so that errors do not add up over many nudges.
        if view := self._calibrated.after_nudge(image):
            log.warning("the camera was moved; the markers show where the boxes now are")
            self.view, self._hands.areas = view, view.areas


def _shifted(image: MatLike, right: int, down: int) -> MatLike:
    if not (right or down):
        return image
    height, width = image.shape[:2]
    kept = image[max(0, -down) : height - max(0, down), max(0, -right) : width - max(0, right)]
    borders = (max(0, down), max(0, -down), max(0, right), max(0, -right))
    return cv2.copyMakeBorder(kept, *borders, cv2.BORDER_REPLICATE)
