"""A table under an overhead camera: perspective, uneven light, glare, noise and hands.

Places on the table are in millimetres, with the dealer at the top.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from controller.devices.camera.layout import Layout, Point, Quad, carry, points, quad, save_layout
from controller.devices.camera.markers import MARKER_IDS, find_markers, marker_cells
from controller.devices.camera.reading import Deck, Reader
from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.rehearsal.simulator.camera import artwork
from controller.rehearsal.simulator.camera.artwork import LENGTH, WIDTH, Colour

SIZE = (1280, 720)
TABLE = (900, 560)
DOTS = 2  # to the millimetre
IN_VIEW = ((72, 62), (828, 70), (800, 478), (96, 486))  # the picture's corners
BOX_CENTRES: dict[Slot, Point] = {
    "player_3": (186, 280),
    "player_1": (292, 280),
    "player_2": (384, 280),
    "banker_1": (516, 280),
    "banker_2": (608, 280),
    "banker_3": (714, 280),
}
BOX_MARGIN = 11
MARKER_CORNERS = ((140, 105), (715, 105), (700, 400), (155, 400))
SHOULDER = (450.0, -260.0)
PRINT: Colour = (120, 205, 225)
# This typeface's J has a bar like a flat-topped 3, so the reader is unsure until it is shown both.
LOOKALIKES = ("JC", "JS", "3C")

Limbs = Sequence[tuple[Point, Point, float]]


@dataclass(frozen=True)
class Laid:
    card: Card
    centre: Point
    degrees: float
    face_down: bool = False


@dataclass(frozen=True)
class Scene:
    cards: tuple[Laid, ...] = ()
    hand: Point | None = None  # the finger tips
    light: float = 1.0
    blur: float = 0.0  # pixels
    nudge: tuple[float, float, float] = (0, 0, 0)  # pixels right and down, and degrees


@dataclass(frozen=True)
class Decor:
    felt: Colour = (62, 104, 24)
    back: Colour = artwork.RED
    back_border: float = 4.0
    skin: Colour = (130, 160, 215)
    sleeve: Colour = (34, 30, 30)
    markers: bool = True
    glare: float = 45.0  # grey levels at its brightest
    noise: float = 3.0


class Studio:
    def __init__(self, seed: int = 0, decor: Decor | None = None) -> None:
        self._decor = decor = decor or Decor()
        self._random = np.random.default_rng(seed)
        width, height = SIZE
        picture = points([(0, 0), (width, 0), (width, height), (0, height)])
        self._view = cv2.getPerspectiveTransform(points(IN_VIEW), picture)
        self._cloth = self._weave()
        y, x = np.mgrid[:height, :width].astype(np.float32)
        fall_off = 1 - 0.22 * (((x - 600) / 700) ** 2 + ((y - 340) / 600) ** 2)
        glare = decor.glare * np.exp(-(((x - 820) / 190) ** 2) - ((y - 330) / 120) ** 2)
        self._lighting = cv2.merge([(fall_off * 245).astype(np.uint8)] * 3)
        self._glare = cv2.merge([glare.astype(np.uint8)] * 3)
        grain = self._random.standard_normal((height + 64, width, 3), np.float32) * decor.noise
        self._grain = np.rint(grain).astype(np.int8)
        self._bare: tuple[object, MatLike] | None = None
        self._last: tuple[Scene, MatLike] | None = None

    def lay(self, slot: Slot, card: Card, face_down: bool = False) -> Laid:
        """A card as a dealer lays it: a little askew, either way up, a third card sideways."""
        x, y = BOX_CENTRES[slot] + self._random.uniform(-4, 4, 2)
        degrees = self._random.uniform(-7, 7) + 180 * self._random.integers(2)
        return Laid(card, (x, y), degrees + (90 if slot.endswith("3") else 0), face_down)

    def shoot(self, scene: Scene) -> MatLike:
        """Every shot has fresh noise."""
        if self._last is None or self._last[0] != scene:
            self._last = (scene, self._render(scene))
        top = self._random.integers(64)
        return cv2.add(self._last[1], self._grain[top : top + SIZE[1]], dtype=cv2.CV_8U)

    def calibrate(self) -> tuple[Layout, MatLike]:
        """What the set-up would make of this table."""
        empty = self.shoot(Scene())
        card = points(carry(_rectangle((450, 280), WIDTH, LENGTH), self._view))
        layout = Layout(
            version=1,
            size=SIZE,
            card_length=round(float(np.linalg.norm(card[0] - card[3])), 1),
            boxes={slot: carry(_box(slot), self._view) for slot in BOX_CENTRES},
            markers=find_markers(empty),
        )
        return layout, empty

    def write_profile(self, profile: Path) -> None:
        save_layout(profile, *self.calibrate())
        self.enrolled().save(profile)

    def enrolled(self) -> Deck:
        deck = Deck()
        laid = tuple(Laid(card, (250 + 200 * at, 280), 3) for at, card in enumerate(LOOKALIKES))
        Reader(deck).enrol(self._render(Scene(laid)), LOOKALIKES)
        return deck

    def _render(self, scene: Scene) -> MatLike:
        right, down, degrees = scene.nudge
        nudge = np.vstack([cv2.getRotationMatrix2D((640, 360), degrees, 1), (0, 0, 1)])
        nudge[:2, 2] += (right, down)
        view = nudge @ self._view
        if self._bare is None or self._bare[0] != scene.nudge:
            from_dots = view @ np.diag([1 / DOTS, 1 / DOTS, 1])
            self._bare = (scene.nudge, cv2.warpPerspective(self._cloth, from_dots, SIZE))
        image = self._bare[1].copy()
        for laid in scene.cards:
            self._draw_card(image, laid, view)
        if scene.hand is not None:
            self._draw_hand(image, scene.hand, view)
        image = cv2.multiply(image, self._lighting, scale=scene.light / 255)
        image = cv2.addWeighted(image, 1, self._glare, scene.light, 0)
        return cv2.GaussianBlur(image, (0, 0), 0.6 + scene.blur)

    def _weave(self) -> MatLike:
        shape = (TABLE[1] * DOTS, TABLE[0] * DOTS, 1)
        weave = 1 + 0.04 * self._random.standard_normal(shape, np.float32)
        cloth = cv2.convertScaleAbs(weave * np.array(self._decor.felt, np.float32))
        for slot in BOX_CENTRES:
            outline = (points(_box(slot)) * DOTS).astype(np.int32)
            cv2.polylines(cloth, [outline], True, PRINT, 2, cv2.LINE_AA)
        for word, x in (("PLAYER", 338), ("BANKER", 562)):
            letters = artwork.lettering(word, 64)
            artwork.stamp(cloth, letters, x * DOTS - letters.shape[1] // 2, 360 * DOTS, PRINT)
        for marker_id, (x, y) in zip(MARKER_IDS, MARKER_CORNERS, strict=True):
            if self._decor.markers:
                cells = np.pad(marker_cells(marker_id), 1, constant_values=255)
                sticker = np.kron(cells.clip(25, 235), np.ones((6 * DOTS,) * 2, np.uint8))
                side = len(sticker)
                cloth[y * DOTS :, x * DOTS :][:side, :side] = sticker[..., None]
        return cloth

    def _draw_card(self, image: MatLike, laid: Laid, view: MatLike) -> None:
        decor = self._decor
        art = (
            artwork.back(decor.back, decor.back_border)
            if laid.face_down
            else artwork.face(laid.card)
        )
        art = cv2.resize(art, (WIDTH * DOTS, LENGTH * DOTS), interpolation=cv2.INTER_AREA)
        corners = points(carry(_rectangle(laid.centre, WIDTH, LENGTH, laid.degrees), view))
        x, y, width, height = cv2.boundingRect(corners.clip((0, 0), SIZE).astype(np.float32))
        window = image[y : y + height, x : x + width]
        if window.size:
            flat = points(_rectangle((WIDTH, LENGTH), WIDTH * DOTS, LENGTH * DOTS))
            onto = cv2.getPerspectiveTransform(flat, points(corners - (x, y)))
            drawn = cv2.warpPerspective(art, onto, (window.shape[1], window.shape[0]))
            cover = drawn[..., 3].astype(np.float32) / 255
            window[:] = cv2.blendLinear(drawn[..., :3].copy(), window, cover, 1 - cover)

    def _draw_hand(self, image: MatLike, tips: Point, view: MatLike) -> None:
        along = np.subtract(SHOULDER, tips) / np.linalg.norm(np.subtract(SHOULDER, tips))
        axes = np.array([along, (along[1], -along[0])])
        # From and to, as (towards the shoulder, across), and thickness.
        skin = [((8 + abs(at) / 3, at * 1.2), (85, at), 17) for at in (-27, -9, 9, 27)]
        skin += [((70, 62), (125, 30), 20), ((105, 0), (130, 0), 78), ((130, 0), (200, 0), 56)]
        sleeve = [((215, 0), (600, 0), 80)]

        def paint(target: MatLike, limbs: Limbs, colour: Colour, offset: int = 0) -> None:
            for start, end, thickness in limbs:
                ends = points(np.array([start, end]) @ axes + tips)
                a, b = (cv2.perspectiveTransform(ends[None], view)[0] + offset).astype(int).tolist()
                cv2.line(target, a, b, colour, round(thickness * 1.75), cv2.LINE_AA)

        shadow = np.full_like(image, 255)
        paint(shadow, [*skin, *sleeve], (180, 180, 180), offset=22)
        cv2.multiply(image, cv2.blur(shadow, (15, 15)), image, 1 / 255)
        paint(image, skin, self._decor.skin)
        paint(image, sleeve, self._decor.sleeve)


def _box(slot: Slot) -> Quad:
    degrees = 90 if slot.endswith("3") else 0
    return _rectangle(BOX_CENTRES[slot], WIDTH + 2 * BOX_MARGIN, LENGTH + 2 * BOX_MARGIN, degrees)


def _rectangle(centre: Point, width: float, length: float, degrees: float = 0) -> Quad:
    """Clockwise from the top left."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, length / 2)
    return quad(corners @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2] + centre)
