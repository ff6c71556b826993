"""The squarish, even-stroked ranks that many card makers cut, and few fonts have."""

import cv2
import numpy as np
from numpy.random import Generator

from controller.devices.camera.reading.index import Floats, Picture

Stroke = list[tuple[float, float]]


def invent_ranks(rng: Generator) -> dict[str, Picture]:
    """One maker's thirteen ranks. Strokes are drawn in a unit square, with rounded bends."""
    waist, hook, serif = rng.uniform(0.36, 0.48), rng.uniform(0.12, 0.25), rng.choice([0, 0.17])
    low, bar = 1 - waist, rng.uniform(0.66, 0.78)

    def ring(left: float, top: float, right: float, bottom: float) -> Stroke:
        start = (left, (top + bottom) / 2)
        return [start, (left, top), (right, top), (right, bottom), (left, bottom), start]

    def feet(*points: tuple[float, float]) -> list[Stroke]:
        return [[(x - serif, y), (x + serif, y)] for x, y in points]

    bowl: Stroke = [(1, waist), (1, 1), (0, 1), (0, 1 - hook)]
    six: list[Stroke] = [
        ring(0, waist, 1, 1),
        [(0, 0.7), (0, 0), *([(1, 0), (1, hook * 0.7)] if rng.random() < 0.5 else [(0.8, 0)])],
    ]
    flat_three: list[Stroke] = [[(0, hook), (0, 0)], [(0, 0), (1, 0)], [(1, 0), (0.4, waist)]]
    round_three: list[Stroke] = [[(0, hook), (0, 0), (0.95, 0), (0.95, waist), (0.4, waist)]]
    strokes: dict[str, list[Stroke]] = {
        "A": [
            [(0, 1), (0.5, 0)],
            [(0.5, 0), (1, 1)],
            [(0.17, bar), (0.83, bar)],
            *feet((0, 1), (1, 1)),
        ],
        "2": [
            [(0, hook), (0, 0), (1, 0), (1, waist), (0, bar), (0, 1)],
            [(0, 1), (1, 1)],
            [(1, 1), (1, 1 - serif)],
        ],
        "3": [*(flat_three if rng.random() < 0.7 else round_three), [(0.4, waist), *bowl]],
        "4": [
            [(0.75, 1), (0.75, 0)],
            [(0.75, 0), (0, bar)],
            [(0, bar), (1, bar)],
            *feet((0.75, 1)),
        ],
        "5": [[(0.95, 0), (0, 0)], [(0, 0), (0, waist + 0.06)], [(0, waist), *bowl]],
        "6": six,
        "7": [[(0, serif), (0, 0)], [(0, 0), (1, 0)], [(1, 0), (0.45, low), (0.35, 1)]],
        "8": [ring(0.06, 0, 0.94, waist + 0.04), ring(0, waist + 0.04, 1, 1)],
        "9": [[(1 - x, 1 - y) for x, y in stroke] for stroke in six],
        "T": [[(-0.15, 0), (-0.15, 1)], ring(0.35, 0, 1.15, 1)],
        "J": [[(0.8, 0), (0.8, 1), (0, 1), (0, 0.9 - hook)], *feet((0.72, 0), (0.85, 0))],
        "Q": [
            ring(0, 0, 0.9, 0.96),
            [(rng.uniform(-0.1, 0.5), bar), (0.6, bar), (0.85, 1), (1.1, 1.02)],
        ],
        "K": [
            [(0, 0), (0, 1)],
            [(0.95, 0), (0, low + 0.05)],
            [(0.35, waist), (1, 1)],
            *feet((0, 0), (0, 1), (0.95, 0), (1, 1)),
        ],
    }
    weight, radius = int(rng.integers(7, 15)), rng.uniform(12, 27)
    ranks = {}
    for rank, lines in strokes.items():
        page = np.zeros((130, 110), np.uint8)
        paths = [_rounded(np.array(line) * (48, 84) + 25, radius) for line in lines]
        cv2.polylines(page, paths, False, (255,), weight, cv2.LINE_AA)
        ranks[rank] = page
    return ranks


def _rounded(points: Floats, radius: float) -> Floats:
    path = [points[:1]]
    along = np.linspace(0, 1, 7)[:, None]
    for before, bend, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (
            bend + (far - bend) * min(0.5, radius / float(np.linalg.norm(far - bend)))
            for far in (before, after)
        )
        path.append((1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end)
    return np.vstack([*path, points[-1:]]).round().astype(np.int32)
