"""Train the finder, then the classifier, and write both as ONNX."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from torch import Tensor, nn

from calibration.training import artwork, examples, models
from controller.devices.camera.reading import networks
from controller.devices.camera.reading.index import PATCH, Floats
from controller.errors import CannotRun

SEED = 52


def _fit(
    model: nn.Module,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    batches: Iterator[tuple[Floats, Floats]],
    steps: int,
) -> None:
    model.to(memory_format=torch.channels_last).train()
    # Muon, on the hidden layers, gets much further than Adam in the few steps a CPU can afford.
    *hidden, _ = (weights for weights in model.parameters() if weights.ndim > 1)
    rest = [weights for weights in model.parameters() if all(weights is not h for h in hidden)]
    muon = models.Muon(hidden, lr=0.012)
    adam = torch.optim.AdamW(rest, lr=0.004, weight_decay=0, fused=True)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 50, 1, (1 - step / steps) / 0.7)
        )
        for optimiser in (muon, adam)
    ]
    losses = []
    for step in range(1, steps + 1):
        inputs, truth = (torch.from_numpy(array) for array in next(batches))
        with torch.autocast("cpu", torch.bfloat16):
            outputs = model(inputs.contiguous(memory_format=torch.channels_last))
        loss = loss_of(outputs.float(), truth)
        model.zero_grad()
        loss.backward()
        for stepper in (muon, adam, *schedules):
            stepper.step()
        losses.append(loss.item())
        if step % 250 == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses[-250:]):.3f}", flush=True)


def _studio(art: artwork.Artwork, stage: int) -> examples.Studio:
    """Each stage is seeded apart, so that it can be run again alone."""
    torch.manual_seed(SEED + stage)
    return examples.Studio(np.random.default_rng([SEED, stage]), art)


def train(
    out: Annotated[Path, typer.Option(help="Where the models go.")] = networks.MODELS,
    finder_steps: Annotated[int, typer.Option(min=0, help="0 keeps the finder in OUT.")] = 18000,
    classifier_steps: Annotated[int, typer.Option(min=0, help="0 keeps the classifier.")] = 9000,
) -> None:
    """Train the card reader's networks from renders."""
    # One thread, since the order of a parallel sum would change the weights from run to run.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    art = artwork.gather(np.random.default_rng(SEED))
    out.mkdir(parents=True, exist_ok=True)
    if finder_steps:
        batches = examples.finder_batches(_studio(art, 1), 32)
        finder = models.FinderModel()
        _fit(finder, models.finder_loss, batches, finder_steps)
        models.export(finder, examples.TILE, [2, 3], out / "finder.onnx")
    if classifier_steps:
        batches = examples.classifier_batches(_studio(art, 2), networks.Finder(out), 128)
        classifier = models.classifier_model()
        _fit(classifier, models.classifier_loss, batches, classifier_steps)
        models.export(classifier, PATCH, [0], out / "classifier.onnx")


if __name__ == "__main__":
    try:
        typer.run(train)
    except CannotRun as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
