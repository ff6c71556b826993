"""An installer's tools: camera, deck and reader codes."""

import os

from controller.cli import launch

# OpenCV reads this as it loads. A small file can hold a picture that fills a Pi's memory.
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(120_000_000))


def main() -> None:
    launch("calibration.commands", "Set up a table's camera, deck and card reader.")
