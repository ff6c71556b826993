"""Lays invented cards on an invented table, and photographs them badly."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from calibration.training.artwork import Artwork
from calibration.training.faces import HEIGHT, Corner, Face, pick, resized, stamp
from controller.devices.camera.reading.index import Floats, Picture, Pose, in_frame


@dataclass(frozen=True)
class Mark:
    """The truth about one index in a scene."""

    face: Face
    pose: Pose
    on_left: bool
    to_centre: Floats  # the card's centre, in the index's frame
    hidden: float  # the share of it that is covered or out of the picture


def render(
    rng: Generator, art: Artwork, faces: Sequence[Face], size: int, pitch: float, spread: float
) -> tuple[Picture, list[Mark]]:
    """The first face has an index of about `pitch` within `spread` pixels of the middle."""
    image = _table(rng, art, size)
    owner = np.full((size, size), -1, np.int8)
    places = _places(rng, faces, size, pitch, spread)
    paper = rng.uniform(0.72, 1) * (1 - rng.uniform(0, 1, 3) * (0.14, 0.05, 0.05))
    for number in rng.permutation(len(faces)):
        tint = paper * rng.uniform(0.94, 1)
        _lay(rng, image, owner, int(number), faces[number], places[number], tint)
    if rng.random() < 0.15:
        _obstruct(rng, image, owner, pitch)
    marks = [
        _mark(face, corner, place, owner == number)
        for number, (face, place) in enumerate(zip(faces, places, strict=True))
        for corner in face.corners
    ]
    return _photograph(rng, image, pitch), marks


def _turn(angle: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _project(warp: Floats, points: Floats) -> Floats:
    mapped = points @ warp[:, :2].T + warp[:, 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:])


def _places(
    rng: Generator, faces: Sequence[Face], size: int, pitch: float, spread: float
) -> list[Floats]:
    """A homography for each face: apart, side by side, overlapping or fanned."""
    first = pick(rng, faces[0].corners).pose if faces[0].corners else np.eye(2, 3) * 25
    slant = rng.uniform(0.38, 0.9) if rng.random() < 0.35 else rng.uniform(0.85, 1)
    scale = pitch / abs(first[0, 0]) / slant**0.5
    lens = np.diag([scale, scale * slant, 1])
    lens[2, 1] = (1 - slant) * rng.uniform(0, 0.25) / HEIGHT
    view = _shift(*(size / 2 + rng.uniform(-spread, spread, 2))) @ _turn(rng.uniform(0, 7)) @ lens
    square_on = rng.random() < 0.15
    if square_on:
        view = view @ _turn(rng.integers(4) * np.pi / 2 - np.arctan2(view[1, 0], view[0, 0]))
    else:
        view = view @ _turn(rng.uniform(0, 7))
    places = [view @ _shift(*-first[:, 2])]
    for _ in faces[1:]:
        kind, way = rng.random(), pick(rng, [-1, 1])
        if kind < 0.5:
            x, y, angle = way * rng.uniform(22, 110), rng.normal(0, 30), rng.normal(0, 0.25)
        elif kind < 0.7:
            x, y, angle = way * rng.uniform(150, 190), rng.normal(0, 15), rng.normal(0, 0.06)
        else:
            x, y, angle = rng.uniform(-260, 260), rng.uniform(-260, 260), rng.uniform(0, 7)
        step = _shift(75 + x, HEIGHT / 2 + y) @ _turn(angle) @ _shift(-75, -HEIGHT / 2)
        places.append(pick(rng, places) @ step)
    return places


def _lay(
    rng: Generator,
    image: Picture,
    owner: Picture,
    number: int,
    face: Face,
    place: Floats,
    tint: Floats,
) -> None:
    picture = face.picture
    height, width = picture.shape[:2]
    outline = _project(place, np.array([[0, 0], [width, 0], [width, height], [0, height]]))
    left, top = np.clip(outline.min(axis=0) - 4, 0, len(image)).astype(int)
    right, bottom = np.clip(outline.max(axis=0) + 4, 0, len(image)).astype(int)
    if right - left < 4 or bottom - top < 4:
        return
    warp = _shift(-left, -top) @ place
    scale = np.sqrt(cv2.contourArea(outline.astype(np.float32)) / (width * height))
    if scale < 0.9:
        picture = cv2.GaussianBlur(picture, (5, 5), 0.36 / scale)
    card = cv2.warpPerspective(picture, warp, (right - left, bottom - top))
    alpha = card[..., 3] / np.float32(255)
    area = image[top:bottom, left:right]
    shadow = cv2.blur(alpha, (int(rng.integers(2, 6)),) * 2) * rng.uniform(0, 0.7)
    lit = cv2.transform(card, np.eye(3, 4) * tint[:, None])
    under = cv2.blendLinear(area, np.zeros_like(area), 1 - shadow, shadow)
    area[:] = cv2.blendLinear(lit, under, alpha, 1 - alpha)
    owner[top:bottom, left:right][alpha > 0.5] = number


def _mark(face: Face, corner: Corner, place: Floats, showing: Picture) -> Mark:
    steps = np.array([[0, 0, 1], [0.5, 0, 1], [-0.5, 0, 1], [0, 0.5, 1], [0, -0.5, 1]])
    middle, right, left, below, above = _project(place, steps @ corner.pose.T)
    pose = np.column_stack([right - left, below - above, middle])
    centre = _project(place, np.array([face.picture.shape[1::-1]]) / 2)[0]
    probes = np.rint(_project(place, corner.probes)).astype(int)
    inside = probes[((probes >= 0) & (probes < len(showing))).all(axis=1)]
    hidden = 1 - showing[inside[:, 1], inside[:, 0]].sum() / len(probes)
    return Mark(face, pose, corner.on_left, in_frame(pose, centre), float(hidden))


def _cloud(rng: Generator, size: int, across: int, down: int) -> Floats:
    coarse = rng.standard_normal((down, across), dtype=np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def _colour(rng: Generator) -> Floats:
    grey = rng.uniform(5, 250)
    felts = [(50, 100, 20), (120, 60, 20), (35, 30, 130), (120, 170, 210), (50, 90, 140)]
    options = [
        grey,
        grey,
        np.array(pick(rng, felts)) * rng.uniform(0.3, 1.3),
        rng.uniform(0, 255, 3),
    ]
    return np.asarray(np.clip(np.array(pick(rng, options)) + rng.normal(0, 8, 3), 0, 255))


def _table(rng: Generator, art: Artwork, size: int) -> Picture:
    """Felt, wood or cloth, with lines, lettering and clutter."""
    grain = sum(
        _cloud(rng, size, *(size ** rng.uniform(0.2, 1, 2)).astype(int)) * rng.exponential(7)
        for _ in range(2)
    )
    if rng.random() < 0.12:  # gravel or carpet
        grain += _cloud(rng, size, *[int(size / rng.uniform(2, 7))] * 2) * rng.uniform(15, 50)
    plain = np.empty((size, size, 3), np.float32)
    plain[:] = _colour(rng) if rng.random() < 0.9 else rng.uniform(200, 255)
    image = cv2.convertScaleAbs(plain + np.asarray(grain)[..., None])
    if rng.random() < 0.12:
        clutter = pick(rng, pick(rng, [art.backs_and_jokers, *art.courts.values()]))
        clutter = cv2.resize(clutter, (size, size))[..., rng.permutation(3)]
        image = cv2.addWeighted(image, 0.5, clutter, 0.5, 0)
    for _ in range(rng.integers(5)):
        start, end = rng.integers(-size // 4, size * 5 // 4, (2, 2)).tolist()
        colour, thick = _colour(rng).tolist(), int(pick(rng, [1, 2, 2, 3, 5, 25]))
        kind = rng.integers(3)
        if kind == 0:
            cv2.line(image, start, end, colour, thick, cv2.LINE_AA)
        elif kind == 1:
            cv2.rectangle(image, start, end, colour, thick)
        else:
            cv2.circle(image, start, int(rng.integers(3, 30)), colour, thick, cv2.LINE_AA)
    if rng.random() < 0.3:
        tall, ink_colour = rng.uniform(6, 28), _colour(rng)
        x, y = rng.uniform(0, size, 2)
        for n in range(rng.integers(1, 10)):
            letter = resized(pick(rng, art.letters), tall * 0.7, tall)
            stamp(image, letter, x + n % 5 * tall * 0.85, y + n // 5 * tall * 1.3, ink_colour)
    warp = cv2.getRotationMatrix2D((size / 2, size / 2), rng.uniform(0, 360), 1)
    return cv2.warpAffine(image, warp, (size, size), borderMode=cv2.BORDER_WRAP)


def _obstruct(rng: Generator, image: Picture, owner: Picture, pitch: float) -> None:
    """A finger, a chip, a cable, a blaze of glare or the edge of the picture."""
    size = len(image)
    start = rng.normal(size / 2, size / 4, 2)
    end = start + rng.normal(0, size, 2) * pick(rng, [0, 1, 1])
    thick = max(1, int(pitch * pick(rng, [0.2, 0.4, 1, 2, 2])))
    colour = pick(rng, [_colour(rng).tolist(), [120, 150, 210], [0, 0, 0], [250, 250, 250]])
    ends = start.astype(int).tolist(), end.astype(int).tolist()
    cv2.line(image, *ends, colour, thick, cv2.LINE_AA)
    cv2.line(owner, *ends, (-1,), thick)


def _photograph(rng: Generator, image: Picture, pitch: float) -> Picture:
    size = len(image)
    light = np.exp(_cloud(rng, size, 2, 2) * rng.uniform(0, 0.15))
    if rng.random() < 0.2:
        edge = np.clip(_cloud(rng, size, 3, 3) * rng.uniform(1, 12), 0, 1)
        light *= 1 - edge * rng.uniform(0.2, 0.65)
    exposure = rng.uniform(0.2, 0.7) if rng.random() < 0.25 else rng.uniform(0.7, 1.3)
    photo = image * cv2.merge(
        [light * exposure * cast for cast in np.exp(rng.normal(0, 0.07, 3)).tolist()]
    )
    if rng.random() < 0.25:
        veil = np.clip(_cloud(rng, size, 3, 3) * 0.2 + rng.uniform(0, 0.4), 0, 0.7)
        photo += (255 - photo) * veil[..., None]
    soft = rng.uniform(0.2, 0.6) if rng.random() < 0.6 else min(pitch, 24) * rng.uniform(0.03, 0.08)
    photo = cv2.GaussianBlur(photo, (0, 0), soft, sigmaY=soft * rng.uniform(0.7, 1.3))
    if rng.random() < 0.1:  # a shaken camera
        photo = _shaken(rng, photo, min(pitch, 24) * rng.uniform(0.05, 0.13))
    if rng.random() < 0.3:
        amount = rng.uniform(0.3, 1.3)
        photo = cv2.addWeighted(photo, 1 + amount, cv2.GaussianBlur(photo, (0, 0), 1.3), -amount, 0)
    photo += (
        _cloud(rng, size, size * 2 // 3, size * 2 // 3)[..., None] * rng.uniform(0, 6) * exposure
    )
    shot = cv2.convertScaleAbs(np.maximum(photo, 0))
    shot = cv2.LUT(
        shot, (np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.22)) * 255).astype(np.uint8)
    )
    vivid = rng.uniform(0.55, 1.25)
    shot = cv2.transform(shot, np.eye(3) * vivid + (1 - vivid) / 3)
    if rng.random() < 0.7:
        shot = _compressed(shot, int(rng.integers(45, 96)))
    return np.asarray(shot)


def spoilt(rng: Generator, image: Picture, pitch: float) -> Picture:
    """Near or past the limit of reading, so that the classifier learns when to doubt."""
    kind = rng.integers(3)
    if kind == 0:
        return _shaken(rng, image, pitch * rng.uniform(0.12, 0.28))
    if kind == 1:
        return cv2.GaussianBlur(image, (0, 0), pitch * rng.uniform(0.07, 0.15))
    return _compressed(image, int(rng.integers(12, 40)))


def _shaken(rng: Generator, image: Picture, pixels: float) -> Picture:
    reach = max(1, int(pixels))
    streak = np.zeros((2 * reach + 1,) * 2, np.float32)
    x, y = rng.integers(2 * reach + 1, size=2).tolist()
    cv2.line(streak, (x, y), (2 * reach - x, 2 * reach - y), (1,))
    return cv2.filter2D(image, -1, streak / streak.sum())


def _compressed(image: Picture, quality: int) -> Picture:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
