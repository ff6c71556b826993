"""Fixtures for the commands that read a journal."""

import shutil

import pytest

from controller.cli import main
from tests.support.commands import run_main
from tests.support.journals import Croupier


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, on the table in `tmp_path` unless told another."""
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments):
        elsewhere = command in ("replay", "roads", "studio") or {"--studio", "--config"} & {
            *arguments
        }
        config = [] if elsewhere else ["--config", "table.toml"]
        return run_main(main, monkeypatch, capsys, "tableside", command, *config, *arguments)

    return run


@pytest.fixture(scope="session")
def _dealt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dealt")
    with Croupier(folder) as table:
        table.deal_shoes(1, coups=10, mishaps=2)
        table.deal_shoes(2, coups=3)
        table.correct(1, 1, "9S 2D KH 3C", "the video shows other cards")
        table.deal_shoes(1, coups=3)
        table.correct(2, 2, why="a card was marked")
        table.acknowledge()
    return folder


@pytest.fixture
def dealt(_dealt, tmp_path):
    """Four short shoes, of 19 coups. Shoe 1 has every mishap; coup 1 of shoe 1 is corrected
    during shoe 3, and coup 2 of shoe 2 is voided during shoe 4."""
    shutil.copytree(_dealt, tmp_path, dirs_exist_ok=True)
    return tmp_path / "table.db"
