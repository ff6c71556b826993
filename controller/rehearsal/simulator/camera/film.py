"""A dealer who deals a shoe in front of the camera, frame by frame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from controller.devices.camera.layout import Point
from controller.errors import CannotRun
from controller.game.cards import Card
from controller.game.tableau import SLOTS, Slot, hands_of, lay_out, next_slot
from controller.rehearsal.simulator.camera.studio import SIZE, Laid, Scene, Studio

RATE = 15  # frames a second
SHOE: Point = (640.0, -10.0)
DISCARDS: Point = (260.0, -10.0)
REACH_SECONDS = 0.27
PAUSE_SECONDS = 0.6

Coup = Mapping[Slot, Card]


def coups_of(cards: Sequence[Card]) -> list[Coup]:
    """Every whole coup in `cards`, dealt by the tableau."""
    coups: list[Coup] = []
    dealt = 0
    while next_slot(*hands_of(coup := lay_out(cards[dealt : dealt + 6]))) is None:
        coups.append(coup)
        dealt += len(coup)
    return coups


def reach(table: Sequence[Laid], laid: Laid) -> Iterator[Scene]:
    """A hand brings one card from the shoe, and withdraws."""
    for centre in _path(SHOE, laid.centre):
        yield Scene((*table, replace(laid, centre=centre)), centre)
    for tips in _path(laid.centre, SHOE):
        yield Scene((*table, laid), tips)


def turn(table: Sequence[Laid], laid: Laid) -> Iterator[Scene]:
    """A hand turns `laid` face up; `table` is the other cards."""
    for tips in _path(SHOE, laid.centre):
        yield Scene((*table, laid), tips)
    for tips in _path(laid.centre, SHOE):
        yield Scene((*table, replace(laid, face_down=False)), tips)


def sweep(table: Sequence[Laid]) -> Iterator[Scene]:
    """A hand gathers the cards from right to left, and takes them to the discards."""
    for x, y in [*_path((760, 280), (180, 280)), *_path((180, 280), DISCARDS)]:
        gathered = (
            replace(laid, centre=(x, y)) if laid.centre[0] > x or y < 280 else laid
            for laid in table
        )
        yield Scene(tuple(gathered), (x, y))


def deal(studio: Studio, coups: Iterable[Coup], face_down: bool = False) -> Iterator[Scene]:
    """With `face_down`, the first four cards are laid hidden and then turned, Player's first."""
    yield from pause([], 2)
    for coup in coups:
        table: dict[Slot, Laid] = {}
        for slot, card in coup.items():
            laid = studio.lay(slot, card, face_down and slot in SLOTS[:4])
            yield from reach(list(table.values()), laid)
            table[slot] = laid
            yield from pause(table.values())
            if face_down and slot == "banker_2":
                for hidden in (*SLOTS[0:4:2], *SLOTS[1:4:2]):
                    laid = table.pop(hidden)
                    yield from turn(list(table.values()), laid)
                    table[hidden] = replace(laid, face_down=False)
                    yield from pause(table.values())
        yield from pause(table.values())
        yield from sweep(list(table.values()))
        yield from pause([], 2)


def write_video(path: Path, studio: Studio, scenes: Iterable[Scene], speed: float = 1) -> None:
    """MPEG-4, in the container that the name's ending asks for (.mp4, .avi, .mkv)."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE * speed, SIZE)
    if not writer.isOpened():
        raise CannotRun(f"cannot write a video to {path}")
    try:
        for scene in scenes:
            writer.write(studio.shoot(scene))
    finally:
        writer.release()


def pause(table: Iterable[Laid], times: int = 1) -> list[Scene]:
    return [Scene(tuple(table))] * round(times * PAUSE_SECONDS * RATE)


def _path(start: Point, end: Point) -> list[Point]:
    steps = np.linspace(start, end, round(REACH_SECONDS * RATE) + 1)[1:]
    return [(x, y) for x, y in steps.tolist()]
