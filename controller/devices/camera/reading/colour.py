"""Whether a picture has colour. Without it, red ink passes for black."""

import cv2
import numpy as np
from cv2.typing import MatLike

LEAST_COLOUR = 3.0  # above the rounding of a JPEG
_MOST_PIXELS = 30_000
_POOLED = 3  # pixels each way, so that a sensor's noise does not pass for colour


def has_colour(picture: MatLike) -> bool:
    return colourfulness(picture) > LEAST_COLOUR


def colourfulness(picture: MatLike) -> float:
    """The chroma, in the picture's most coloured part, that does not follow from brightness.

    A grey picture may be tinted, as at night, but its tint follows from brightness alone.
    """
    height, width = picture.shape[:2]
    step = _POOLED * max(1.0, (height * width / _MOST_PIXELS) ** 0.5)
    size = np.maximum(1, (int(width / step), int(height / step)))
    sample = cv2.resize(picture, (size * _POOLED).tolist(), interpolation=cv2.INTER_NEAREST)
    sample = cv2.resize(sample, size.tolist(), interpolation=cv2.INTER_AREA)
    pixels = cv2.cvtColor(sample, cv2.COLOR_BGR2YCrCb).reshape(-1, 3).astype(np.float32)
    light, chroma = pixels[:, :1] / 255, pixels[:, 1:] - 128
    terms = np.hstack([light**0, light, light**2])
    tint = np.linalg.lstsq(terms.T @ terms, terms.T @ chroma)[0]
    left, most = np.abs(chroma - terms @ tint).ravel(), 1 + len(pixels) // 500
    return float(np.partition(left, -most)[-most])
