"""Since when each part of the picture has been still. This is all that a still frame costs."""

import cv2
import numpy as np

from controller.devices.camera.layout import Layout
from controller.devices.camera.reading.index import Picture

MOST_CARD_CELLS = 27  # a card's length in the thumbnail
LEAST_HALVINGS = 3  # a cell is then wider than a mount's sway
# On a log scale a change of exposure adds a constant, and flicker has the same depth everywhere.
_LOG_LEVELS = np.rint(np.log(np.arange(256) / 24 + 1) * 100).astype(np.uint8)
LEAST_CHANGE = 32  # on that scale; bands of ±15% span 27 at most
MOST_NOISE = 30  # grey levels, between two frames of a still table
LEAST_RANGE = 12  # grey levels; a flatter frame is a camera's filler, and no picture

_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Motion:
    """Each cell is compared with itself when it last changed, so a slow creep adds up."""

    def __init__(self, layout: Layout) -> None:
        halvings = int(np.ceil(np.log2(layout.card_length / MOST_CARD_CELLS)))
        self._halvings = max(LEAST_HALVINGS, halvings)
        width, height = (side >> self._halvings for side in layout.size)
        self.changed_at = np.full((height, width), -np.inf)
        self.stirred_at = -np.inf  # when the picture last changed by more than its noise
        self._anchor: Picture | None = None
        self._sample: Picture | None = None

    def see(self, frame: Picture, sample: Picture, now: float) -> bool:
        """False for a blank frame, which is passed over. `sample` is a few of its pixels."""
        if self._sample is not None and cv2.norm(sample, self._sample, cv2.NORM_INF) < MOST_NOISE:
            return True
        for _ in range(self._halvings):
            frame = cv2.resize(frame, (frame.shape[1] // 2, frame.shape[0] // 2))
        darkest, lightest, _, _ = cv2.minMaxLoc(frame[..., 1])
        if lightest - darkest < LEAST_RANGE:
            return False
        self._sample, self.stirred_at = sample, now
        levels: Picture = cv2.LUT(frame, _LOG_LEVELS).astype(np.int16)
        if self._anchor is None:
            self._anchor = levels
        exposure = np.median((levels[::5, ::5] - self._anchor[::5, ::5]).reshape(-1, 3), axis=0)
        levels = cv2.subtract(levels, np.append(exposure, 0))
        # A cell may take any neighbour's level, since the mount sways.
        least, most = cv2.erode(self._anchor, _NEIGHBOURS), cv2.dilate(self._anchor, _NEIGHBOURS)
        beyond = cv2.max(levels - most, least - levels)
        changed = cv2.bitwise_not(cv2.inRange(beyond, (-999,) * 3, (LEAST_CHANGE,) * 3))
        if cv2.countNonZero(changed):
            changed = cv2.dilate(changed, _NEIGHBOURS)
            self._anchor = cv2.copyTo(levels, changed, self._anchor)
            self.changed_at[changed > 0] = now
        return True
