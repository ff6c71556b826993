"""Whether a picture has colour. Without it, red ink passes for black."""

import cv2
import numpy as np
from cv2.typing import MatLike

_MOST_PIXELS = 40_000
_LEAST_SPREAD = 3.0  # of chroma, above the rounding of a JPEG


def has_colour(picture: MatLike) -> bool:
    """A grey picture may be tinted, as at night, but its tint follows from brightness alone."""
    step = max(1, round((picture.shape[0] * picture.shape[1] / _MOST_PIXELS) ** 0.5))
    pixels = cv2.cvtColor(picture[::step, ::step], cv2.COLOR_BGR2YCrCb).reshape(-1, 3)
    light = pixels[:, :1].astype(np.float32) / 255
    terms, chroma = np.hstack([light**0, light, light**2]), pixels[:, 1:].astype(np.float32) - 128
    tint = np.linalg.lstsq(terms.T @ terms, terms.T @ chroma)[0]
    coloured = np.count_nonzero(np.abs(chroma - terms @ tint) > _LEAST_SPREAD)
    return bool(coloured > 0.002 * len(pixels))
