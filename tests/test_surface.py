from tests.support.shared import ROOT
from tests.support.surface import surface


def test_a_release_only_adds_to_the_surface_of_earlier_ones(rig):
    now = surface(rig)
    lists = list(ROOT.glob("tests/golden/*/surface.txt"))
    assert lists
    for earlier in lists:
        assert sorted(set(earlier.read_text(encoding="utf-8").splitlines()) - now) == []
