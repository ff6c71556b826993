import json
from functools import partial

import pytest

from tests.support.card_photos import calibrate, save_row


@pytest.fixture
def read(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    save_row(tmp_path / "hand.jpg", "TD", "3S")
    return partial(calibrate, monkeypatch, capsys, "read")


def test_prints_an_object_an_image_under_the_name_given(read, tmp_path):
    save_row(tmp_path / "empty.png")
    status, out, _ = read("--json", "./hand.jpg", "empty.png")
    assert status == 0
    assert [json.loads(line) for line in out.splitlines()] == [
        {"file": "./hand.jpg", "cards": ["TD", "3S"], "unsure": 0},
        {"file": "empty.png", "cards": [], "unsure": 0},
    ]


@pytest.mark.parametrize("contents", [None, b"", b"not a picture"])
def test_a_bad_file_is_named_and_the_rest_are_read(read, tmp_path, contents):
    if contents is not None:
        (tmp_path / "bad.jpg").write_bytes(contents)
    status, out, err = read("bad.jpg", "hand.jpg")
    assert (status, out) == (2, "hand.jpg: TD 3S\n")
    assert "bad.jpg" in err


def test_a_mistyped_profile_is_not_taken_for_an_empty_one(read):
    status, out, err = read("--profile", "nowhere", "hand.jpg")
    assert (status, out) == (2, "")
    assert "no profile folder nowhere" in err
