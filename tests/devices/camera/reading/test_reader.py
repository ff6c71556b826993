import cv2
import numpy as np
import pytest

from controller.devices.camera.reading import Deck, Reader
from controller.devices.camera.reading.networks import MODELS
from controller.game.cards import DECK, RANKS
from controller.rehearsal.simulator.camera import artwork
from tests.support.card_photos import four_cornered, photo, row


@pytest.fixture(scope="module")
def reader():
    return Reader()


def cards(reader, image):
    return [found.card for found in reader.read(image)]


def test_reads_every_card_in_a_box_crop_at_any_angle_and_size(reader):
    doubted = []
    for number, card in enumerate(DECK):
        length = 110 + number * 37 % 190
        side = round(length * 1.3)
        crop = photo((card, side / 2, side / 2, number * 47), size=(side, side), length=length)
        cv2.rectangle(crop, (2, 2), (side - 3, side - 3), (120, 205, 225), 2)
        (found,) = reader.read(crop)
        assert found.card in (card, None)
        assert (found.guesses[0], len(found.guesses)) == (card, 3)
        assert found.centre == pytest.approx((side / 2, side / 2), abs=length / 8)
        if found.card is None:
            doubted.append(card)
    # This typeface's J has a bar like a flat-topped 3, and needs enrolment to be sure.
    assert set(doubted) <= {"JC", "JS"}


def test_enrolment_settles_a_doubtful_typeface():
    reader = Reader()
    assert reader.enrol(row("JC", "JS", "3C"), ["JC", "JS", "3C"]) == ["JC", "JS", "3C"]
    turned = photo(("JC", 130, 200, 40), ("3C", 320, 200, 170), ("JS", 510, 200, 260), length=160)
    assert cards(reader, turned) == ["JC", "3C", "JS"]


@pytest.mark.parametrize("face", [artwork.face, four_cornered])
@pytest.mark.parametrize("offset", [(140, 0), (160, 10), (0, 196), (70, 12), (45, 40)])
def test_two_equal_cards_are_two_findings(reader, face, offset):
    image = photo((face("8D"), 200, 102, 0), (face("8D"), 200 + offset[0], 102 + offset[1], 0))
    assert cards(reader, image) == ["8D", "8D"]


def test_four_corners_are_one_finding(reader):
    assert cards(reader, photo((four_cornered("QS"), 300, 200, 25))) == ["QS"]


def test_reads_a_fan_on_a_pale_table(reader):
    fan = [("6C", 250, 205, 14), ("9C", 300, 200, 0), ("TH", 350, 205, -14)]
    assert cards(reader, photo(*fan, table=(225, 230, 235))) == ["6C", "9C", "TH"]


def test_reads_small_cards_in_a_large_photo_and_a_card_that_fills_one(reader):
    far = photo(("KH", 300, 900, 70), ("2S", 2000, 300, 200), size=(2400, 1600), length=130)
    assert cards(reader, far) == ["KH", "2S"]
    assert cards(reader, photo(("7D", 600, 800, 4), size=(1200, 1600), length=1450)) == ["7D"]


@pytest.mark.parametrize("rank", RANKS)
def test_a_partly_covered_index_is_never_another_card(reader, rank):
    for x in (238, 246, 252):  # a face-down card slides off the only index in view
        image = photo((rank + "S", 300, 200, 0), (artwork.back(), x + 68, 200, 0))[:230, 180:380]
        assert set(cards(reader, image)) <= {rank + "S", None}


def test_corners_that_disagree_are_unsure(reader):
    misprint = artwork.face("5H").copy()
    misprint[264:] = artwork.face("8H")[264:]
    (found,) = reader.read(photo((misprint, 300, 200, 10)))
    assert found.card is None
    assert set(found.guesses[:2]) == {"5H", "8H"}


def test_a_card_far_outside_the_light_is_unsure(reader):
    image = row("4C", "JD")
    image[:, 185:] //= 8
    assert [card for card in cards(reader, image) if card] == ["4C"]


def test_what_is_not_a_face_gives_no_card(reader):
    lettered = photo()
    for at, word in enumerate(("PLAYER 8", "BANKER 9", "A K Q J 10")):
        artwork.stamp(lettered, artwork.lettering(word, 30), 60, 60 + 34 * at, (240, 240, 240))
    noise = np.random.default_rng(1).integers(0, 256, (300, 300, 3), np.uint8)
    backs = photo((artwork.back(), 200, 200, 10), (artwork.back(artwork.BLUE, 0), 420, 200, 80))
    slivers = [np.zeros(shape, np.uint8) for shape in ((1, 1, 3), (2, 3000, 3), (3000, 40, 3))]
    for image in (photo(), lettered, noise, backs, *slivers):
        assert not any(cards(reader, image))


def test_enrols_in_any_order_and_refuses_a_wrong_label():
    deck = Deck()
    learnt = Reader(deck).enrol(row("AS", "7H", "7H", "KC"), ["7H", "KS", "AS", "7H", "0?"])
    assert learnt == ["7H", "AS", "7H"]
    assert deck.known == {"AS", "7H"}


def test_look_alikes_of_a_partly_enrolled_deck_are_still_read():
    reader = Reader()
    assert reader.enrol(row("8S", "6H"), ["8S", "6H"]) == ["8S", "6H"]
    assert cards(reader, row("3C", "5D", "9S", "8C")) == ["3C", "5D", "9S", "8C"]


def test_the_models_total_under_a_megabyte():
    sizes = [path.stat().st_size for path in MODELS.glob("*.onnx")]
    assert len(sizes) == 2
    assert sum(sizes) < 1_000_000


def test_noise_is_not_taken_for_colour(reader):
    grey = cv2.merge([cv2.cvtColor(row("6D", "7H", "2C"), cv2.COLOR_BGR2GRAY)] * 3)
    noisy = cv2.convertScaleAbs(grey + np.random.default_rng(0).normal(0, 3, grey.shape))
    assert not any(cards(reader, noisy))
