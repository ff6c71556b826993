"""The install script under a scratch root: first from a wheel, then an upgrade from a git URL.

The installed copy borrows this environment's dependencies, so no network is needed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from itertools import takewhile
from pathlib import Path

import pytest

from tests.support.coups import NATURAL, TIE
from tests.support.shared import ROOT, program
from tests.support.waiting import wait_for
from tests.support.web import fetch

PACKAGES = ("controller", "firmware_protocol", "calibration")
BORROWING = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": sysconfig.get_path("purelib"),
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
}


def run(*command, status=0, **options):
    env = os.environ | BORROWING
    ran = subprocess.run(command, env=env, capture_output=True, text=True, check=False, **options)
    assert ran.returncode == status, ran.stdout + ran.stderr
    return ran.stdout + ran.stderr


def install(root, *arguments, status=0):
    program("systemd-sysusers", "systemd")
    return run(ROOT / "systemd/install.sh", "--root", root, *arguments, status=status)


def files_of(folder):
    found = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {
        str(p.relative_to(folder)) for p in found if p.is_file() and "__pycache__" not in p.parts
    }


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    """A repository of what is here now, so that a file which git ignores is missed."""
    project = tmp_path / "project"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, project / package, ignore=shutil.ignore_patterns("*.pyc"))
    for path in [ROOT / "pyproject.toml", ROOT / "README.md", ROOT / ".gitignore"]:
        shutil.copy(path, project)
    git = [program("git"), "-C", project, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Release"]):
        run(*git, *command)
    return project


def start_installed(rig, root):
    rig.start(command=[root / "opt/tableside/current/bin/tableside"], env=BORROWING)
    for page in ("/", "/scoreboard", "/overlay", "/words/en.json"):
        assert fetch(rig.url + page)[0] == 200, page


def check_release(root, project):
    release = (root / "opt/tableside/current").resolve()
    found = run(release / "bin/python", "-c", "import controller; print(controller.__file__)")
    packages = Path(found.strip()).parents[1]
    assert packages.is_relative_to(release)
    assert files_of(packages) == files_of(project)
    check_demo(release / "bin/tableside")
    return release


def check_demo(command):
    env = os.environ | BORROWING
    with subprocess.Popen([command, "demo"], stdout=subprocess.PIPE, text=True, env=env) as demo:
        try:
            said = "".join(takewhile(lambda line: "Settings" not in line, demo.stdout))
            page, console, *others = re.findall(r"http://127.0.0.1:\S+", said)
            assert [fetch(url)[0] for url in (page, console, *others)] == [200] * 5

            def camera():  # it is never "ok" until the models have loaded
                return json.loads(fetch(console + "healthz")[1])["health"]["camera"]["status"]

            wait_for(lambda: camera() == "ok", camera, timeout=60)
        finally:
            demo.terminate()
    assert demo.returncode == 0


def test_install_from_a_wheel_then_upgrade_from_git(rig, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = tmp_path / "root"
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=project)
    (wheel,) = project.glob("dist/*.whl")

    assert "tableside init" in install(root, "--studio", "--from", wheel, "t1")
    first = check_release(root, project)
    assert (root / "etc/systemd/system/tableside@.service").is_file()
    assert (root / "etc/udev/rules.d/70-tableside.rules").is_file()
    assert re.search(r"(?m)^dialout:.*:tableside$", (root / "etc/group").read_text())
    table = root / "var/lib/tableside/t1"
    rig.config = table / "table.toml"
    start_installed(rig, root)
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    assert rig.stop() == 0

    kept = contents(table) | contents(root / "etc")
    assert "unchanged" in install(root, "--from", tmp_path / "absent.whl", "t1", status=2)
    assert list((root / "opt/tableside/releases").iterdir()) == [first]
    (root / "opt/tableside/releases/stale").mkdir()
    said = install(root, "--from", f"git+file://{project}", "t1")
    assert "systemctl restart tableside@t1" in said
    assert "tableside init" not in said
    second = check_release(root, project)
    assert set((root / "opt/tableside/releases").iterdir()) == {first, second}
    assert (second / "STUDIO").exists()
    assert (root / "opt/tableside/previous").resolve() == first != second
    assert contents(table) | contents(root / "etc") == kept

    (sample,) = second.rglob("eight_decks.shoe")
    assert "No discrepancy" in run(second / "bin/tableside", "replay", sample)
    start_installed(rig, root)
    rig.deal(TIE)
    results = rig.listener.wait_events("result", 2)
    assert [(result["shoe"], result["coup"]) for result in results] == [(1, 1), (1, 2)]


@pytest.mark.parametrize("arguments", [["../t1"], ["two words"], ["--frm"], ["--from"]])
def test_a_mistyped_command_changes_nothing(tmp_path, arguments):
    assert "error: " in install(tmp_path, *arguments, status=2)
    assert list(tmp_path.iterdir()) == []
