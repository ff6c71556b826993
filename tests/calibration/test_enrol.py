from functools import partial

import pytest

from calibration.labels import Labelled, load_labels
from controller.devices.camera.reading import Deck
from controller.errors import CannotRun
from tests.support.card_photos import calibrate, save_row


@pytest.fixture
def labels(tmp_path):
    save_row(tmp_path / "a.jpg", "TH", "2C")
    return tmp_path / "labels.csv"


@pytest.fixture
def enrol(monkeypatch, capsys, tmp_path, labels):
    return partial(calibrate, monkeypatch, capsys, "enrol", "--profile", tmp_path / "deck", labels)


def test_each_run_adds_to_the_profile(enrol, labels, tmp_path):
    labels.write_text("file,cards\na.jpg,2C TH\n")
    assert enrol()[0] == 0
    labels.write_text(f"file,cards\n{save_row(tmp_path / 'b.jpg', 'KS')},KS\n")
    status, out, _ = enrol()
    assert status == 0
    assert "knows 3 of 52" in out
    assert Deck.load(tmp_path / "deck").known == {"2C", "TH", "KS"}


def test_a_wrong_label_is_reported_and_not_learnt(enrol, labels, tmp_path):
    labels.write_text("file,cards\na.jpg,TH 2S\n")
    status, out, _ = enrol()
    assert status == 1
    assert "did not learn 2S: it shows 2C" in out
    assert Deck.load(tmp_path / "deck").known == {"TH"}


def test_a_damaged_profile_is_not_overwritten(enrol, labels, tmp_path):
    labels.write_text("file,cards\na.jpg,TH 2C\n")
    (tmp_path / "deck").mkdir()
    (tmp_path / "deck/deck.npz").write_text("torn")
    assert enrol()[0] == 2
    assert (tmp_path / "deck/deck.npz").read_text() == "torn"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFile;Cards\r\n\r\n;\r\na.jpg;10h 2c\r\n",
        'Our deck\n\ncards\tnote\tfile\n"TH, 2C"\tnew\t a.jpg \n',
        "file,cards\n# first try\n.\\a.jpg,10♥,2♣\nfile,cards\n",
    ],
)
def test_labels_as_people_save_them(labels, text):
    labels.write_text(text, encoding="utf-8")
    assert load_labels(labels) == [Labelled(labels.with_name("a.jpg"), ("TH", "2C"))]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a.jpg,TH\n", "no header"),
        (b"file,cards\n", "no photos"),
        (b"file,cards\na.jpg,TH 2X\n", "line 2: '2X' is not a card"),
        (b"file,cards\na.jpg,K\n", "line 2: 'K' is not a card"),
        (b"file,cards\n\nb.jpg,TH\n", "line 3: there is no photo 'b.jpg'"),
        ("file,cards\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_labels_name_the_cause(labels, data, message):
    labels.write_bytes(data)
    with pytest.raises(CannotRun, match=message):
        load_labels(labels)
