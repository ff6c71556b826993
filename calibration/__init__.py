"""An installer's tools: camera, deck and reader codes."""

from controller.cli import launch


def main() -> None:
    launch("calibration.commands", "Set up a table's camera, deck and card reader.")
