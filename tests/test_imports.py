"""Imports run one way, and the pure parts stay pure."""

import ast
import re
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

# A package may import only those below it.
ORDER = [
    "calibration",
    "controller/cli",
    "controller/demo",
    "controller/daemon",
    "controller/web",
    "controller/terminal",
    "controller/audit",
    "controller/rehearsal",
    "controller/devices",
    "controller/mqtt",
    "controller/studio",
    "controller/journal",
    "controller/config",
    "controller/table",
    "controller/game",
    "controller/words",
    "controller/samples",
    "firmware_protocol",
]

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


def test_imports_run_down_the_list_of_packages():
    order = [name.replace("/", ".") for name in ORDER]

    def rank(name):
        return next((at for at, package in enumerate(order) if within(name, [package])), None)

    packages = {path.parent for path in (ROOT / "controller").glob("*/__init__.py")}
    assert {ROOT / name for name in ORDER} >= packages
    upward = [
        (path, name)
        for at, folder in enumerate(ORDER)
        if (ROOT / folder).is_dir()
        for path, name in imports(folder)
        if within(name, ["tests"]) or (rank(name) is not None and rank(name) < at)
    ]
    assert upward == []


def test_the_modules_beside_the_packages_import_none_of_them():
    loose = [path for path in (ROOT / "controller").glob("*.py") if path.stem != "__main__"]
    packages = [name.replace("/", ".") for name in ORDER]
    found = [(path, name) for path, name in imports("controller") if path in loose]
    assert [pair for pair in found if within(pair[1], packages)] == []


def test_the_daemon_does_not_load_the_cameras_libraries():
    code = (
        "import sys, controller.cli.commands.run, controller.daemon.service;"
        "print({'cv2', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_all_sql_on_the_journal_is_in_its_package():
    calls = re.compile(r"(journal|reader)\.(db|select|first)\b")
    outside = [path for path in (ROOT / "controller").rglob("*.py") if "journal" not in path.parts]
    assert [path for path in outside if calls.search(path.read_text())] == []


def test_the_auditor_loads_nothing_of_the_procedure():
    code = "import sys, controller.audit.auditor; print('controller.table' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
