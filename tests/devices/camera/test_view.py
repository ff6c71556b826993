import cv2
import numpy as np
import pytest

from controller.devices.camera.layout import points
from controller.devices.camera.reading import Reader
from controller.devices.camera.view import View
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


def seen(layout, empty, frame):
    """The cards from left to right, once the view has made up its mind."""
    view, reader = View(layout, empty), Reader()
    for at in range(10):
        sight = view.look(frame, at / 10, reader)
        if not view.busy:
            break
    assert not sight.awaited
    return [card.card or card.face for card in sorted(sight.cards, key=lambda card: card.centre)]


@pytest.mark.parametrize("decor", DECORS.values(), ids=DECORS)
def test_felt_back_face_and_hand_are_told_apart(decor):
    studio = Studio(1, decor)
    profile = studio.calibrate()
    cards = (
        studio.lay("player_3", "TC"),
        studio.lay("player_1", "KS"),
        studio.lay("player_2", "2H", face_down=True),
    )
    frame = studio.shoot(Scene(cards, hand=(630, 290), light=0.8))
    assert seen(*profile, frame) == ["TC", "KS", "down"]
    for scene in (Scene(light=0.7), Scene(hand=(300, 400)), Scene(hand=(535, 385))):
        assert seen(*profile, studio.shoot(scene)) == []


def test_a_chip_a_shadow_and_a_glint_are_not_cards(studio):
    layout, empty = studio.calibrate()
    frame = studio.shoot(Scene()).astype(np.float32)
    chip, shadow, glint = (points(layout.boxes[s]).mean(axis=0).astype(int) for s in SLOTS[:3])
    cv2.circle(frame, chip.tolist(), 34, (230, 230, 230), -1)
    frame[shadow[1] - 70 : shadow[1] + 70, shadow[0] - 50 : shadow[0] + 50] *= 0.6
    y, x = np.mgrid[:720, :1280]
    frame += 60 * np.exp(-((x - glint[0]) ** 2 + (y - glint[1]) ** 2) / 70**2)[..., None]
    assert seen(layout, empty, cv2.convertScaleAbs(frame)) == []


@pytest.mark.parametrize("edge", [100, 330])
def test_a_card_in_shadow_on_a_pale_felt_is_read(edge):
    studio = Studio(1, Decor(felt=(150, 175, 185)))
    frame = studio.shoot(Scene((studio.lay("banker_1", "3C"),)))
    shadow = np.interp(np.arange(frame.shape[1]), (edge, edge + 40), (1, 0.5))
    assert seen(*studio.calibrate(), np.uint8(frame * shadow[:, None])) == ["3C"]


def test_a_card_across_two_boxes_is_one_card(studio):
    assert seen(*studio.calibrate(), studio.shoot(Scene((Laid("5S", (338, 280), 0),)))) == ["5S"]


def test_two_equal_cards_in_a_fan_are_two(studio):
    x, y = BOX_CENTRES["banker_1"]
    cards = (Laid("8S", (x, y), 0), Laid("8S", (x + 25, y + 3), 4))
    assert seen(*studio.calibrate(), studio.shoot(Scene(cards))) == ["8S", "8S"]


@pytest.mark.parametrize("step", [25, 45])
def test_three_equal_cards_in_a_fan_are_three(studio, step):
    x, y = BOX_CENTRES["banker_1"]
    cards = tuple(Laid("8S", (x + step * at, y + at), 2 * at) for at in range(3))
    assert seen(*studio.calibrate(), studio.shoot(Scene(cards))) == ["8S"] * 3


@pytest.mark.parametrize("blur", [11, 25, 41])
def test_a_card_behind_a_smear_on_the_lens_is_never_passed_over(studio, blur):
    layout, empty = studio.calibrate()
    frame = studio.shoot(Scene((studio.lay("banker_1", "7H"),)))
    x, y = points(layout.boxes["banker_1"]).mean(axis=0).astype(int)
    smear = frame[y - 120 : y + 120, x - 100 : x + 100]
    smear[:] = cv2.blur(smear, (blur, blur))
    view, reader = View(layout, empty), Reader()
    for at in range(6):
        sight = view.look(frame, at / 10, reader)
    assert sight.cards or view.obstacles() == {"banker_1": "covered"}


def test_a_card_over_white_printing_is_one_card(studio):
    layout, empty = studio.calibrate()
    x, y = points(layout.boxes["player_1"]).mean(axis=0).astype(int)
    frame = studio.shoot(Scene((Laid("AS", BOX_CENTRES["player_1"], 0),)))
    for image in (empty, frame):
        cv2.line(image, (x - 70, y + 25), (x + 70, y + 25), (228, 230, 230), 14)
    assert seen(layout, empty, frame) == ["AS"]
