import json
from functools import partial

import cv2
import pytest

from calibration.evaluation import Score, score
from controller.devices.camera.reading import Finding
from tests.support.card_photos import calibrate, save_row


@pytest.fixture
def evaluate(monkeypatch, capsys, tmp_path):
    save_row(tmp_path / "good.jpg", "AS", "9D")
    save_row(tmp_path / "bad.jpg", "4C")
    (tmp_path / "labels.csv").write_text("file,cards\ngood.jpg,9D AS\nbad.jpg,4S\n")
    return partial(calibrate, monkeypatch, capsys, "evaluate", tmp_path)


def test_a_card_counted_twice_is_wrong():
    findings = [Finding(card, ("AS",), (0, 0)) for card in ("AS", "AS", None)]
    assert score(findings, ["AS", "2D"]) == Score(["AS"], ["AS"], ["2D"], 1)


def test_a_wrong_card_is_a_discrepancy_with_a_picture(evaluate, tmp_path):
    status, out, _ = evaluate("--misses", tmp_path / "misses")
    assert status == 1
    assert "bad.jpg: WRONG 4C; missed 4S" in out
    assert out.endswith("Read 2 of 3 cards (66.7%); 1 wrong.\n")
    (picture,) = (tmp_path / "misses").iterdir()
    assert picture.name == "002-bad.jpg"
    assert cv2.imread(str(picture)) is not None


def test_only_chooses_photos(evaluate):
    status, out, _ = evaluate("--only", "good*", "--json")
    assert (status, json.loads(out)["right"]) == (0, ["AS", "9D"])
    assert evaluate("--only", "none*")[0] == 2
