from hashlib import sha256

import cv2
import numpy as np

from controller.devices.camera.evidence import Evidence
from controller.game.felt import Felt

FRAME = np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8)
FELT = Felt(())


def test_the_oldest_pictures_go_first_across_restarts_and_other_files_stay(tmp_path):
    (tmp_path / "holiday.jpg").write_bytes(b"mine")
    first = Evidence(tmp_path, 10**6).keep(FELT, FRAME)
    assert first.picture_hash == sha256((tmp_path / first.picture).read_bytes()).hexdigest()
    budget = 3 * (tmp_path / first.picture).stat().st_size
    names = [Evidence(tmp_path, budget).keep(FELT, FRAME).picture for _ in range(5)]
    assert sorted(path.name for path in tmp_path.iterdir()) == [*names[2:], "holiday.jpg"]
    assert cv2.imread(str(tmp_path / names[-1])).shape == FRAME.shape


def test_a_picture_that_cannot_be_kept_has_no_name(tmp_path, caplog):
    assert Evidence(tmp_path, 100).keep(FELT, FRAME) == FELT
    (tmp_path / "file").touch()
    evidence = Evidence(tmp_path / "file", 10**6)
    assert [evidence.keep(FELT, FRAME), evidence.keep(FELT, FRAME)] == [FELT, FELT]
    assert caplog.text.count("cannot keep pictures") == 1
