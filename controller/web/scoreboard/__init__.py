"""The players' scoreboard, and the overlay for the video. The console's server serves both."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
PAGES = {"/scoreboard": STATIC / "scoreboard.html", "/overlay": STATIC / "overlay.html"}
