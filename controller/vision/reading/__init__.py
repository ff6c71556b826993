"""Reads the face-up cards in a picture. docs/card-reading.md describes the method."""

from controller.vision.reading.deck import Deck
from controller.vision.reading.reader import Finding, Reader

__all__ = ["Deck", "Finding", "Reader"]
