import pytest

from controller.devices.camera.learning import safe_to_learn
from controller.game.felt import Box
from controller.game.tableau import SLOTS


@pytest.mark.parametrize(
    ("named", "seen", "safe"),
    [
        pytest.param("5S 9H", ["5S", ("9H", "9D")], [0, 1], id="agreed"),
        pytest.param("5S 9H", [("5C", "5S"), "9H"], [0, 1], id="a doubtful suit is settled"),
        pytest.param("5S 9H", [("5C", "5H"), "9H"], [1], id="not among the guesses"),
        pytest.param("5S 9H", [(), "9H"], [1], id="no guess at all"),
        pytest.param("5S 9H", [("9H", "5S"), ("5S", "9H")], [], id="laid in each other's boxes"),
        pytest.param("5S 5C", [("5C", "5S"), ("5S", "5C")], [], id="two fives, perhaps swapped"),
        pytest.param("5S", [("5C", "5S"), ("5S", "5C")], [], id="a five that was not scanned"),
        pytest.param("5S 9H", ["5S", "9D"], [], id="another coup's cards"),
    ],
)
def test_only_a_name_that_the_camera_bears_out_is_learnt(named, seen, safe):
    boxes = {
        slot: Box(slot, "up", one) if isinstance(one, str) else Box(slot, "up", None, one)
        for slot, one in zip(SLOTS, seen, strict=False)
    }
    names = dict(zip(SLOTS, named.split(), strict=False))
    assert safe_to_learn(names, boxes) == [SLOTS[at] for at in safe]
