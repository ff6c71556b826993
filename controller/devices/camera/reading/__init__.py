"""Reads the face-up cards in a picture. docs/card-reading.md describes the method."""

from controller.devices.camera.reading.colour import has_colour
from controller.devices.camera.reading.deck import Deck
from controller.devices.camera.reading.reader import Finding, Reader

__all__ = ["Deck", "Finding", "Reader", "has_colour"]
