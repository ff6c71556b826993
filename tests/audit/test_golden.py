"""Every release must open, verify, export and deal on from the journals of every earlier one."""

import json
import lzma
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from controller.audit.rerun import within
from controller.journal.schema import VERSION
from tests.support.coups import NATURAL
from tests.support.journals import Croupier


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_golden_journal_is_read_whole(tmp_path, cli, version):
    golden = Path(__file__).parent / "golden" / f"format-{version}"
    shutil.copytree(golden, tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect("table.db")) as db:
        db.executescript(lzma.decompress((golden / "table.sql.xz").read_bytes()).decode())
    coups = [json.loads(line) for line in (golden / "coups.jsonl").read_text().splitlines()]

    (finding,) = cli("verify", "--json").objects
    assert (finding["problem"], finding["coups"]) == (None, len(coups))
    assert within(coups, cli("export", "--json").objects)
    for coup in coups:
        assert cli("history", "--shoe", coup["shoe"], "--coup", coup["coup"]).status == 0

    with Croupier(tmp_path) as table:
        table.burn(["AS", "2S"])
        table.deal(NATURAL)
    (finding,) = cli("verify", "--json").objects
    assert (finding["problem"], finding["coups"]) == (None, len(coups) + 1)
