"""Pictures of the simulator's cards, which the reader was not trained on."""

import cv2
import numpy as np

import calibration
from controller.rehearsal.simulator.camera import artwork
from tests.support.commands import run_main

FELT = (62, 104, 24)


def four_cornered(card):
    """The card with its index in all four corners."""
    face = artwork.face(card).copy()
    for view in (face, face[::-1, ::-1]):
        view[15:160, -78:-8, :3] = view[15:160, 8:78, :3]
    return face


def photo(*laid, size=(640, 400), length=190, table=FELT):
    """Each of `laid` is (a card or its picture, x, y, degrees); later ones lie on top."""
    image = np.full((size[1], size[0], 3), table, np.uint8)
    for card, x, y, degrees in laid:
        face = artwork.face(card) if isinstance(card, str) else card
        scale = length / len(face)
        face = cv2.resize(face, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        middle = np.array(face.shape[1::-1]) / 2
        warp = cv2.getRotationMatrix2D(middle, degrees, 1)
        warp[:, 2] += (x, y) - middle
        placed = cv2.warpAffine(face, warp, size)
        cover = placed[..., 3] / np.float32(255)
        shadow = cv2.blur(cover, (5, 5)) * 0.5
        image = cv2.blendLinear(image, np.zeros_like(image), 1 - shadow, shadow)
        image = cv2.blendLinear(placed[..., :3].copy(), image, cover, 1 - cover)
    return cv2.GaussianBlur(image, (0, 0), 0.6)


def row(*cards):
    laid = [(card, 100 + 170 * at, 130, 3) for at, card in enumerate(cards)]
    return photo(*laid, size=(170 * len(cards) + 40, 260))


def save_row(path, *cards):
    cv2.imwrite(str(path), row(*cards))
    return path


def calibrate(monkeypatch, capsys, *arguments):
    """Run tableside-calibrate in this process: its exit status, output and errors."""
    return run_main(calibration.main, monkeypatch, capsys, "tableside-calibrate", *arguments)
