"""The accuracy targets, on real photos."""

import cv2
import pytest

from calibration.evaluation import score
from calibration.labels import load_labels, load_photo
from controller.devices.camera.reading import Reader
from tests.support.shared import shared


@pytest.mark.parametrize(
    ("name", "enrolled", "target"),
    [
        ("abeleda-felt", True, 0.99),
        ("njegovanovic-mat", True, 0.97),
        ("foltys-singles", False, 0.9),
        ("edje-clutter", False, 0.9),
    ],
)
@pytest.mark.long
def test_reads_enough_and_nothing_wrong(name, enrolled, target):
    photos, reader = load_labels(shared(f"photos/{name}")), Reader()
    for photo in photos:
        if enrolled and photo.path.match("enrol_*"):
            reader.enrol(load_photo(photo.path), photo.cards)
    right = total = 0
    for photo in photos:
        if not photo.path.match("enrol_*"):
            result = score(reader.read(load_photo(photo.path)), photo.cards)
            assert not result.wrong, photo.path.name
            if photo.path.match("test_*"):
                right, total = right + len(result.right), total + len(photo.cards)
    assert right / total >= target


def test_a_picture_with_no_colour_gives_no_sure_card():
    reader = Reader()
    for path in sorted(shared("photos/njegovanovic-mat").glob("enrol_*[HD].jpg"))[::3]:
        grey = cv2.cvtColor(load_photo(path), cv2.COLOR_BGR2GRAY)
        assert not any(found.card for found in reader.read(cv2.merge([grey] * 3))), path.name


def test_two_equal_cards_that_show_one_corner_each_are_both_found():
    findings = Reader().read(load_photo(shared("photos/two-equal-cards-covered.png")))
    assert sorted(found.card for found in findings) == ["8S", "8S", "KS", "QD"]
