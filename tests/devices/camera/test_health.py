from dataclasses import replace

import cv2
import numpy as np
import pytest

from controller.devices.camera.health import FEWEST_LANDMARKS, Inspector
from controller.game.cards import DECK
from controller.game.tableau import SLOTS
from controller.rehearsal.simulator.camera.studio import Scene, Studio


@pytest.fixture(scope="module")
def studio():
    return Studio()


@pytest.mark.parametrize(
    ("fault", "condition"),
    [
        ({"hand": (200, 420)}, "ok"),
        ({"light": 0.65}, "ok"),
        ({"nudge": (3, -3, 0)}, "ok"),
        ({"light": 0.25}, "dark"),
        ({"blur": 2.5}, "blurred"),
        ({"blur": 12}, "blurred"),
        ({"nudge": (12, 0, 0)}, "moved"),
        ({"nudge": (0, 0, 2)}, "moved"),
        ({"nudge": (160, 0, 0)}, "moved"),  # by the width of one box
    ],
    ids=str,
)
def test_a_bad_picture_is_named(studio, fault, condition):
    scene = Scene(tuple(map(studio.lay, SLOTS, DECK)))
    inspector = Inspector(*studio.calibrate())
    assert inspector.inspect(studio.shoot(replace(scene, **fault))).condition == condition


def test_a_plain_felt_has_no_landmarks(studio):
    layout, empty = studio.calibrate()
    plain = np.random.default_rng(0).normal(90, 5, empty.shape).astype(np.uint8)
    assert Inspector(layout, plain).landmarks < FEWEST_LANDMARKS


@pytest.mark.parametrize(("noise", "left"), [(0, 0), (4, 0), (2, 0.1)])
def test_a_picture_that_has_lost_its_colour_is_named(studio, noise, left):
    frame = studio.shoot(Scene())
    grey = cv2.merge([cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)] * 3)
    faded = cv2.addWeighted(frame, left, grey, 1 - left, 0)
    noisy = cv2.convertScaleAbs(faded + np.random.default_rng(0).normal(0, noise, frame.shape))
    assert Inspector(*studio.calibrate()).inspect(noisy).condition == "colourless"
