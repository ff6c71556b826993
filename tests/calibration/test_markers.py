import subprocess
import sys

import cv2
import numpy as np

from controller.devices.camera.markers import find_markers
from tests.support.browser import launch


def markers(folder, *arguments):
    command = [sys.executable, "-c", "import calibration; calibration.main()", "markers"]
    return subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)


def test_the_camera_finds_all_four_markers_as_a_browser_draws_them(tmp_path):
    assert markers(tmp_path).returncode == 0
    with launch() as browser:
        page = browser.new_page()
        page.set_content((tmp_path / "markers.svg").read_text())
        shot = page.locator("svg").screenshot()
    image = cv2.imdecode(np.frombuffer(shot, np.uint8), cv2.IMREAD_COLOR)
    assert sorted(find_markers(image)) == [0, 1, 2, 3]


def test_no_other_file_is_overwritten(tmp_path):
    (tmp_path / "logo.svg").write_text("<svg/>")
    for name, words in {"logo.svg": "exists already", "sheet.pdf": "must end in .svg"}.items():
        refused = markers(tmp_path, name)
        assert (refused.returncode, words in refused.stderr) == (2, True)
    assert (tmp_path / "logo.svg").read_text() == "<svg/>"
