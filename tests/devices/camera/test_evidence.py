import cv2
import numpy as np

from controller.devices.camera.evidence import Evidence

FRAME = np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8)


def test_the_oldest_pictures_go_first_across_restarts_and_other_files_stay(tmp_path):
    (tmp_path / "holiday.jpg").write_bytes(b"mine")
    first = Evidence(tmp_path, 10**6).keep(FRAME)
    budget = 3 * (tmp_path / first).stat().st_size
    names = [Evidence(tmp_path, budget).keep(FRAME) for _ in range(5)]
    assert sorted(path.name for path in tmp_path.iterdir()) == [*names[2:], "holiday.jpg"]
    assert cv2.imread(str(tmp_path / names[-1])).shape == FRAME.shape


def test_a_picture_that_cannot_be_kept_has_no_name(tmp_path, caplog):
    assert Evidence(tmp_path, 100).keep(FRAME) is None
    (tmp_path / "file").touch()
    evidence = Evidence(tmp_path / "file", 10**6)
    assert [evidence.keep(FRAME), evidence.keep(FRAME)] == [None, None]
    assert caplog.text.count("cannot keep pictures") == 1
