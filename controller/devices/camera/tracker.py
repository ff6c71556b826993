"""Follows the felt from frame to frame, and believes only a healthy picture."""

import logging

import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.health import Condition
from controller.devices.camera.layout import size_of
from controller.devices.camera.messages import Health
from controller.devices.camera.reading import Reader
from controller.devices.camera.settling import Settling
from controller.devices.camera.sources import Frame
from controller.devices.camera.survey import Crop
from controller.devices.camera.view import View
from controller.game.felt import Box, Felt
from controller.game.tableau import Slot

log = logging.getLogger(__name__)

INSPECT_SECONDS = 0.5
FAULT_SECONDS = 0.3  # a shorter fault is not believed either, but is not worth closing betting
UNSEEN_SECONDS = 15.0  # a box hidden for this long could be hiding a card


class Tracker:
    """Time is the frames' own, so a recording gives the same reports at any speed."""

    def __init__(self, view: View, reader: Reader, felt: Felt) -> None:
        """`felt` is what was last reported."""
        self.health: Health = "starting"
        self._calibrated = self._view = view
        self._reader = reader
        self._settling = Settling(felt)
        self._now = 0.0
        self._sample: MatLike = np.empty(0)
        self._sampled = 0.0  # when the picture last changed at all
        self._changes = 0
        self._condition: Condition = "ok"
        self._inspected = -INSPECT_SECONDS
        self._last_good: float | None = None
        self._next_recovery = 0.0

    def see(self, frame: Frame) -> list[Felt]:
        """What to report, in order. Nothing, unless `health` is then "ok"."""
        image, self._now = frame.image, frame.seconds
        if size_of(image) != self._view.layout.size:
            if self.health != "uncalibrated":
                sizes = (*size_of(image), *self._view.layout.size)
                log.error(
                    "the camera's picture is %d×%d, but the profile was made at %d×%d", *sizes
                )
            self.go_blind("uncalibrated")
            return []
        for slot in self._view.motion.moved(image):
            self._settling.disturb(slot, self._now)
        due = self._settling.due(self._now)
        if not self._is_believable(frame, about_to_look=bool(due)):
            return []
        if due:
            for slot, look in self._view.look(image, due, self._reader).items():
                self._settling.look(slot, look, self._now)
        if unseen := self._settling.unseen(self._now - UNSEEN_SECONDS):
            if self.health != "moved":
                log.warning(
                    "the camera cannot see %s: covered, or the light has changed", ", ".join(unseen)
                )
            self.go_blind("moved")
        if self._settling.ready:
            self.health = "ok"
        return self._settling.news()

    def go_blind(self, health: Health) -> None:
        """Health returns only when every box has been seen afresh."""
        self.health = health
        self._settling.blind(self._now)

    def steady(self) -> dict[Slot, tuple[Box, Crop]]:
        """The single cards that lie still and in plain view, with their pictures."""
        boxes, crops = self._settling.steady(), self._view.crops
        return {slot: (box, crops[slot]) for slot, box in boxes.items() if slot in crops}

    def _is_believable(self, frame: Frame, *, about_to_look: bool) -> bool:
        if about_to_look or self._condition != "ok" or self._is_inspection_due():
            self._condition = self._view.inspector.inspect(frame.image)
            self._inspected = self._now
        if self._condition == "ok" or self._last_good is None:
            self._last_good = self._now
        if self._condition != "ok":
            if self._now - self._last_good >= FAULT_SECONDS:
                if self.health == "moved" and self._now >= self._next_recovery:
                    self._recover(frame.image)
                self.go_blind(self._condition)
            return False
        return self._is_alive(frame)

    def _is_alive(self, frame: Frame) -> bool:
        """A picture is not believed until it has changed, nor once it has stopped changing."""
        sample = frame.image[::12, ::12]
        if not np.array_equal(sample, self._sample):
            self._sample, self._sampled = sample, self._now
            self._changes += 1
        if self._now - self._sampled > frame.same_seconds:
            self.go_blind("frozen")
            return False
        return self._changes > 1

    def _is_inspection_due(self) -> bool:
        return self._now - self._inspected >= INSPECT_SECONDS

    def _recover(self, image: MatLike) -> None:
        self._next_recovery = self._now + INSPECT_SECONDS
        # Always from the calibrated view, so that errors do not add up over many nudges.
        if view := self._calibrated.after_nudge(image):
            log.warning("the camera was moved; the markers show where the boxes now are")
            self._view = view
