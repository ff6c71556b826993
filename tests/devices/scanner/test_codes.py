import pytest

from controller.devices.scanner.codes import load_codes, save_codes
from controller.errors import CannotRun


def test_a_saved_table_loads_with_cards_in_their_usual_form(tmp_path):
    save_codes(tmp_path / "codes.json", {"x17": "10h", "X17": "AS", "000": "cut"})
    assert load_codes(tmp_path / "codes.json") == {"x17": "TH", "X17": "AS", "000": "CUT"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("x = 1", "line 1 column 1"),
        ('{"v": 1, "codes": {}}', "expected"),
        ('{"v": 2, "codes": {"1": "AS"}}', "version 2"),
        ('{"v": 1, "codes": {"1": "A"}}', "'A', which is not a card"),
        ('{"v": 1, "codes": {"": "AS"}}', "printable"),
        ('{"v": 1, "codes": {"1": "AS", "1": "2S"}}', "'1' is given twice"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "codes.json").write_text(content)
    with pytest.raises(CannotRun, match=cause):
        load_codes(tmp_path / "codes.json")
