from functools import partial

import pytest

from controller.cli import main
from tests.support.commands import run_main


@pytest.fixture
def tableside(monkeypatch, capsys):
    """Run a command in this process, giving its exit status, output and errors."""
    return partial(run_main, main, monkeypatch, capsys, "tableside")
