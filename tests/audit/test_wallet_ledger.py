import pytest

from controller.audit.wallet_ledger import ledger_lines
from controller.errors import CannotRun


def test_a_line_that_is_refused_has_its_field_named(tmp_path):
    path = tmp_path / "ledger.jsonl"
    path.write_text('{"line": 1, "shoe": "4", "coup": 1, "type": "slip"}\n')
    with pytest.raises(CannotRun, match=r"line 1: this is not a slip or a settlement \(`shoe`"):
        list(ledger_lines(path, "t1"))
