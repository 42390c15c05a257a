"""A small vision transformer in NumPy. It cuts a picture into patches, and lets them inform each other."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from gdcore.arrays import Array
from gdcore.models.softmax import softmax

NAME = "timm/vit_small_patch16_224.augreg_in21k"
SIDE, PATCH = 224, 16
BLOCKS, HEADS = 12, 6


def gelu(x: Array) -> Array:
    """x / 2 (1 + tanh(0.79788 (x + 0.044715 x³))), with one array to work in."""
    gate = x * x
    gate *= 0.044715 * 0.7978845608
    gate += 0.7978845608
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    gate *= x
    gate *= 0.5
    return gate


class Transformer:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights  # under timm's names

    def forward(self, image: Image.Image, side: int = SIDE) -> Array:
        """384 features for the whole picture, then 384 for each patch, row by row. A smaller side is quicker."""
        grid = side // PATCH
        pixels = np.asarray(image.resize((side, side), Image.Resampling.BICUBIC), np.float32) / 127.5 - 1
        patches = pixels.reshape(grid, PATCH, grid, PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(grid**2, -1)
        x = np.vstack([self.weights["cls_token"][0], self._mix("patch_embed.proj", patches)])
        x += self._positions(grid)
        for block in (f"blocks.{k}" for k in range(BLOCKS)):
            x += self._attend(f"{block}.attn", self._norm(f"{block}.norm1", x))
            wide = gelu(self._mix(f"{block}.mlp.fc1", self._norm(f"{block}.norm2", x)))
            x += self._mix(f"{block}.mlp.fc2", wide)
        return self._norm("norm", x)

    def imagenet(self, features: Array) -> Array:
        """The network's own probabilities for the 21,843 classes of ImageNet-21k."""
        return softmax(self._mix("head", features))

    def _positions(self, grid: int) -> Array:
        """What tells each patch where it is. It was learned on a grid of 14 x 14, and is resized like a picture."""
        learned, full = self.weights["pos_embed"][0], SIDE // PATCH
        shrink = np.asarray(Image.fromarray(np.eye(full, dtype="f")).resize((full, grid), Image.Resampling.BICUBIC))
        return np.vstack([learned[0], np.kron(shrink, shrink) @ learned[1:]])

    def _attend(self, name: str, x: Array) -> Array:
        """Each patch takes an average of all the patches' values, weighted by how their keys match its query."""
        query, key, value = self._mix(f"{name}.qkv", x).reshape(len(x), 3, HEADS, -1).transpose(1, 2, 0, 3)
        attention = softmax(query * query.shape[-1] ** -0.5 @ key.transpose(0, 2, 1))
        return self._mix(f"{name}.proj", (attention @ value).transpose(1, 0, 2).reshape(x.shape))

    def _mix(self, name: str, x: Array) -> Array:
        weight = self.weights[f"{name}.weight"]
        mixed: Array = x @ weight.reshape(len(weight), -1).T
        mixed += self.weights[f"{name}.bias"]
        return mixed

    def _norm(self, name: str, x: Array) -> Array:
        centred: Array = x - x.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(np.vecdot(centred, centred)[:, None] / x.shape[-1] + 1e-6)
        centred *= self.weights[f"{name}.weight"]
        centred += self.weights[f"{name}.bias"]
        return centred
