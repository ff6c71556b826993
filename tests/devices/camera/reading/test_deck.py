import numpy as np
import pytest

from controller.devices.camera.reading import Deck
from controller.devices.camera.reading.deck import PATCHES_A_CARD
from controller.errors import CannotRun
from controller.game.cards import RANKS


def patch(seed):
    return np.random.default_rng(seed).integers(0, 256, (48, 48, 3), np.uint8)


@pytest.fixture
def saved(tmp_path):
    deck = Deck()
    deck.add("9H", patch(1))
    deck.save(tmp_path)
    return tmp_path / "deck.npz"


def test_a_missing_or_empty_deck_knows_nothing(tmp_path):
    assert not Deck.load(tmp_path / "new").known
    Deck().save(tmp_path / "new")
    assert not Deck.load(tmp_path / "new").known


def test_a_saved_deck_comes_back(saved):
    deck = Deck.load(saved.parent)
    ranks, _ = deck.likeness(patch(1))
    assert deck.known == {"9H"}
    assert ranks[RANKS.index("9")] == pytest.approx(1, abs=1e-4)
    assert np.isnan(ranks).sum() == 12
    assert list(saved.parent.iterdir()) == [saved]


def test_growth_is_bounded_and_keeps_the_first_and_the_latest(tmp_path):
    deck = Deck()
    for seed in range(50):
        deck.add("2C", patch(seed))
    deck.save(tmp_path)
    with np.load(tmp_path / "deck.npz") as stored:
        patches = stored["patches"]
    assert len(patches) == PATCHES_A_CARD
    assert np.array_equal(patches[[0, -1]], [patch(0), patch(49)])


def test_a_damaged_deck_is_refused_or_unchanged(saved):
    sound = saved.read_bytes()
    likeness = Deck.load(saved.parent).likeness(patch(2))
    places = [*range(0, 700, 3), 3000, *range(len(sound) - 200, len(sound))]
    flipped = [sound[:at] + bytes([sound[at] ^ 0x55]) + sound[at + 1 :] for at in places]
    refusals = []
    for damaged in (b"", sound[:4000], *flipped):
        saved.write_bytes(damaged)
        try:
            deck = Deck.load(saved.parent)
        except CannotRun as error:
            refusals.append(str(error))
        else:
            np.testing.assert_equal(deck.likeness(patch(2)), likeness)
    assert len(refusals) > 100
    assert all("deck.npz" in refusal for refusal in refusals)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"version": 2}, "version 2 deck"),
        ({"version": 1, "cards": ["ZZ"], "patches": [patch(0)]}, "not a card"),
        ({"version": 1, "cards": ["AS"], "patches": [patch(0)[:9]]}, "wrong shape"),
    ],
)
def test_a_newer_or_unsound_deck_is_refused(saved, contents, message):
    np.savez(saved, **contents)
    with pytest.raises(CannotRun, match=message):
        Deck.load(saved.parent)


def test_a_folder_that_cannot_be_made_is_named(saved):
    with pytest.raises(CannotRun, match="cannot make the folder"):
        Deck().save(saved / "inside")
