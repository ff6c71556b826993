"""The two networks in PyTorch: their layers, their losses and their export."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from controller.devices.camera.reading import networks


def _layer(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    """Widths are multiples of 32, which `cv2.dnn` runs about twice as fast as others."""
    padding = (kernel - stride + 1) // 2
    convolution = nn.Conv2d(before, after, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class FinderModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(
            _layer(3, 32, 4, 4), _layer(32, 64, 2), _layer(64, 32, 1, 1), _layer(32, 32)
        )
        self.wide = nn.Sequential(
            _layer(32, 64, 2),
            _layer(64, 64),
            _layer(64, 64),
            _layer(64, 32, 1, 1),
            nn.Upsample(scale_factor=2),
        )
        self.head = nn.Sequential(_layer(32, 64), nn.Conv2d(64, 6, 1))
        # Starting from "no index here" spares the first steps a flood of loss from empty cells.
        self.head.state_dict()["1.bias"][0] = -4

    def forward(self, images: Tensor) -> Tensor:
        near = self.near(images)
        grid: Tensor = self.head(near + self.wide(near))
        return grid


def finder_loss(grid: Tensor, truth: Tensor) -> Tensor:
    heat, counts = truth[:, 0], truth[:, 6]
    surprise = functional.binary_cross_entropy_with_logits(grid[:, 0], heat, reduction="none")
    finding = (surprise * (grid[:, 0].sigmoid() - heat).square() * counts).sum()
    error = functional.smooth_l1_loss(grid[:, 1:], truth[:, 1:6], reduction="none", beta=0.1)
    placing = (error * torch.tensor([0.5, 0.5, 0.8, 0.8, 1]).view(5, 1, 1)).sum(1)
    return (3 * finding + (placing * heat * (heat > 0.2)).sum()) / heat.sum().clamp(min=1)


def classifier_model() -> nn.Module:
    return nn.Sequential(
        _layer(3, 32, 2, 4),
        _layer(32, 64, 2),
        _layer(64, 64),
        _layer(64, 64, 2),
        _layer(64, 64),
        _layer(64, 96, 2),
        nn.Flatten(),
        nn.Linear(96 * 9, 128, bias=False),
        nn.BatchNorm1d(128),
        nn.ReLU(),
        nn.Linear(128, networks.OUTPUTS),
    )


def classifier_loss(rows: Tensor, truth: Tensor) -> Tensor:
    rank = truth[:, 0].long()
    naming = functional.cross_entropy(rows[:, networks.RANK], rank)
    rows, truth = rows[rank != networks.NO_INDEX], truth[rank != networks.NO_INDEX]
    return (
        naming
        + functional.cross_entropy(rows[:, networks.SUIT], truth[:, 1].long())
        + 6 * functional.smooth_l1_loss(rows[:, networks.CHANGE], truth[:, 2:8], beta=0.05)
        + functional.smooth_l1_loss(rows[:, networks.LOG_REACH], truth[:, 8:10], beta=0.1)
        + 0.6 * functional.binary_cross_entropy_with_logits(rows[:, networks.ON_LEFT], truth[:, 10])
    )


class Muon(torch.optim.Optimizer):
    """Momentum with each step orthogonalised. PyTorch's own Muon refuses convolution kernels."""

    def __init__(self, weights: list[nn.Parameter], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    def step(self) -> None:
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            momentum.lerp_(weights.grad, 0.07)
            update = weights.grad.lerp(momentum, 0.93).flatten(1).bfloat16()
            update /= update.norm() + 1e-7
            for _ in range(5):
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            weights.data.mul_(1 - 0.03 * group["lr"])
            weights.data.sub_(update.view(weights.shape), alpha=group["lr"])


def export(model: nn.Module, side: int, free_axes: list[int], path: Path) -> None:
    """Write ONNX with the weights in half precision, which halves the file."""
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            model.eval(),
            (torch.zeros(1, 3, side, side),),
            written,
            input_names=["input"],
            dynamic_axes={"input": {axis: f"axis{axis}" for axis in free_axes}},
            dynamo=False,
        )
    saved = onnx.load_from_string(written.getvalue())
    for weights in saved.graph.initializer:
        if len(weights.dims) > 1:
            name, half = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            saved.graph.node.insert(0, widen)
    onnx.save(saved, path)
