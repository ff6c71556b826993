"""Real cards, through the tracker and the table. `bench_camera films` tries every combination."""

import pytest

from tests.support.films.scoring import score
from tests.support.shared import shared


@pytest.mark.parametrize(
    ("deck", "way", "flaw", "cloth"),
    [
        ("four-corner", "fanned", "sway", "red"),
        ("jumbo", "resting", "flicker", "green"),
        ("jumbo", "tucked", "tilt", "blue"),  # backs that are hard to see raise no alarm
    ],
)
@pytest.mark.long
def test_a_coup_is_finished_by_the_camera_alone(deck, way, flaw, cloth):
    shared("photos")
    counts = score(deck, way, flaw, 1, cloth=cloth, tell=print)
    assert +counts == {"coups": 1, "finished": 1}
