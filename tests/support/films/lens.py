"""A pinhole camera on an imperfect mount, under imperfect lights."""

import subprocess
from dataclasses import dataclass

import cv2
import numpy as np

from controller.devices.camera.layout import Layout, quad
from controller.devices.camera.markers import find_markers
from tests.support.films import cutouts
from tests.support.films.dealer import RATE, SPOTS, Moment

WIDTH, HEIGHT = 1280, 720
DISTANCE, LOOKS_AT = 1100, (0, 230)  # millimetres
CLOTH = (-520, -160, 1040, 800)  # left, top, width, height
CLOTH_DOTS = 2
MARKERS = ((-300, 95), (255, 95), (255, 345), (-300, 345))
SKIN, SLEEVE, PRINT = (118, 148, 200), (38, 34, 33), (110, 190, 210)


@dataclass(frozen=True)
class Flaws:
    sway: float = 0  # pixels, each way
    flicker: float = 0  # the depth of the rolling bands
    automatic: bool = False  # exposure and white balance, both hunting
    shadow: float = 0  # the share of the light that it takes
    tilt: float = 0  # degrees off vertical
    dropped: float = 0  # the share of frames that are lost, or empty
    h264: bool = False


FLAWS = {
    "none": Flaws(),
    "sway": Flaws(sway=3),
    "flicker": Flaws(flicker=0.15),
    "automatic": Flaws(automatic=True),
    "shadow": Flaws(shadow=0.5),
    "h264": Flaws(h264=True),
    "dropped": Flaws(dropped=0.2),
    "tilt": Flaws(tilt=35),
    "all": Flaws(3, 0.15, True, 0.4, 25, 0.1, True),
}


class Lens:
    def __init__(self, deck, cloth="green", flaws=FLAWS["none"], seed=0, card_pixels=160):
        self._faces, self._back = cutouts.deck(deck), cutouts.back(cutouts.BACK_INKS[seed % 2])
        self._flaws, self._rng = flaws, np.random.default_rng(seed)
        tilt, focal = np.radians(flaws.tilt), card_pixels / 88 * DISTANCE
        camera = np.array([[focal, 0, WIDTH / 2], [0, focal, HEIGHT / 2], [0, 0, 1]])
        pose = np.array([[1, 0, 0], [0, np.cos(tilt), 0], [0, -np.sin(tilt), DISTANCE]])
        self._view = camera @ pose @ _move(*-np.array(LOOKS_AT))
        from_cloth = self._view @ _move(*CLOTH[:2]) @ np.diag([1 / CLOTH_DOTS] * 2 + [1])
        self._table = cv2.warpPerspective(_printed(cloth), from_cloth, (WIDTH, HEIGHT))
        self._noise = self._rng.normal(0, 2.5, (HEIGHT + 100, WIDTH, 3)).round().astype(np.int8)
        self._drawn = (None, None)
        self.seconds = 0.0

    def profile(self):
        """The layout and the picture of the empty table, as the first release would store them."""
        empty = self._expose(Moment(), shadow=False)
        boxes = {slot: quad(self._corners(*spot, 85, 110)) for slot, spot in SPOTS.items()}
        card = self._corners(*LOOKS_AT, 0, *cutouts.CARD_MM)
        length = round(float(np.linalg.norm(card[0] - card[3])), 1)
        markers = find_markers(empty)
        size = (WIDTH, HEIGHT)
        return Layout(version=1, size=size, card_length=length, boxes=boxes, markers=markers), empty

    def film(self, moments):
        """A picture for each moment: `None` if it was dropped, and black if it came empty."""
        for moment in moments:
            self.seconds += 1 / RATE
            luck = self._rng.random()
            if luck >= self._flaws.dropped:
                yield self._expose(moment)
            else:
                yield None if luck > self._flaws.dropped / 3 else np.zeros_like(self._table)

    def _expose(self, moment, shadow=True):
        flaws, now = self._flaws, self.seconds
        if self._drawn[0] != moment:
            self._drawn = (moment, cv2.GaussianBlur(self._draw(moment), (3, 3), 0.6))
        picture = self._drawn[1]
        if flaws.sway:
            right, down = flaws.sway * np.sin([8.2 * now + 1.2, 13.1 * now + 4.4])
            swayed = _move(right, down)[:2]
            picture = cv2.warpAffine(picture, swayed, (WIDTH, HEIGHT), None, 1, cv2.BORDER_REFLECT)
        y, x = np.mgrid[0:HEIGHT:8, 0:WIDTH:8].astype(np.float32)
        light = (1 + flaws.flicker * np.sin(y / 38 + 23 * now))[..., None] * np.ones(3, np.float32)
        if flaws.shadow and shadow:
            edge = x + 0.5 * y - 820 - 300 * np.sin(now / 2)
            light *= 1 - flaws.shadow * np.clip(edge / 40, 0, 1)[..., None]
        if flaws.automatic:
            metered = (cv2.mean(self._table[::16, ::16])[1] / picture[::16, ::16, 1].mean()) ** 0.5
            cast = 0.1 * np.sin(0.9 * now)
            light *= metered * (1 + 0.25 * np.sin(1.3 * now)) * np.array([1 + cast, 1, 1 - cast])
        if light.min() != light.max():
            gains = cv2.resize(cv2.convertScaleAbs(light, alpha=128), (WIDTH, HEIGHT))
            picture = cv2.multiply(picture, gains, scale=1 / 128)
        top = self._rng.integers(100)
        return cv2.add(picture, self._noise[top : top + HEIGHT], dtype=cv2.CV_8U)

    def _draw(self, moment):
        picture = self._table.copy()
        for one in moment.cards:
            face = self._faces[one.card] if one.face_up else self._back
            self._paste(picture, face, self._corners(one.x, one.y, one.degrees, *cutouts.CARD_MM))
        for x, y in moment.fingers:
            # Four fingers, a thumb, a palm, a forearm and a sleeve, from the dealer's side.
            lean = 0.35 * np.sign(-x)
            limbs = [(at, abs(at) / 3, at * 0.8, 80, 17, SKIN) for at in (-30, -10, 10, 30)]
            limbs += [(60, 75, 30, 125, 21, SKIN), (0, 105, 0, 125, 76, SKIN)]
            limbs += [(0, 125, 0, 200, 55, SKIN), (0, 220, 0, 700, 78, SLEEVE)]
            for across, back, across_to, back_to, thickness, colour in limbs:
                ends = [
                    (x + a + lean * b, y - b) for a, b in ((across, back), (across_to, back_to))
                ]
                start, end = self._project(ends).astype(int).tolist()
                cv2.line(picture, start, end, colour, round(thickness * 1.9), cv2.LINE_AA)
        return picture

    def _paste(self, picture, face, corners):
        x, y, width, height = cv2.boundingRect(
            corners.clip(0, (WIDTH - 1, HEIGHT - 1)).astype(np.float32)
        )
        window = picture[y : y + height + 3, x : x + width + 3]
        size = window.shape[1::-1]
        tall, wide = face.shape[:2]
        flat = np.float32([(0, 0), (wide, 0), (wide, tall), (0, tall)])
        onto = cv2.getPerspectiveTransform(flat, np.float32(corners - (x, y)))
        shape = np.zeros((tall, wide), np.float32)
        shape[10:-10, 10:-10] = 1
        shape = cv2.dilate(shape, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (19, 19)))
        cover = cv2.warpPerspective(shape, onto, size)
        shade = 0.45 * cv2.blur(cover, (4, 4))
        under = cv2.blendLinear(window, np.zeros_like(window), 1 - shade, shade)
        drawn = cv2.warpPerspective(cv2.GaussianBlur(face, (3, 3), 0.6), onto, size)
        window[:] = cv2.blendLinear(drawn, under, cover, 1 - cover)

    def _corners(self, x, y, degrees, width, length):
        return self._project(_rectangle(x, y, degrees, width, length))

    def _project(self, places):
        return cv2.perspectiveTransform(np.float32([places]), self._view)[0]


