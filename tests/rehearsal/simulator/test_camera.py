import contextlib

import pytest

from controller.devices.camera.health import Inspector
from controller.devices.camera.layout import load_layout
from controller.devices.camera.sources import open_source
from controller.errors import CannotRun
from controller.rehearsal.simulator.camera import SimulatedCamera, film
from controller.rehearsal.simulator.camera.studio import Studio


def test_a_shoe_is_split_by_the_tableau_and_a_short_end_is_left():
    natural, drawn = ["9S", "2H", "KD", "3C"], ["2S", "KH", "2S", "3D", "7C", "9H"]
    coups = film.coups_of(natural + drawn + ["AS"] * 4)
    assert [list(coup.values()) for coup in coups] == [natural, drawn]


def test_a_video_that_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(CannotRun, match="cannot write a video"):
        film.write_video(tmp_path / "nowhere" / "shoe.mp4", Studio(), [])


def test_each_fault_reaches_a_viewer(tmp_path):
    with (
        SimulatedCamera(tmp_path) as camera,
        contextlib.closing(open_source(camera.source)) as lens,
    ):
        inspector = Inspector(*load_layout(camera.profile))

        def frames():
            return (lens.next(60).image for _ in range(200))

        faults = {"dark": camera.darken, "blurred": camera.blur, "moved": camera.nudge}
        for condition, fault in faults.items():
            camera.mend()
            fault()
            assert any(inspector.inspect(image).condition == condition for image in frames())
        camera.freeze()
        assert any(
            all((lens.next(60).image == image).all() for _ in range(3)) for image in frames()
        )
