"""What the overhead camera can say about a card box."""

from dataclasses import dataclass
from typing import Literal

from controller.game.cards import Card
from controller.game.tableau import Slot


@dataclass(frozen=True)
class Box:
    """A settled box that is not empty. `card` is set only when the camera is sure of it."""

    slot: Slot
    face: Literal["down", "up"]
    card: Card | None = None
    guesses: tuple[Card, ...] = ()


@dataclass(frozen=True)
class Felt:
    """Every occupied box, as each last settled. No boxes means that the table is clear."""

    boxes: tuple[Box, ...]
    picture: str | None = None  # a file in the pictures folder
    picture_hash: str | None = None  # its SHA-256, in hex
