"""Scores the reader against labelled photos, and draws what it missed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from controller.devices.camera.reading import Deck, Finding, Reader
from controller.devices.camera.reading.index import Picture
from controller.errors import CannotRun
from controller.game.cards import Card

_SHOWN_SIDE = 1600
_GREEN, _AMBER, _RED, _WHITE = (60, 200, 60), (0, 190, 255), (60, 60, 255), (255, 255, 255)


@dataclass(frozen=True)
class Score:
    """A card reported more often than it is labelled is wrong, like one not labelled at all."""

    right: list[Card]
    wrong: list[Card]
    missed: list[Card]
    unsure: int


def reader_for(profile: Path | None) -> Reader:
    if profile is not None and not profile.is_dir():
        raise CannotRun(f"there is no profile folder {profile}; `enrol` makes one")
    return Reader(Deck.load(profile) if profile else None)


def score(findings: Sequence[Finding], labels: Sequence[Card]) -> Score:
    sure, wanted = Counter(found.card for found in findings if found.card), Counter(labels)
    return Score(
        right=list((sure & wanted).elements()),
        wrong=list((sure - wanted).elements()),
        missed=list((wanted - sure).elements()),
        unsure=len(findings) - sure.total(),
    )


def draw_miss(image: Picture, findings: Sequence[Finding], result: Score, path: Path) -> None:
    """Save the photo with each reading on its card: green right, red wrong, amber unsure."""
    scale = _SHOWN_SIDE / max(image.shape[:2])
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    shown = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    for found in findings:
        colour = _AMBER if not found.card else _RED if found.card in result.wrong else _GREEN
        x, y = (round(along * scale) for along in found.centre)
        _caption(shown, found.card or f"{found.guesses[0]}?", (x - 25, y + 12), colour)
    _caption(shown, f"missed: {' '.join(result.missed) or 'none'}", (10, 40), _WHITE)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".jpg", shown)[1].tobytes())
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from None


def _caption(image: Picture, text: str, at: tuple[int, int], colour: tuple[int, ...]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 1.2, 2)
    x, y = at
    cv2.rectangle(image, (x - 5, y - height - 5), (x + width + 5, y + 8), (0, 0, 0), cv2.FILLED)
    cv2.putText(image, text, at, cv2.FONT_HERSHEY_SIMPLEX, 1.2, colour, 2)
