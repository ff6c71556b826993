"""Imports run one way, and the pure parts stay pure."""

import ast
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

PURE_LIBRARY = {
    "collections", "dataclasses", "datetime", "enum", "fractions", "functools", "itertools",
    "math", "operator", "re", "types", "typing", "contextlib", "abc",
}  # fmt: skip


def imports(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    for path in files:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("firmware_protocol", {"firmware_protocol"}),
        ("controller/game", {"controller.game"}),
        ("controller/table", {"controller.table", "controller.game", "firmware_protocol.messages"}),
    ],
)
def test_the_pure_packages_import_nothing_that_does_io(folder, allowed):
    assert [
        found for found in imports(folder) if not within(found[1], allowed | PURE_LIBRARY)
    ] == []


@pytest.mark.parametrize(
    ("folder", "barred"), [("controller", {"calibration", "tests"}), ("calibration", {"tests"})]
)
def test_imports_run_one_way(folder, barred):
    assert [found for found in imports(folder) if within(found[1], barred)] == []


def test_the_daemon_does_not_load_the_cameras_libraries():
    code = "import sys, controller.cli.commands.run; print({'cv2', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
