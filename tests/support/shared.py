"""Things that a test needs from outside the project. Without them it skips, and says why."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def shared(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"optional outside data is absent: ../shared/{name}")
    return path


def program(name, package=None):
    path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if path is None:
        pytest.skip(f"{name} is not installed: sudo apt-get install {package or name}")
    return path
