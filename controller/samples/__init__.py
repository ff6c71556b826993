"""Shoes that the simulator generated, to try `replay` and `simulate` on."""

from pathlib import Path

SAMPLES = Path(__file__).parent
