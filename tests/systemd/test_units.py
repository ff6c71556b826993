import configparser
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.rig import tableside
from tests.support.shared import ROOT, program

FOLDER = ROOT / "systemd"
UNITS = sorted([*FOLDER.glob("*.service"), *FOLDER.glob("*.timer")])


def analyse(*arguments):
    command = [program("systemd-analyze", "systemd"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def unit(name):
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read(FOLDER / name)
    return parser


def test_systemd_finds_nothing_to_say_of_the_units(tmp_path):
    program("systemd-analyze", "systemd")
    shutil.copytree("/usr/lib/systemd/system", tmp_path / "usr/lib/systemd/system", symlinks=True)
    for path in UNITS:
        shutil.copy(path, tmp_path / "usr/lib/systemd/system")
    for name in ("opt/tableside/current/bin/tableside", "usr/bin/timeout", "usr/bin/curl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
    names = [path.name.replace("@", "@t1") for path in UNITS]
    ran = analyse("verify", "--man=no", f"--root={tmp_path}", *names)
    assert len(names) == 5
    assert (ran.returncode, ran.stdout + ran.stderr) == (0, "")


@pytest.mark.parametrize(
    "name", ["tableside@.service", "tableside-backup@.service", "tableside-terminal@.service"]
)
def test_the_sandbox_scores_2_or_lower(name):
    ran = analyse("security", "--offline=true", FOLDER / name)
    assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", ran.stdout)[1]) <= 2.0


def test_the_table_is_watched_and_restarted_without_end():
    table = unit("tableside@.service")
    assert (table["Service"]["Type"], table["Service"]["Restart"]) == ("notify", "always")
    assert table["Unit"]["StartLimitIntervalSec"] == "0"
    assert 5 <= int(table["Service"]["WatchdogSec"]) <= 30


def test_the_backup_unit_gives_a_command_that_works(rig):
    rig.start()
    service = unit("tableside-backup@.service")["Service"]
    line = service["ExecStart"].replace("${KEEP}", service["Environment"].removeprefix("KEEP="))
    arguments = line.replace("/var/lib/tableside/%i", str(rig.folder)).split()[1:]
    ran = tableside(*arguments)
    assert ran.returncode == 0, ran.stderr
    assert any(Path(rig.folder, "backups").iterdir())


def test_the_scripts_are_clean():
    ran = subprocess.run(
        [program("shellcheck"), *FOLDER.glob("*.sh")], capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stdout
