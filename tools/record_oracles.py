"""Record what PyTorch's optimizers and timm's networks give, for the tests. Needs `pip install torch timm`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from PIL import Image

ROOT = Path(__file__).parent.parent
OPTIMIZERS = {
    "sgd": ("SGD", {}),
    "momentum": ("SGD", {"momentum": 0.9}),
    "nesterov": ("SGD", {"momentum": 0.9, "nesterov": True}),
    "adagrad": ("Adagrad", {}),
    "rmsprop": ("RMSprop", {}),
    "adam": ("Adam", {}),
}


def line_steps(kind: str, options: Any) -> list[list[float]]:
    """Two epochs of the line lesson, on its reference batches, at rate 0.05."""
    x, y = torch.tensor(np.loadtxt(ROOT / "assets/line.csv", delimiter=",", skiprows=1)).T
    params = torch.tensor([-0.5, 1.4], dtype=torch.float64, requires_grad=True)
    optimizer, path = getattr(torch.optim, kind)([params], lr=0.05, **options), []
    for epoch in np.loadtxt(ROOT / "tests/data/line_partitions.csv", delimiter=",")[:2]:
        for batch in range(10):
            optimizer.zero_grad()
            ((params[0] + params[1] * x - y)[epoch == batch] ** 2).mean().backward()
            optimizer.step()
            path.append(params.tolist())
    return path


def banana(model: Any, side: int) -> Any:
    image = Image.open(ROOT / "assets/banana.png").resize((side, side), Image.Resampling.BICUBIC)
    pixels = (np.asarray(image) / 255 - model.pretrained_cfg["mean"]) / model.pretrained_cfg["std"]
    return torch.tensor(pixels).float().permute(2, 0, 1)[None]


def transformer_outputs() -> dict[str, list[float]]:
    """For the drawn banana: every 12th feature of the whole and of one patch, and the bananas' probabilities."""
    recorded = {}
    for side in (224, 160):
        name = "vit_small_patch16_224.augreg_in21k"
        model = timm.create_model(name, pretrained=True, img_size=side, act_layer="gelu_tanh").eval()
        tokens = model.forward_features(banana(model, side))
        recorded[f"features_{side}"] = tokens[0, [0, 60], ::12].ravel().tolist()
        recorded[f"imagenet_{side}"] = model.forward_head(tokens).softmax(1)[0, [13088, 13180, 19367]].tolist()
    return recorded


def mobilenet_outputs() -> dict[str, list[float]]:
    """Every 32nd feature, and every 50th ImageNet probability from the banana's, for the drawn banana."""
    model = timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=True).eval()
    maps = model.forward_features(banana(model, 224))
    return {
        "features": model.forward_head(maps, pre_logits=True)[0, ::32].tolist(),
        "imagenet": model.forward_head(maps).softmax(1)[0].tolist()[954::-50],
    }


if __name__ == "__main__":
    recorded = {
        "made_with": f"torch {torch.__version__}, timm {timm.__version__}",
        "optimizers": {name: line_steps(*how) for name, how in OPTIMIZERS.items()},
        "mobilenet": mobilenet_outputs(),
        "transformer": transformer_outputs(),
    }
    (ROOT / "tests/data/oracles.json").write_text(json.dumps(recorded) + "\n")
