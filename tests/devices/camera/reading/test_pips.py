import cv2
import pytest

from controller.devices.camera.reading import Reader
from controller.devices.camera.reading.index import Pyramid
from controller.devices.camera.reading.pips import black_suit
from tests.support.card_photos import photo
from tests.support.films import cutouts
from tests.support.shared import shared


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.mark.parametrize("card", ["AS", "AC", "2S", "5C"])
def test_a_pip_gives_its_suit_until_blur_hides_it_and_never_the_other(reader, card):
    image = photo((card, 130, 130, 25), size=(260, 260), length=170)
    [found] = reader.read(image)
    assert black_suit(Pyramid(image), found.corners) == card[1]
    assert black_suit(Pyramid(image), found.corners[:1]) is None
    for blur in (1, 2, 3, 5):
        blurred = Pyramid(cv2.GaussianBlur(image, (0, 0), blur))
        assert black_suit(blurred, found.corners) in (card[1], None)


def test_an_ornate_ace_whose_index_looks_like_a_club_is_read(reader):
    shared("photos")
    ace = cv2.resize(cutouts.deck("standard")["AS"], (100, 140), interpolation=cv2.INTER_AREA)
    image = cv2.copyMakeBorder(ace, *(30,) * 4, cv2.BORDER_CONSTANT, value=(60, 100, 40))
    [found] = reader.read(cv2.GaussianBlur(image, (0, 0), 0.5), 140, in_colour=True)
    assert found.card == "AS"
