import json

import cv2
import numpy as np
import pytest

from controller.devices.camera.layout import load_layout, save_layout
from controller.errors import CannotRun
from controller.rehearsal.simulator.camera.studio import Studio


@pytest.fixture(scope="module")
def calibrated():
    return Studio().calibrate()


@pytest.fixture
def profile(tmp_path, calibrated):
    save_layout(tmp_path, *calibrated)
    return tmp_path


def test_a_layout_comes_back_as_saved_even_from_a_windows_editor(profile, calibrated):
    path = profile / "layout.json"
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    layout, empty = load_layout(profile)
    assert layout == calibrated[0]
    assert (empty == calibrated[1]).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda fields: fields.update(version=2), "version"),
        (lambda fields: fields.update(size=[1920, 1080]), "not of the layout's size"),
        (lambda fields: fields.update(size=[800, 720]), "outside the picture"),
        (lambda fields: fields.update(card_length=400), "smaller than a card"),
        (lambda fields: fields["boxes"].pop("banker_3"), "Banker 3 box is missing"),
        (lambda fields: fields["boxes"].update(player_1=fields["boxes"]["player_2"]), "overlap"),
        (lambda fields: fields["boxes"]["player_1"].sort(), "Player 1 box is twisted"),
    ],
)
def test_a_bad_layout_is_refused_by_name(profile, spoil, message):
    fields = json.loads((profile / "layout.json").read_text())
    spoil(fields)
    (profile / "layout.json").write_text(json.dumps(fields))
    with pytest.raises(CannotRun, match=message):
        load_layout(profile)


@pytest.mark.parametrize("name", ["layout.json", "empty.png"])
def test_a_damaged_or_missing_file_is_named(profile, name):
    (profile / name).write_bytes(b"\xff\x00 damaged")
    with pytest.raises(CannotRun, match=name):
        load_layout(profile)
    (profile / name).unlink()
    with pytest.raises(CannotRun, match=name):
        load_layout(profile)


def test_a_picture_of_another_size_is_refused_without_decoding_it(tmp_path, monkeypatch):
    Studio().write_profile(tmp_path)
    cv2.imwrite(str(tmp_path / "empty.png"), np.zeros((2000, 2000), np.uint8))
    monkeypatch.setattr(cv2, "imread", lambda _: pytest.fail("it was decoded"))
    with pytest.raises(CannotRun, match="not of the layout's size"):
        load_layout(tmp_path)
