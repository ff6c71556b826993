"""Against stand-ins for v4l2-ctl, OpenCV's capture and picamera2: no camera has been tried."""

import builtins
import contextlib
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from controller.devices.camera.controls import Controls, load_controls, set_usb
from controller.devices.camera.sources import open_source
from controller.errors import CannotRun
from tests.support.waiting import wait_for

LOCKED = Controls(focus=35, exposure_ms=20, white_balance_kelvin=4200, mains_hertz=60)
PICTURE = np.zeros((8, 8, 3), np.uint8)


@pytest.fixture
def v4l2(tmp_path, monkeypatch):
    """The options given to v4l2-ctl so far. This camera has a fixed lens."""
    log, program = tmp_path / "calls", tmp_path / "v4l2-ctl"
    program.write_text(
        f'#!/bin/sh\necho "$2" >> {log}\n'
        'case "$2" in *focus*|*gain_auto*) exit 1;; --get*) echo "${2#*=}: 300";; esac\n'
    )
    program.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda: log.read_text().replace("--set-ctrl=", "").split()


def usb(monkeypatch, *reads):
    """Each opening gives these, and then no more."""

    def capture(*_):
        script = iter(reads)

        def read():
            if isinstance(step := next(script, None), Exception):
                raise step
            return step is not None, step

        return SimpleNamespace(read=read, set=lambda *_: True, release=lambda: None)

    monkeypatch.setattr(cv2, "VideoCapture", capture)


def test_a_usb_camera_is_set_at_every_opening(v4l2, monkeypatch):
    usb(monkeypatch, PICTURE, PICTURE)
    with contextlib.closing(open_source("0", controls=LOCKED)) as source:
        wait_for(lambda: len(v4l2()) >= 14, "a second opening")
    assert v4l2()[:14] == 2 * [
        *("power_line_frequency=2", "focus_automatic_continuous=0", "focus_absolute=35"),
        *("auto_exposure=1", "exposure_time_absolute=200"),
        *("white_balance_automatic=0", "white_balance_temperature=4200"),
    ]
    assert source.knobs.refused == ["focus"]
    assert source.knobs.read() == {"exposure_ms": 30, "gain": 300, "white_balance_kelvin": 300}


def test_automatic_gain_is_turned_off_first_if_the_camera_has_it(v4l2):
    assert set_usb("/dev/video0", Controls(gain=77)) == []
    assert {"gain_automatic=0", "gain=77"} <= set(v4l2())
    assert v4l2().index("gain_automatic=0") < v4l2().index("gain=77")


def test_an_empty_frame_is_passed_over(monkeypatch):
    usb(monkeypatch, PICTURE, cv2.error("empty"), cv2.error("empty"), PICTURE + 7)
    with contextlib.closing(open_source("0")) as source:
        assert source.next(30).image.max() == 7


def test_the_pi_camera_is_set_before_it_starts(monkeypatch):
    told = {}

    class Picamera2:
        def __init__(self, _):
            self.configure = self.create_video_configuration = self.close = lambda *_, **__: None

        def set_controls(self, controls):
            if "ColourTemperature" in controls:
                raise RuntimeError("not advertised by libcamera")
            told.update(controls)

        def start(self):
            self.started_with = dict(told)

        def capture_array(self):
            return self.started_with

    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))
    with contextlib.closing(open_source("picamera2", controls=LOCKED)) as source:
        assert source.next(30).image == {
            "AeFlickerMode": 1,
            "AeFlickerPeriod": 8333,
            "AfMode": 0,
            "LensPosition": 35,
            "ExposureTime": 20_000,
            "AwbEnable": False,
        }
    assert source.knobs.refused == ["white balance"]


def test_picamera2_built_for_another_numpy_is_named(monkeypatch):
    real = builtins.__import__

    def clashing(name, *rest, **more):
        if name == "picamera2":
            raise ValueError("numpy.dtype size changed, may indicate binary incompatibility")
        return real(name, *rest, **more)

    monkeypatch.setattr(builtins, "__import__", clashing)
    with contextlib.closing(open_source("picamera2")) as source:
        wait_for(lambda: source.fault, "a fault")
    assert "pip install --ignore-installed --no-deps simplejpeg" in source.fault


def test_controls_are_optional_and_a_bad_one_is_named(tmp_path):
    assert load_controls(tmp_path) == Controls()
    (tmp_path / "controls.json").write_text('{"version": 1, "mains_hertz": 55}')
    with pytest.raises(CannotRun, match="mains_hertz"):
        load_controls(tmp_path)
