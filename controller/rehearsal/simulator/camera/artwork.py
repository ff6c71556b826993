"""Playing cards, drawn from geometry and OpenCV's own typeface. Lengths are in millimetres."""

from functools import lru_cache

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.game.cards import Card

WIDTH, LENGTH = 63, 88
DOTS = 6  # to the millimetre

Colour = tuple[int, int, int]
PAPER: Colour = (240, 244, 245)
BLACK: Colour = (28, 24, 24)
RED: Colour = (40, 30, 200)
BLUE: Colour = (140, 70, 30)
GOLD: Colour = (50, 180, 225)

# The pips above the middle, which are printed again upside down, and those printed once.
_CORNERS = [(21.0, 18.0), (42.0, 18.0)]
_WAIST = [(21.0, 44.0), (42.0, 44.0)]
_RIBS = [(21.0, 35.5), (42.0, 35.5)]
_PIPS = {
    "2": ([(31.5, 18.0)], []),
    "3": ([(31.5, 18.0)], [(31.5, 44.0)]),
    "4": (_CORNERS, []),
    "5": (_CORNERS, [(31.5, 44.0)]),
    "6": (_CORNERS, _WAIST),
    "7": (_CORNERS, [*_WAIST, (31.5, 31.0)]),
    "8": ([*_CORNERS, (31.5, 31.0)], _WAIST),
    "9": (_CORNERS + _RIBS, [(31.5, 44.0)]),
    "T": ([*_CORNERS, *_RIBS, (31.5, 26.5)], []),
}


@lru_cache(maxsize=16)
def face(card: Card) -> MatLike:
    """Blue, green, red and opacity."""
    rank, suit = card[0], card[1]
    ink = RED if suit in "HD" else BLACK
    image = np.full((LENGTH * DOTS, WIDTH * DOTS, 3), PAPER, np.uint8)
    _stamp_rank(image, rank, ink)
    _stamp_suit(image, suit, (7.0, 20.5), 8.0, ink)
    twice, once = _PIPS.get(rank, ([], []))
    for centre in twice:
        _stamp_suit(image, suit, centre, 12.0, ink)
    if rank in "JQK":
        _draw_court(image, suit, ink)
    whole = np.minimum(image, image[::-1, ::-1])
    for centre in once:
        _stamp_suit(whole, suit, centre, 12.0, ink)
    if rank == "A":
        _stamp_suit(whole, suit, (31.5, 44.0), 24.0, ink)
    return _cut_out(whole)


@lru_cache
def back(ink: Colour = RED, border: float = 4.0) -> MatLike:
    y, x = np.mgrid[: LENGTH * DOTS, : WIDTH * DOTS] / DOTS
    lattice = ((x + y) % 4 < 0.8) | ((x - y) % 4 < 0.8)
    edge = (np.minimum(x, WIDTH - x) < border) | (np.minimum(y, LENGTH - y) < border)
    return _cut_out(np.where((lattice | edge)[..., None], PAPER, ink).astype(np.uint8))


