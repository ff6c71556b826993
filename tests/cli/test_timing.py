from itertools import count

import pytest

from controller.cli import main
from controller.cli.doctor import timing
from tests.support.commands import run_main


@pytest.mark.parametrize(
    ("step_ms", "statuses", "last_words"),
    [(1, ["ok", "ok"], "fast enough."), (5000, ["fault", "fault"], "too slow.")],
)
def test_it_judges_by_the_clock(tmp_path, monkeypatch, capsys, step_ms, statuses, last_words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(timing, "perf_counter", count(0, step_ms / 1000).__next__)
    ran = run_main(main, monkeypatch, capsys, "tableside", "timing")
    assert [line.split()[0] for line in ran.out.splitlines() if " ms " in line] == statuses
    assert (ran.status, ran.out.endswith(last_words + "\n")) == ("fault" in statuses, True)
    assert list(tmp_path.iterdir()) == []
