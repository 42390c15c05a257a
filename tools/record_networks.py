"""Record PyTorch's steps on small networks, for the tests. Needs `pip install torch`."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU, "sigmoid": nn.Sigmoid, "none": nn.Identity}
LOSSES = {
    ("linear", "squared"): lambda z, y: nn.functional.mse_loss(z[:, 0], y),
    ("sigmoid", "squared"): lambda z, y: nn.functional.mse_loss(z[:, 0].sigmoid(), y),
    ("sigmoid", "cross_entropy"): lambda z, y: nn.functional.binary_cross_entropy_with_logits(z[:, 0], y),
    ("softmax", "cross_entropy"): lambda z, y: nn.functional.cross_entropy(z, y.long()),
}
PENALTIES = ((0, 0), (0.03, 0), (0, 0.05))
OPTIMIZERS = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}


def record(x: Any, activation: str, model: str, loss: str, l1: float, l2: float, optimizer: str) -> dict[str, Any]:
    """Six steps at rate 0.1 on a 2-3-2 network and its scores, on the even and the odd rows in turn."""
    rows = np.arange(len(x))
    y = torch.tensor({"linear": np.sin(rows), "sigmoid": rows // 2 % 2, "softmax": rows % 3}[model]).double()
    layers = [nn.Linear(*shape).double() for shape in ((2, 3), (3, 2), (2, 3 if model == "softmax" else 1))]
    network = nn.Sequential(layers[0], ACTIVATIONS[activation](), layers[1], ACTIVATIONS[activation](), layers[2])

    def flat() -> list[float]:
        return [value for layer in layers for value in (*layer.weight.T.flatten().tolist(), *layer.bias.tolist())]

    for parameter in network.parameters():
        parameter.data = (parameter.data + 0.2).round(decimals=2)
    start, rule = flat(), OPTIMIZERS[optimizer](network.parameters(), lr=0.1)
    for step in range(6):
        rule.zero_grad()
        penalty = sum(l1 * layer.weight.abs().sum() + l2 * layer.weight.square().sum() for layer in layers)
        (LOSSES[model, loss](network(x[step % 2 :: 2]), y[step % 2 :: 2]) + penalty).backward()
        rule.step()
    settings = dict(activation=activation, model=model, loss=loss, l1=l1, l2=l2, optimizer=optimizer, start=start)
    return {"settings": settings, "y": y.tolist(), "end": flat()}


if __name__ == "__main__":
    torch.manual_seed(0)
    points = torch.randn(12, 2).double().round(decimals=2)
    cases = zip(itertools.product(ACTIVATIONS, LOSSES, PENALTIES), itertools.cycle(OPTIMIZERS))
    runs = [
        record(points, activation, model, loss, l1, l2, rule) for (activation, (model, loss), (l1, l2)), rule in cases
    ]
    recorded = {"made_with": f"torch {torch.__version__}", "x": points.tolist(), "runs": runs}
    (Path(__file__).parent.parent / "tests/data/network_steps.json").write_text(json.dumps(recorded) + "\n")