def lettering(text: str, size: int) -> MatLike:
    """White on black, trimmed to the ink."""
    sheet = np.zeros((2 * size, (len(text) + 1) * size), np.uint8)
    cv2.putText(sheet, text, (size // 4, size * 5 // 4), (255,), cv2.FontFace("sans"), size, 500)
    x, y, width, height = cv2.boundingRect(sheet)
    return sheet[y : y + height, x : x + width]


def stamp(image: MatLike, shape: MatLike, left: int, top: int, ink: Colour) -> None:
    window = image[top : top + shape.shape[0], left : left + shape.shape[1]]
    cover = shape[..., None] / 255
    window[:] = window * (1 - cover) + np.array(ink) * cover


def _stamp_rank(image: MatLike, rank: str, ink: Colour) -> None:
    # The typeface's nought is slashed, and a card's ten is a bar and a narrow O.
    letters = [("I", 2.6, 1.5), ("O", 5.3, 6.2)] if rank == "T" else [(rank, 3.4, 7.2)]
    for letter, left, width in letters:
        size = (round(width * DOTS), round(10.5 * DOTS))
        shape = cv2.resize(lettering(letter, 120), size, interpolation=cv2.INTER_AREA)
        stamp(image, shape, round(left * DOTS), 4 * DOTS, ink)


def _stamp_suit(
    image: MatLike, suit: str, centre: tuple[float, float], height: float, ink: Colour
) -> None:
    size = (round(0.88 * height * DOTS), round(height * DOTS))
    shape = cv2.resize(_suit_shape(suit), size, interpolation=cv2.INTER_AREA)
    left, top = round(centre[0] * DOTS - size[0] / 2), round(centre[1] * DOTS - size[1] / 2)
    stamp(image, shape, left, top, ink)


@lru_cache
def _suit_shape(suit: str) -> MatLike:
    """In a square of side 200. Each outline is the right half, as cubic Bézier curves."""
    stem = [(103, 110), (103, 160), (112, 185), (135, 200), (120, 200), (110, 200), (100, 200)]
    halves = {
        "H": [[(100, 48), (112, -20), (200, -12), (199, 58), (198, 105), (130, 145), (100, 200)]],
        "D": [[(100, 0), (128, 38), (162, 72), (200, 100), (162, 128), (128, 162), (100, 200)]],
        "S": [
            [(100, 0), (130, 50), (198, 80), (199, 122), (200, 175), (120, 182), (100, 130)],
            stem,
        ],
        "C": [stem],
    }
    shape = np.zeros((200, 200), np.uint8)
    t = np.linspace(0, 1, 24)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    for half in halves[suit]:
        right = np.vstack([weights @ np.array(half[at : at + 4]) for at in (0, 3)])
        outline = np.vstack([right, right[::-1] * (-1, 1) + (200, 0)])
        cv2.fillPoly(shape, [outline.astype(np.int32)], 255, cv2.LINE_AA)
    if suit == "C":
        for centre in ((100, 44), (46, 120), (154, 120)):
            cv2.ellipse(shape, centre, (46, 43), 0, 0, 360, 255, -1, cv2.LINE_AA)
            cv2.line(shape, centre, (100, 108), 255, 22)
    return shape


def _draw_court(image: MatLike, suit: str, ink: Colour) -> None:
    """The upper half of a crowned figure in a frame."""

    def outline(*corners: tuple[float, float]) -> MatLike:
        return np.array([(x * DOTS, y * DOTS) for x, y in corners], np.int32)

    for colour, corners in (
        (RED, outline((13, 44), (17, 33), (28, 28), (39, 28), (50, 34), (50, 44))),
        (BLUE, outline((24, 44), (28, 28), (39, 28), (42, 44))),
        (GOLD, outline((31, 44), (31, 29), (36, 29), (35, 44))),
        (GOLD, outline((26, 30), (27, 17), (40, 17), (42, 30))),
        (PAPER, outline((29, 17), (38, 17), (38, 25), (34, 30), (29, 26))),
        (GOLD, outline((27, 17), (25, 10), (30, 14), (33, 10), (37, 14), (42, 10), (40, 17))),
    ):
        cv2.fillPoly(image, [corners], colour, cv2.LINE_AA)
        cv2.polylines(image, [corners], True, BLACK, 2, cv2.LINE_AA)
    for x in (31.5, 35.5):
        cv2.circle(image, (round(x * DOTS), 21 * DOTS), 4, BLACK, -1, cv2.LINE_AA)
    cv2.polylines(image, [outline((13, 44), (13, 9), (50, 9), (50, 44))], False, BLUE, 2)
    _stamp_suit(image, suit, (19.5, 17.0), 11.0, ink)


def _cut_out(image: MatLike) -> MatLike:
    radius = 3 * DOTS
    inner = np.zeros(image.shape[:2], np.uint8)
    inner[radius:-radius, radius:-radius] = 255
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    return np.dstack([image, cv2.dilate(inner, disc)])
