"""An enrolled deck: pictures of each card's index, as this table's camera sees them."""

import io
import zipfile
from pathlib import Path

import cv2
import numpy as np

from controller.devices.camera.reading.index import PATCH, Floats, Picture
from controller.errors import CannotRun
from controller.game.cards import DECK, RANKS, SUITS, Card
from controller.journal.files import make_folder, replacing

FILE = "deck.npz"
VERSION = 1
PATCHES_A_CARD = 8
_LARGEST_ARRAY = 2 * len(DECK) * PATCHES_A_CARD * PATCH * PATCH * 3

# Where the rank and the suit lie in a patch: top, left, height, width.
_WINDOWS = ((5, 16, 20, 16), (25, 17, 15, 14))
_SHIFTS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]


class Deck:
    """Pictures are kept, and nothing that a network made of them, so retraining spoils nothing."""

    def __init__(self) -> None:
        self._patches: dict[Card, list[Picture]] = {}
        self._templates: list[tuple[Floats, Floats]] | None = None

    @property
    def known(self) -> frozenset[Card]:
        return frozenset(self._patches)

    def add(self, card: Card, patch: Picture) -> None:
        """Past the limit, the oldest half stays and the newer half is renewed in turn."""
        patches = self._patches.setdefault(card, [])
        patches.append(patch)
        if len(patches) > PATCHES_A_CARD:
            del patches[PATCHES_A_CARD // 2]
        self._templates = None

    def likeness(self, patch: Picture) -> tuple[Floats, Floats]:
        """The best correlation with each rank and each suit; NaN for one not enrolled."""
        best = np.full(len(RANKS), np.nan), np.full(len(SUITS), np.nan)
        if self._patches:
            ink = _ink(patch)
            for scores, window, (owners, shapes) in zip(best, _WINDOWS, self._made(), strict=True):
                np.fmax.at(scores, owners, (shapes @ _shapes(ink, window, _SHIFTS).T).max(axis=1))
        return best

    def _made(self) -> list[tuple[Floats, Floats]]:
        if self._templates is None:
            inks = [(card, _ink(patch)) for card, patch in self._all()]
            self._templates = [
                (
                    np.array([signs.index(card[part]) for card, _ in inks]),
                    np.vstack([_shapes(ink, _WINDOWS[part], [(0, 0)]) for _, ink in inks]),
                )
                for part, signs in enumerate((RANKS, SUITS))
            ]
        return self._templates

    def _all(self) -> list[tuple[Card, Picture]]:
        return [(card, patch) for card, patches in self._patches.items() for patch in patches]

    def save(self, profile_dir: Path) -> None:
        path = profile_dir / FILE
        cards = np.array([card for card, _ in self._all()], "U2")
        patches = np.array([patch for _, patch in self._all()], np.uint8)
        make_folder(profile_dir)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(
                file, version=VERSION, cards=cards, patches=patches.reshape(-1, PATCH, PATCH, 3)
            )

    @classmethod
    def load(cls, profile_dir: Path) -> "Deck":
        path, deck = profile_dir / FILE, cls()
        try:
            with zipfile.ZipFile(path) as archive:
                version = int(_array(archive, "version"))
                if version > VERSION:
                    raise CannotRun(
                        f"{path} is a version {version} deck, and this tableside reads up to "
                        f"version {VERSION}: upgrade tableside, or enrol into another folder"
                    )
                cards, patches = _array(archive, "cards").tolist(), _array(archive, "patches")
            if patches.dtype != np.uint8 or patches.shape != (len(cards), PATCH, PATCH, 3):
                raise ValueError("its pictures have the wrong shape")
            if not set(cards) <= set(DECK):
                raise ValueError("it names something that is not a card")
        except FileNotFoundError:
            return deck
        except OSError as error:
            raise CannotRun(f"cannot read {path}: {error.strerror}") from error
        except (
            zipfile.BadZipFile,
            EOFError,
            KeyError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise CannotRun(f"{path} is damaged ({error}): delete it and enrol again") from error
        for card, patch in zip(cards, patches, strict=True):
            deck.add(card, patch)
        return deck


def _array(archive: zipfile.ZipFile, name: str) -> Picture:
    member = archive.getinfo(f"{name}.npy")
    if member.file_size > _LARGEST_ARRAY:
        raise ValueError("it is larger than any deck")
    # Reading the whole member first checks its CRC.
    return np.asarray(np.load(io.BytesIO(archive.read(member))))


def _ink(patch: Picture) -> Floats:
    # Green, since red ink and black are both dark in it.
    return cv2.GaussianBlur(patch[..., 1].astype(np.float32), (0, 0), 0.7)


def _shapes(ink: Floats, window: tuple[int, ...], shifts: list[tuple[int, int]]) -> Floats:
    top, left, height, width = window
    rows = np.stack([ink[top + y :, left + x :][:height, :width].ravel() for y, x in shifts])
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6))
