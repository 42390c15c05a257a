"""A neural network: layers of weighted sums, with an activation between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gdcore.arrays import Array
from gdcore.models.layers import identity, sigmoid


class Network:
    def __init__(self, sizes: Sequence[int], activate: Callable[[Array], Array], slope: Callable[[Array], Array]):
        """`sizes` counts the inputs, the neurons of each hidden layer, and the scores."""
        self.sizes, self.activate, self.slope = sizes, activate, slope

    def layers(self, params: Array) -> list[tuple[Array, Array]]:
        """Each layer's weights (inputs x neurons) and biases, which lie one after another in params."""
        layers, start = [], 0
        for inputs, neurons in zip(self.sizes, self.sizes[1:], strict=False):
            end = start + inputs * neurons
            layers.append((params[start:end].reshape(inputs, neurons), params[end : end + neurons]))
            start = end + neurons
        return layers

    def forward(self, params: Array, inputs: Array) -> tuple[Array, list[Array]]:
        """The scores, and what went into each layer, which is kept for the way back."""
        *hidden, last = self.layers(params)
        values = [inputs]
        for weights, biases in hidden:
            values.append(self.activate(values[-1].dot(weights) + biases))
        weights, biases = last
        scores = values[-1].dot(weights) + biases
        return scores if len(biases) > 1 else scores[:, 0], values

    def backward(self, params: Array, values: list[Array], slopes: Array) -> Array:
        """Backpropagation. `slopes` is d loss / d score for each row, and the chain rule carries it back."""
        slopes = slopes.reshape(len(slopes), -1)
        gradient: list[Array] = []
        for layer, (weights, _) in reversed(list(enumerate(self.layers(params)))):
            along_weights = values[layer].T.dot(slopes)  # a weight moves its sum by its input
            along_biases = np.add.reduce(slopes)  # a bias moves it by one
            gradient = [along_weights.ravel(), along_biases, *gradient]
            if layer > 0:
                slopes = slopes.dot(weights.T)  # back through the weights
                slopes *= self.slope(values[layer])  # and back through the activation
        return np.concatenate(gradient)


def tanh_slope(output: Array) -> Array:
    return 1 - output * output


def relu(z: Array) -> Array:
    return np.maximum(z, 0)


def relu_slope(output: Array) -> Array:
    return np.sign(output)


def sigmoid_slope(output: Array) -> Array:
    return output * (1 - output)


def identity_slope(output: Array) -> Array:
    return np.ones_like(output)


@dataclass(frozen=True)
class Activation:
    title: str
    function: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # d output / dz, from the output
    gain: float  # the size of first weights, such that a signal neither fades nor swells from layer to layer
    equation: str  # for the page's arithmetic
    slope_equation: str


ACTIVATIONS = {
    "tanh": Activation("tanh", np.tanh, tanh_slope, 1, "tanh({})", "1 − {}²"),
    "relu": Activation("ReLU", relu, relu_slope, 2**0.5, "max(0, {})", ""),
    "sigmoid": Activation("Sigmoid", sigmoid, sigmoid_slope, 2, "sigmoid({})", "{0} × (1 − {0})"),
    "none": Activation("None (linear)", identity, identity_slope, 1, "{}", ""),
}


def random_start(sizes: Sequence[int], gain: float, seed: Sequence[int]) -> Array:
    """Neurons that start alike would stay alike, so each gets weights and a bias of its own."""
    random, parts = np.random.RandomState(seed), []
    for inputs, neurons in pairwise(sizes):
        parts.append(random.normal(0, gain / np.sqrt(inputs), inputs * neurons))
        parts.append(random.normal(0, 0.3, neurons))
    return np.concatenate(parts).round(4)  # short enough to write down


def neuron_names(inputs: Sequence[str], hidden: Sequence[int], scores: Sequence[str]) -> list[list[str]]:
    """Layer by layer. The first hidden layer holds A1, A2, ..., and the second B1, B2, ..."""
    letters = [chr(ord("A") + layer % 26) * (1 + layer // 26) for layer in range(len(hidden))]
    middle = [[f"{letter}{k + 1}" for k in range(size)] for letter, size in zip(letters, hidden, strict=True)]
    return [list(inputs), *middle, list(scores)]


def connections(sizes: Sequence[int]) -> list[tuple[int, int | None, int]]:
    """For each parameter: its layer, the input that it weighs (None for a bias), and its neuron."""
    return [
        (layer, source, neuron)
        for layer, (inputs, neurons) in enumerate(pairwise(sizes))
        for source in (*range(inputs), None)
        for neuron in range(neurons)
    ]
