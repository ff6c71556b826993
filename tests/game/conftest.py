import sys

import pytest

from controller.cli import main


@pytest.fixture
def tableside(monkeypatch, capsys):
    """Run a command in this process, giving its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tableside", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return (ended.value.code, *capsys.readouterr())

    return run
