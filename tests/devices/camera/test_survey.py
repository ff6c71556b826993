from dataclasses import replace

import cv2
import numpy as np
import pytest

from controller.devices.camera.health import FEWEST_LANDMARKS, Inspector
from controller.devices.camera.layout import points
from controller.devices.camera.survey import LEAST_PAPER_ON_FACE, MOST_PAPER_ON_BACK, Surveyor
from controller.game.cards import DECK
from controller.game.tableau import SLOTS
from controller.rehearsal.simulator.camera.studio import BOX_CENTRES, Decor, Laid, Scene, Studio

DECORS = {
    "green": Decor(),
    "red, with a borderless back": Decor(felt=(40, 30, 130), back=(150, 70, 30), back_border=0),
    "pale, with white gloves": Decor(felt=(150, 175, 185), skin=(240,) * 3, sleeve=(235,) * 3),
    "pale, with a grey back": Decor(felt=(150, 175, 185), back=(30, 30, 30), back_border=0),
    "black, with dark skin": Decor(felt=(35, 33, 32), skin=(45, 65, 100), sleeve=(60, 40, 140)),
}


@pytest.fixture(scope="module")
def studio():
    return Studio()


def kinds(surveyor, frame):
    return [sight.kind for sight in surveyor.survey(frame).values()]


@pytest.mark.parametrize("decor", DECORS.values(), ids=DECORS)
def test_empty_back_face_and_hand_are_told_apart(decor):
    studio = Studio(1, decor)
    surveyor = Surveyor(*studio.calibrate())
    cards = (
        studio.lay("player_1", "KS"),
        studio.lay("player_2", "2H", face_down=True),
        studio.lay("player_3", "TC"),
        studio.lay("banker_2", "9D"),
    )
    frame = studio.shoot(Scene(cards, hand=(630, 290), light=0.8))
    sights = surveyor.survey(frame)
    assert [sights[slot].kind for slot in SLOTS[0::2]] == ["card"] * 3
    assert sights["banker_2"].kind == "covered"
    paper = {slot: surveyor.crop(frame, sights[slot].outline).paper() for slot in SLOTS[0::2]}
    assert paper["player_2"] < MOST_PAPER_ON_BACK
    assert min(paper["player_1"], paper["player_3"]) > LEAST_PAPER_ON_FACE
    assert kinds(surveyor, studio.shoot(Scene(light=0.7))) == ["empty"] * 6
    resting = surveyor.survey(studio.shoot(Scene(hand=(300, 400))))
    assert {sight.kind for sight in resting.values()} == {"empty", "covered"}


def test_a_chip_a_shadow_and_a_glint_are_not_cards(studio):
    layout, empty = studio.calibrate()
    frame = studio.shoot(Scene()).astype(np.float32)
    chip, shadow, glint = (points(layout.boxes[s]).mean(axis=0).astype(int) for s in SLOTS[:3])
    cv2.circle(frame, chip.tolist(), 34, (230, 230, 230), -1)
    frame[shadow[1] - 70 : shadow[1] + 70, shadow[0] - 50 : shadow[0] + 50] *= 0.6
    y, x = np.mgrid[:720, :1280]
    frame += 60 * np.exp(-((x - glint[0]) ** 2 + (y - glint[1]) ** 2) / 70**2)[..., None]
    assert kinds(Surveyor(layout, empty), cv2.convertScaleAbs(frame)) == ["empty"] * 6


def test_a_card_across_two_boxes_is_in_neither_and_neither_is_empty(studio):
    sights = Surveyor(*studio.calibrate()).survey(studio.shoot(Scene((Laid("5S", (338, 280), 0),))))
    assert [sights[slot].kind for slot in ("player_1", "player_2")] == ["covered"] * 2


def test_two_cards_in_one_box_are_a_muddle(studio):
    x, y = BOX_CENTRES["banker_1"]
    cards = (Laid("5S", (x - 8, y - 8), 0), Laid("6S", (x - 6, y + 18), 70))
    sights = Surveyor(*studio.calibrate()).survey(studio.shoot(Scene(cards)))
    assert sights["banker_1"].kind == "muddle"


@pytest.mark.parametrize(
    ("fault", "condition"),
    [
        ({"hand": (200, 420)}, "ok"),
        ({"light": 0.65}, "ok"),
        ({"nudge": (1, 1, 0)}, "ok"),
        ({"light": 0.25}, "dark"),
        ({"blur": 2.5}, "blurred"),
        ({"blur": 12}, "blurred"),
        ({"nudge": (6, 0, 0)}, "moved"),
        ({"nudge": (0, 0, 2)}, "moved"),
        ({"nudge": (160, 0, 0)}, "moved"),  # by the width of one box
    ],
    ids=str,
)
def test_a_bad_picture_is_named(studio, fault, condition):
    scene = Scene(tuple(map(studio.lay, SLOTS, DECK)))
    inspector = Inspector(*studio.calibrate())
    assert inspector.inspect(studio.shoot(replace(scene, **fault))) == condition


def test_a_plain_felt_has_no_landmarks(studio):
    layout, empty = studio.calibrate()
    plain = np.random.default_rng(0).normal(90, 5, empty.shape).astype(np.uint8)
    assert Inspector(layout, plain).landmarks < FEWEST_LANDMARKS


def test_a_card_over_white_printing_is_one_card(studio):
    layout, empty = studio.calibrate()
    x, y = points(layout.boxes["player_1"]).mean(axis=0).astype(int)
    frame = studio.shoot(Scene((Laid("AS", BOX_CENTRES["player_1"], 0),)))
    for image in (empty, frame):
        cv2.line(image, (x - 70, y + 25), (x + 70, y + 25), (228, 230, 230), 14)
    assert kinds(Surveyor(layout, empty), frame) == ["card"] + ["empty"] * 5


def test_a_hand_whose_sleeve_matches_the_felt_is_no_card():
    studio = Studio(decor=Decor(felt=(35, 33, 32)))
    sights = Surveyor(*studio.calibrate()).survey(studio.shoot(Scene(hand=(535, 385))))
    assert sights["banker_1"].kind in ("covered", "muddle")
