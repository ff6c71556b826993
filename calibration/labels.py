"""Photos, and the `labels.csv` that says which cards each one shows."""

import csv
import os
import reprlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from controller.devices.camera.reading.index import Picture
from controller.errors import CannotRun
from controller.game.cards import DECK, Card
from controller.rehearsal.recordings.words import card_in, squeezed, tidy, words_in

MOST_LABEL_BYTES = 20_000_000
MOST_PHOTO_BYTES = 200_000_000
_MOST_TITLE_LINES = 100
_COLUMNS = ("file", "cards")


@dataclass(frozen=True)
class Labelled:
    path: Path
    cards: tuple[Card, ...]


def load_photo(path: Path) -> Picture:
    data = np.frombuffer(_contents(path, MOST_PHOTO_BYTES), np.uint8)
    try:
        image = cv2.imdecode(data, cv2.IMREAD_COLOR)
    except cv2.error:  # an empty file, or too many pixels
        image = None
    if image is None:
        raise CannotRun(
            f"{path} is not a picture that can be read; use JPEG or PNG, up to 120 megapixels"
        )
    return image


def load_labels(path: Path) -> list[Labelled]:
    """`path` is the CSV file, or a folder that holds `labels.csv`."""
    if path.is_dir():
        path /= "labels.csv"
    try:
        lines = _contents(path, MOST_LABEL_BYTES).decode("utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError:
        raise CannotRun(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    start, separator, header = _header(path, lines)
    file_at, cards_at = (header.index(name) for name in _COLUMNS)
    # A list of cards that was typed with commas and no quotes runs on past the last column.
    cards_end = None if cards_at == len(header) - 1 else cards_at + 1
    rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    photos = []
    try:
        for row in rows:
            place = f"{path}, line {start + rows.line_num}"
            name, written = "".join(row[file_at:][:1]).strip(), " ".join(row[cards_at:cards_end])
            if squeezed(name) == "file" or name.startswith("#") or not (name or tidy(written)):
                continue
            photo = path.parent / name.replace("\\", "/")
            if not os.path.isfile(photo):  # noqa: PTH113 (Path.is_file raises on a long name)
                raise CannotRun(f"{place}: there is no photo {reprlib.repr(name)} in {path.parent}")
            photos.append(Labelled(photo, _cards(place, tidy(written))))
    except csv.Error as error:
        raise CannotRun(f"{path}, line {start + rows.line_num}: {error}") from None
    if not photos:
        raise CannotRun(f"{path} lists no photos")
    return photos


def _contents(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None
    if len(data) > most:
        raise CannotRun(f"{path} is over the limit of {most // 1_000_000} MB")
    return data


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for separator in ",;\t|":
            names = [squeezed(cell) for cell in line.rstrip(f"{separator} \r\n").split(separator)]
            if all(name in names for name in _COLUMNS):
                return number, separator, names
    raise CannotRun(f"{path} has no header with the columns file and cards")


def _cards(place: str, written: str) -> tuple[Card, ...]:
    cards = []
    for word in words_in(written):
        card = card_in(word)
        if card is None or card not in DECK:
            raise CannotRun(f"{place}: {reprlib.repr(word)} is not a card; write AS, TH or 10h")
        cards.append(card)
    return tuple(cards)
