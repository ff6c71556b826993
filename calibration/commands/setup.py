import re
from pathlib import Path
from typing import Annotated

import typer

from controller.errors import CannotRun


def setup(
    profile: Annotated[Path, typer.Option(help="The folder that keeps the layout and the deck.")],
    source: Annotated[
        str, typer.Option(help="A USB camera's number or device, a URL, picamera2, or a video.")
    ] = "0",
    size: Annotated[str, typer.Option(help="The picture to ask of a local camera.")] = "1280x720",
    port: Annotated[int, typer.Option(min=0, max=65535, help="On this machine only.")] = 8090,
) -> None:
    """Set up the overhead camera in a browser. Exit 1 if it is left without a pass."""
    from calibration.setup.server import serve

    sides = re.fullmatch(r"([1-9]\d{2,3})\s*[xX×]\s*([1-9]\d{2,3})", size.strip())
    if sides is None:
        raise CannotRun(f"--size {size}: give a width and a height, such as 1920x1080")
    if not serve(source, (int(sides[1]), int(sides[2])), profile, port):
        raise typer.Exit(1)
