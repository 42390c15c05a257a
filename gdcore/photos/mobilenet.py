"""MobileNetV3-Small in NumPy: a picture in, 1,024 learned features out. Arrays are height x width x channels."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from gdcore.arrays import Array
from gdcore.models.softmax import softmax

NAME = "timm/mobilenetv3_small_100.lamb_in1k"
SIDE = 224
FEATURES = 1024
CLOSE_UP = 0.7  # of the shorter side
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def relu(x: Array) -> Array:
    return np.maximum(x, 0)


def hard_sigmoid(x: Array) -> Array:
    gate = x * np.float32(1 / 6)
    gate += 0.5
    return gate.clip(0, 1, out=gate)


def hard_swish(x: Array) -> Array:
    gate = hard_sigmoid(x)
    gate *= x
    return gate


BLOCKS = (  # name, stride, activation
    ("blocks.1.0", 2, relu),
    ("blocks.1.1", 1, relu),
    ("blocks.2.0", 2, hard_swish),
    ("blocks.2.1", 1, hard_swish),
    ("blocks.2.2", 1, hard_swish),
    ("blocks.3.0", 1, hard_swish),
    ("blocks.3.1", 1, hard_swish),
    ("blocks.4.0", 2, hard_swish),
    ("blocks.4.1", 1, hard_swish),
    ("blocks.4.2", 1, hard_swish),
)


class MobileNet:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        """Take timm's weights, and fold each batch norm into the convolution before it."""
        self.layers: dict[str, tuple[Array, Array]] = {}
        for key in weights:
            name = key.removesuffix(".weight")
            if weights[key].ndim < 2:
                continue
            kernel, bias = weights[key].T, weights.get(f"{name}.bias")  # outputs last
            if bias is None:
                norm = _norm_after(name)
                gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
                kernel, bias = kernel * gain, weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
            self.layers[name] = np.ascontiguousarray(kernel.squeeze()), bias

    def features(self, image: Image.Image) -> Array:
        """The mean of two looks: at the whole picture, and closer at its middle."""
        across, down = ((side - CLOSE_UP * min(image.size)) / 2 for side in image.size)
        middle = (int(across), int(down), image.width - int(across), image.height - int(down))
        return (self.forward(image) + self.forward(image.crop(middle))) / 2

    def forward(self, image: Image.Image) -> Array:
        """The outputs of the last layer before the network's own classifier."""
        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC), np.float32)
        x = hard_swish(self._stem((pixels / 255 - MEAN) / DEVIATION))
        x = relu(self._filter("blocks.0.0.conv_dw", x, stride=2))
        x = self._mix("blocks.0.0.conv_pw", self._excite("blocks.0.0.se", x))
        for name, stride, activate in BLOCKS:
            wide = activate(self._mix(f"{name}.conv_pw", x))
            wide = activate(self._filter(f"{name}.conv_dw", wide, stride))
            narrow = self._mix(f"{name}.conv_pwl", self._excite(f"{name}.se", wide))
            x = x + narrow if x.shape == narrow.shape else narrow
        pooled = hard_swish(self._mix("blocks.5.0.conv", x)).mean(axis=(0, 1))
        return hard_swish(self._mix("conv_head", pooled))

    def imagenet(self, features: Array) -> Array:
        """The network's own probabilities for ImageNet's 1,000 classes, which a version 1 model file may use."""
        return softmax(self._mix("classifier", features))

    def _stem(self, x: Array) -> Array:
        kernel, bias = self.layers["conv_stem"]
        mixed: Array = np.tensordot(_windows(x, 3, stride=2), kernel, axes=((3, 4, 2), (1, 0, 2)))
        return mixed + bias

    def _mix(self, name: str, x: Array) -> Array:
        """A 1 x 1 convolution: each output channel is a weighted sum of the input channels."""
        kernel, bias = self.layers[name]
        mixed: Array = x.reshape(-1, len(kernel)) @ kernel
        mixed += bias
        return mixed.reshape(*x.shape[:-1], -1)

    def _filter(self, name: str, x: Array, stride: int) -> Array:
        """A depthwise convolution: each channel has a small filter of its own."""
        kernel, bias = self.layers[name]
        filtered: Array = np.einsum("hwcij,jic->hwc", _windows(x, len(kernel), stride), kernel)
        filtered += bias
        return filtered

    def _excite(self, name: str, x: Array) -> Array:
        """Squeeze and excite, in the blocks that have it: turn channels up or down by the whole picture."""
        if f"{name}.conv_reduce" not in self.layers:
            return x
        squeezed = relu(self._mix(f"{name}.conv_reduce", x.mean(axis=(0, 1))))
        return x * hard_sigmoid(self._mix(f"{name}.conv_expand", squeezed))


def _windows(x: Array, side: int, stride: int) -> Array:
    edge = side // 2
    padded = np.zeros((x.shape[0] + 2 * edge, x.shape[1] + 2 * edge, x.shape[2]), x.dtype)
    padded[edge:-edge, edge:-edge] = x
    return sliding_window_view(padded, (side, side), axis=(0, 1))[::stride, ::stride]


def _norm_after(convolution: str) -> str:
    block, _, layer = convolution.rpartition(".")
    order = ["conv_dw", "conv_pw"] if block == "blocks.0.0" else ["conv_pw", "conv_dw", "conv_pwl"]
    number = order.index(layer) + 1 if layer in order else 1
    return f"{block}.bn{number}".lstrip(".")
