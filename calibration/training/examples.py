"""Batches of renders with their answers, for each network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from calibration.training.artwork import Artwork
from calibration.training.faces import Face, invent_back, invent_face, pick
from calibration.training.scenes import Mark, render, spoilt
from controller.devices.camera.reading import networks
from controller.devices.camera.reading.index import (
    Floats,
    Picture,
    Pose,
    Pyramid,
    moved,
    upright_pose,
)
from controller.devices.camera.reading.index import pitch as pitch_of
from controller.game.cards import RANKS, SUITS

T = TypeVar("T")
TILE = 128
# With more of its ink covered than this, an index is not to be read; with more than the second
# share, not to be found.
_LEGIBLE, _FINDABLE = 0.1, 0.6


def _replay(rng: Generator, make: Callable[[], T], uses: int, kept: int) -> Iterator[T]:
    """An endless supply in which each thing made comes up about `uses` times."""
    pool = [make() for _ in range(kept // 30)]
    while True:
        if len(pool) < kept:
            pool.append(make())
        else:
            pool[rng.integers(kept)] = make()
        for _ in range(uses):
            yield pick(rng, pool)


class Studio:
    def __init__(self, rng: Generator, art: Artwork) -> None:
        self.rng, self._art = rng, art
        self._faces = _replay(rng, lambda: invent_face(rng, art), uses=5, kept=2000)
        self._backs = [invent_back(rng, art) for _ in range(150)]

    def _any_card(self) -> Face:
        return pick(self.rng, self._backs) if self.rng.random() < 0.1 else next(self._faces)

    def tile(self) -> tuple[Picture, list[Mark]]:
        cards = [self._any_card() for _ in range(pick(self.rng, [1, 2, 3, 3, 4, 5]))]
        pitch = 4.5 * (24 / 4.5) ** (self.rng.random() ** 1.3)
        if self.rng.random() < 0.08:  # too near to read, so that large pips are seen too
            pitch = self.rng.uniform(24, 70)
        return render(self.rng, self._art, cards, TILE, pitch, TILE * 0.4)

    def close_up(self) -> tuple[Picture, Mark]:
        cards = [next(self._faces), *(self._any_card() for _ in range(self.rng.random() < 0.4))]
        pitch = 6.5 * (22 / 6.5) ** self.rng.random()
        size = int(max(40, pitch * 4.4))
        image, marks = render(self.rng, self._art, cards, size, pitch, 1)
        if self.rng.random() < 0.12:
            image = spoilt(self.rng, image, pitch)
        return image, min(marks, key=lambda mark: np.abs(mark.pose[:, 2] - size / 2).sum())


def finder_batches(studio: Studio, size: int) -> Iterator[tuple[Floats, Floats]]:
    """Images, and grids of the finder's six outputs followed by how much each cell counts."""

    def make() -> tuple[Picture, list[tuple[Pose, float]]]:
        image, marks = studio.tile()
        return image, [(mark.pose, mark.hidden) for mark in marks if mark.hidden < _FINDABLE]

    tiles = _replay(studio.rng, make, uses=8, kept=20000)
    quarter_turn = np.array([[0, 1, 0], [-1, 0, TILE - 1]])
    while True:
        images, grids = [], []
        for _ in range(size):
            image, indices = next(tiles)
            turns = int(studio.rng.integers(4))
            for _ in range(turns):
                indices = [(quarter_turn @ _square(pose), hidden) for pose, hidden in indices]
            images.append(np.ascontiguousarray(np.rot90(image, turns)))
            grids.append(_grid(indices))
        yield networks.finder_input(images), np.stack(grids)


def _square(pose: Pose) -> Floats:
    return np.vstack([pose, (0, 0, 1)])


