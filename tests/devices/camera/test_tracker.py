from dataclasses import replace

import cv2
import pytest

from controller.devices.camera.layout import points
from controller.devices.camera.reading import Reader
from controller.devices.camera.sources import SAME_SECONDS_RAW, Frame
from controller.devices.camera.tracker import BLIND_SECONDS, HANDLED_SECONDS, Tracker
from controller.devices.camera.view import View
from controller.game.felt import Box, Felt
from controller.rehearsal.simulator.camera import film
from controller.rehearsal.simulator.camera.studio import Decor, Scene, Studio

CLEARED = Felt(())


class Rig:
    """A tracker over a rendered table. `heard` is each change of health and each felt."""

    def __init__(self, decor=None):
        self.studio = Studio(3, decor)
        self.tracker = Tracker(View(*self.studio.calibrate()), Reader(None), CLEARED)
        self.seconds = 0
        assert self.hold(Scene()) == ["ok", CLEARED]

    def see(self, images, step=1 / film.RATE):
        heard = []
        for image in images:
            self.seconds += step
            health = self.tracker.health
            felts = self.tracker.see(Frame(image, self.seconds, SAME_SECONDS_RAW))
            assert self.tracker.health == "ok" or not felts
            heard += [self.tracker.health] * (self.tracker.health != health) + felts
        return heard

    def hold(self, scene, seconds=1.2):
        frames = max(12, round(3 * seconds))
        return self.see((self.studio.shoot(scene) for _ in range(frames)), seconds / frames)


@pytest.fixture
def rig():
    return Rig()


def showing(slot, card):
    return Felt((Box(slot, "up", card),))


@pytest.mark.long
def test_a_coup_laid_face_down_then_turned_and_swept(rig):
    [coup] = film.coups_of(["2S", "KH", "2S", "3D", "7C", "9H"])  # a pair of equal cards
    heard = rig.see(map(rig.studio.shoot, film.deal(rig.studio, [coup], face_down=True)))
    told = [" ".join(box.card or box.face for box in felt.boxes) for felt in heard]
    assert told[:10] == [
        "down",
        "down down",
        "down down down",
        "down down down down",
        "2S down down down",
        "2S down 2S down",
        "2S KH 2S down",
        "2S KH 2S 3D",
        "2S KH 2S 3D 7C",
        "2S KH 2S 3D 7C 9H",
    ]
    assert heard.index(CLEARED) == len(heard) - 1


@pytest.mark.parametrize(
    ("fault", "health"), [({"light": 0.2}, "dark"), ({"blur": 3}, "blurred")], ids=str
)
def test_a_bad_picture_is_reported_and_not_believed(rig, fault, health):
    scene = Scene((rig.studio.lay("player_1", "7H"),))
    assert rig.hold(replace(scene, **fault)) == [health]
    assert rig.hold(scene) == ["ok", showing("player_1", "7H")]


def test_a_frozen_or_resized_picture_is_reported(rig):
    image = rig.studio.shoot(Scene())
    assert rig.see([image] * 30) == ["frozen"]
    assert rig.see([image[:480, :640]]) == ["uncalibrated"]
    assert rig.hold(Scene()) == ["ok", CLEARED]


def test_markers_bring_a_nudged_camera_back_with_each_card_in_its_own_box(rig):
    cards = (rig.studio.lay("banker_1", "7H"),)
    rig.hold(Scene(cards))
    for nudge in ((-60, 20, 3), (0, 0, 0)):
        heard = rig.hold(Scene(cards, nudge=nudge), 2.4)
        assert heard == ["moved", "ok", showing("banker_1", "7H")]
    assert rig.hold(Scene(cards, nudge=(-105, 0, 0)), 2.4) == ["moved"]  # a box is out of view


def test_without_markers_a_nudged_camera_is_out_of_use_until_put_back():
    rig = Rig(Decor(markers=False))
    assert rig.hold(Scene(nudge=(20, 10, 1)), 2.4) == ["moved"]
    assert rig.hold(Scene()) == ["ok", CLEARED]


def test_a_hand_on_a_card_or_fingers_on_a_box_are_no_fault_and_no_clearing(rig):
    laid = rig.studio.lay("banker_1", "7H")
    assert rig.hold(Scene(hand=laid.centre), HANDLED_SECONDS + 2) == []
    rig.hold(Scene((laid,)))
    assert rig.hold(Scene((laid,), hand=(laid.centre[0], 400)), 3) == []


def test_a_box_under_a_cloth_is_a_fault_within_two_seconds(rig):
    box = points(rig.tracker.view.layout.boxes["banker_1"])
    centre, frames = box.mean(axis=0).astype(int).tolist(), []
    for _ in range(12):
        frames.append(cv2.circle(rig.studio.shoot(Scene()), centre, 125, (140, 40, 160), -1))
    assert rig.see(frames, BLIND_SECONDS / 11) == ["covered"]
    assert rig.hold(Scene()) == ["ok", CLEARED]


def test_too_few_frames_are_a_fault(rig):
    assert rig.see((rig.studio.shoot(Scene()) for _ in range(3)), 1) == ["slow"]
    assert rig.hold(Scene()) == ["ok", CLEARED]
