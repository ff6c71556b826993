"""Focus, exposure, white balance and mains frequency: `controls.json` in a profile.

A camera forgets them when it loses power, so they are set again each time that it is opened.
"""

import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from controller.devices.camera.layout import load_model

CONTROLS_FILE = "controls.json"
V4L2_SECONDS = 3

# A control's name in Controls, the driver's name for it, and the value to give it.
Setting = tuple[str, str, float]


class Controls(BaseModel):
    """`None` leaves a control to the camera. Focus and gain are in the camera's own units."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1] = 1
    focus: Annotated[float, Field(ge=0, le=65535)] | None = None
    exposure_ms: Annotated[float, Field(gt=0, le=200)] | None = None
    gain: Annotated[float, Field(ge=0, le=65535)] | None = None
    white_balance_kelvin: Annotated[int, Field(ge=1000, le=15000)] | None = None
    mains_hertz: Literal[50, 60] | None = None


AUTOMATIC = Controls()


def load_controls(profile: Path) -> Controls:
    path = profile / CONTROLS_FILE
    return load_model(Controls, path) if path.exists() else AUTOMATIC


def set_usb(device: str, controls: Controls) -> list[str]:
    """Returns what could not be set. Each goes in turn: a value is refused in automatic mode."""
    refused = {}
    for name, control, value in _usb_settings(controls) if controls != AUTOMATIC else ():
        try:
            _v4l2(device, f"--set-ctrl={control}={round(value)}")
        except FileNotFoundError:
            return ["any control, since v4l2-ctl is missing (sudo apt install v4l-utils)"]
        except (OSError, subprocess.SubprocessError):
            if name and getattr(controls, name) is not None:
                refused[name] = _spoken(name)
    return list(refused.values())


def read_usb(device: str) -> dict[str, float]:
    """The values now in use, of the controls that this camera has."""
    values = {}
    for name, control, unit in (
        ("focus", "focus_absolute", 1),
        ("exposure_ms", "exposure_time_absolute", 10),
        ("gain", "gain", 1),
        ("white_balance_kelvin", "white_balance_temperature", 1),
    ):
        try:
            values[name] = int(_v4l2(device, f"--get-ctrl={control}").split()[1]) / unit
        except (OSError, subprocess.SubprocessError, IndexError, ValueError):
            continue
    return values


def set_pi(camera: Any, controls: Controls) -> list[str]:
    """`camera` is a Picamera2. Returns what could not be set."""
    refused = {}
    for name, control, value in _pi_settings(controls):
        try:
            camera.set_controls({control: value})
        except RuntimeError:  # this camera, or this libcamera, has no such control
            refused[name] = _spoken(name)
    return list(refused.values())


def read_pi(metadata: Mapping[str, float]) -> dict[str, float]:
    units = {
        "focus": ("LensPosition", 1),
        "exposure_ms": ("ExposureTime", 1000),
        "gain": ("AnalogueGain", 1),
        "white_balance_kelvin": ("ColourTemperature", 1),
    }
    return {
        name: round(metadata[key] / unit, 3)
        for name, (key, unit) in units.items()
        if key in metadata
    }


def _usb_settings(controls: Controls) -> Iterator[Setting]:
    if controls.mains_hertz:
        yield "mains_hertz", "power_line_frequency", {50: 1, 60: 2}[controls.mains_hertz]
    yield "focus", "focus_automatic_continuous", controls.focus is None
    if controls.focus is not None:
        yield "focus", "focus_absolute", controls.focus
    yield "exposure_ms", "auto_exposure", 1 if controls.exposure_ms else 3
    if controls.exposure_ms:
        yield "exposure_ms", "exposure_time_absolute", 10 * controls.exposure_ms
    if controls.gain is not None:
        yield "", "gain_automatic", False  # few have it, and they ignore a gain while it is on
        yield "gain", "gain", controls.gain
    kelvin = controls.white_balance_kelvin
    yield "white_balance_kelvin", "white_balance_automatic", kelvin is None
    if kelvin:
        yield "white_balance_kelvin", "white_balance_temperature", kelvin


def _pi_settings(controls: Controls) -> Iterator[Setting]:
    if controls.mains_hertz:
        yield "mains_hertz", "AeFlickerMode", 1
        # In microseconds. A lamp flickers twice in each cycle of the mains.
        yield "mains_hertz", "AeFlickerPeriod", round(500_000 / controls.mains_hertz)
    if controls.focus is not None:
        yield "focus", "AfMode", 0
        yield "focus", "LensPosition", controls.focus
    if controls.exposure_ms:
        yield "exposure_ms", "ExposureTime", round(1000 * controls.exposure_ms)
    if controls.gain is not None:
        yield "gain", "AnalogueGain", controls.gain
    if controls.white_balance_kelvin:
        yield "white_balance_kelvin", "AwbEnable", False
        yield "white_balance_kelvin", "ColourTemperature", controls.white_balance_kelvin


def _spoken(name: str) -> str:
    return {"exposure_ms": "exposure", "mains_hertz": "mains frequency"}.get(
        name, name.removesuffix("_kelvin").replace("_", " ")
    )


def _v4l2(device: str, option: str) -> str:
    command = ["v4l2-ctl", f"--device={device}", option]
    return subprocess.check_output(
        command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        text=True,
        timeout=V4L2_SECONDS,
    )