def write_h264(path, pictures):
    """At 1.5 Mbit/s, with a key frame every two seconds. A dropped frame repeats the last."""
    command = f"ffmpeg -v error -y -f rawvideo -pix_fmt bgr24 -s {WIDTH}x{HEIGHT} -r {RATE} -i -"
    command += (
        f" -threads 1 -c:v libx264 -preset ultrafast -b:v 1500k -g {2 * RATE} -pix_fmt yuv420p"
    )
    with subprocess.Popen([*command.split(), path], stdin=subprocess.PIPE) as ffmpeg:
        last = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        for picture in pictures:
            last = last if picture is None else picture
            ffmpeg.stdin.write(last.data)
    assert ffmpeg.returncode == 0


def _printed(name):
    cloth = cutouts.cloth(name, [side * CLOTH_DOTS for side in CLOTH[2:]]).copy()

    def dots(places):
        return np.int32((np.array(places) - CLOTH[:2]) * CLOTH_DOTS)

    for spot in SPOTS.values():
        cv2.polylines(cloth, [dots(_rectangle(*spot, 80, 105))], True, PRINT, 2, cv2.LINE_AA)
    for word, x in (("PLAYER", -170), ("BANKER", 45)):
        cv2.putText(cloth, word, dots((x, 335)).tolist(), cv2.FONT_HERSHEY_SIMPLEX, 2, PRINT, 4)
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    for number, (x, y) in enumerate(dots(MARKERS)):
        sticker = np.pad(markers.generateImageMarker(number, 72), 12, constant_values=255)
        cloth[y : y + 96, x : x + 96] = sticker.clip(30, 215)[..., None]
    return cv2.GaussianBlur(cloth, (3, 3), 0.6)


def _rectangle(x, y, degrees, width, length):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, length / 2)
    return corners @ [[cos, sin], [-sin, cos]] + (x, y)


def _move(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
