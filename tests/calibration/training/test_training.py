"""The renderer and the export. These need the train extra."""

import importlib

import numpy as np
import pytest

from controller.devices.camera.reading import networks
from controller.errors import CannotRun

pytest.importorskip("torch", reason="the train extra is not installed")
artwork, examples, models = (
    importlib.import_module(f"calibration.training.{name}")
    for name in ("artwork", "examples", "models")
)


@pytest.fixture(scope="module")
def art():
    try:
        return artwork.gather(np.random.default_rng(0))
    except CannotRun as error:
        pytest.skip(str(error))


def studio(art, seed):
    return examples.Studio(np.random.default_rng(seed), art)


def test_a_seed_fixes_the_renders(art):
    first, again, other = (studio(art, seed).tile()[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_exported_model_gives_the_same_answers_in_opencv(tmp_path):
    import torch

    torch.manual_seed(0)
    model = models.classifier_model()
    patches = list(np.random.default_rng(0).integers(0, 256, (8, 48, 48, 3), np.uint8))
    inputs = torch.from_numpy(networks.classifier_input(patches))
    for _ in range(30):  # settles the batch norms, so that the outputs differ
        model(inputs)
    models.export(model, 48, [0], tmp_path / "classifier.onnx")
    expected = model(inputs)[:, networks.SUIT].softmax(1).detach().numpy()
    suits = [look.suits for look in networks.Classifier(tmp_path).look(patches)]
    np.testing.assert_allclose(suits, expected, atol=0.005)