def _grid(indices: list[tuple[Pose, float]]) -> Floats:
    cells = np.arange(TILE // networks.CELL)
    grid = np.zeros((7, len(cells), len(cells)), np.float32)
    grid[6] = 1
    for pose, hidden in indices:
        pitch = pitch_of(pose)
        x, y = (pose[:, 2] - networks.CELL_ORIGIN) / networks.CELL
        right, down = np.broadcast_arrays(x - cells, y - cells[:, None])
        distance = right**2 + down**2
        heat = np.exp((distance.min() - distance) / (2 * max(0.45, pitch / 28) ** 2))
        if hidden > _LEGIBLE or not 4 < pitch < 30:
            grid[6][(heat > 0.1) & (grid[0] < 0.1)] = 0
            continue
        mine = heat > np.maximum(grid[0], 0.02)
        grid[:3, mine] = heat[mine], right[mine], down[mine]
        grid[3:, mine] = np.array([*pose[:, 1] / pitch, np.log(pitch / networks.USUAL_PITCH), 1])[
            :, None
        ]
    return grid


@dataclass(frozen=True)
class _CloseUp:
    image: Picture
    pose: Pose
    rank: int
    suit: int
    reach_and_side: tuple[float, ...]


def _false_finds(studio: Studio, finder: networks.Finder) -> Iterator[tuple[Picture, Pose]]:
    """What the finder takes for an index and is none: pips, pictures, lettering."""
    while True:
        image, marks = studio.tile()
        for _, pose in finder.find(image, 0.07)[:6]:
            if not any(_roughly_on(pose, mark.pose) for mark in marks):
                yield image, pose


def _roughly_on(pose: Pose, true: Pose) -> bool:
    size, true_size = pitch_of(pose), pitch_of(true)
    return bool(
        np.hypot(*(pose - true)[:, 2]) < true_size * 0.8
        and 0.5 < size / true_size < 1.9
        and pose[:, 1] @ true[:, 1] > 0.3 * size * true_size
    )


def classifier_batches(
    studio: Studio, finder: networks.Finder, size: int
) -> Iterator[tuple[Floats, Floats]]:
    """Patches, and rows of: rank, suit, change of pose (6), log reach (2), left-hand corner."""
    rng = studio.rng

    def make() -> _CloseUp:
        image, mark = studio.close_up()
        rank = RANKS.find(mark.face.rank)
        if rank < 0 or mark.hidden > _LEGIBLE:
            rank = networks.UNREADABLE if mark.hidden < _FINDABLE else networks.NO_INDEX
        reach = np.log(np.abs(mark.to_centre) / networks.USUAL_REACH)
        return _CloseUp(image, mark.pose, rank, SUITS.index(mark.face.suit), (*reach, mark.on_left))

    close_ups = _replay(rng, make, uses=8, kept=60000)
    false_finds = _replay(rng, _false_finds(studio, finder).__next__, uses=30, kept=9000)
    nothing: list[float] = [networks.NO_INDEX, *[0] * 10]
    while True:
        patches, answers = [], []
        for kind in rng.random(size):
            if kind < 0.07:
                image, pose = next(false_finds)
                pose, answer = _misplaced(rng, pose, 1), nothing
            else:
                true = next(close_ups)
                image = true.image
                if kind < 0.11:
                    pose, answer = _astray(rng, true.pose), nothing
                else:
                    rough = upright_pose(*true.pose[:, 2], *true.pose[:, 1])
                    pose = _misplaced(rng, *((rough, 1) if kind < 0.48 else (true.pose, 0.45)))
                    change = np.linalg.solve(_square(pose), _square(true.pose)) - np.eye(3)
                    answer = [true.rank, true.suit, *change[:2].flat, *true.reach_and_side]
            patches.append(Pyramid(image).patch(pose))
            answers.append(answer)
        yield networks.classifier_input(patches), np.array(answers, np.float32)


def _misplaced(rng: Generator, pose: Pose, much: float) -> Pose:
    turn, grow, x, y, widen, lean = (rng.normal(0, much, 6).clip(-2.3, 2.3)).tolist()
    turn, grow = turn * 0.19, grow * 0.14
    change = [grow + widen * 0.08, -turn, x * 0.15, turn + lean * 0.07, grow, y * 0.15]
    return moved(pose, np.array(change))


def _astray(rng: Generator, pose: Pose) -> Pose:
    """A pose that is upside down, sideways or off the index: a 6 must never be read as a 9."""
    if rng.random() < 0.2:  # far too near
        turn, shrink, down = rng.normal(0, 0.1), rng.uniform(-0.7, -0.55), rng.uniform(-0.6, 0.6)
        return moved(pose, np.array([shrink, -turn, 0, turn, shrink, down]))
    angle = pick(rng, [np.pi, np.pi, rng.uniform(1.2, 5.1), 0])
    cos, sin = np.cos(angle), np.sin(angle)
    down = pick(rng, [-1, 0, 0] if angle else [-1, 1]) * rng.uniform(0.85, 1.1)
    return _misplaced(rng, moved(pose, np.array([cos - 1, -sin, 0, sin, cos - 1, down])), 0.7)
