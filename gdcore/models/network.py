"""A neural network: layers of weighted sums, with an activation between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gdcore.arrays import Array
from gdcore.models.layers import identity, sigmoid

type Kept = list[tuple[Array, Array]]


class Network:
    """Inside it, each row of the data is a column. A bias is the weight of one more input, which is always 1."""

    def __init__(self, sizes: Sequence[int], activate: Callable[[Array], Array], slope: Callable[[Array], Array]):
        """`sizes` counts the inputs, the neurons of each hidden layer, and the scores."""
        self.sizes, self.activate, self.slope = sizes, activate, slope
        self.places, start = [], 0  # of each layer in params
        for layer, neurons in enumerate(sizes[1:]):
            end = start + (sizes[layer] + 1) * neurons
            self.places.append((slice(start, end), neurons))
            start = end

    def layers(self, params: Array) -> list[Array]:
        """Each layer's weights, as inputs x neurons, with the biases in the last row."""
        return [params[place].reshape(-1, neurons) for place, neurons in self.places]

    def forward(self, params: Array, inputs: Array) -> tuple[Array, Kept]:
        """The scores, and each layer's weights and inputs, which are kept for the way back."""
        kept: Kept = []
        sums = inputs.T
        for layer, weights in enumerate(self.layers(params)):
            values = np.empty((len(weights), len(inputs)), inputs.dtype)
            values[:-1] = self.activate(sums) if layer > 0 else sums  # the first layer takes the inputs as they are
            values[-1] = 1
            sums = weights.T.dot(values)
            kept.append((weights, values))
        return sums.T if len(sums) > 1 else sums[0], kept

    def carry_back(self, kept: Kept, slopes: Array) -> list[Array]:
        """Backpropagation: from d loss / d score to d loss / d sum in every layer, by the chain rule."""
        by_layer = [slopes.reshape(len(slopes), -1).T]
        for weights, values in reversed(kept[1:]):
            slopes = weights[:-1].dot(by_layer[0])  # back through the weights
            slopes *= self.slope(values[:-1])  # and back through the activation
            by_layer.insert(0, slopes)
        return by_layer

    def backward(self, params: Array, kept: Kept, slopes: Array) -> Array:
        """A weight moves its neuron's sum by its input, so d loss / d weight = input x d loss / d sum."""
        pairs = zip(kept, self.carry_back(kept, slopes), strict=True)
        return np.concatenate([values.dot(along_sums.T).ravel() for (_, values), along_sums in pairs])

    def outputs(self, kept: Kept) -> list[Array]:
        """Of the inputs and of each hidden layer, as rows x neurons."""
        return [values[:-1].T for _, values in kept]


def tanh(z: Array) -> Array:
    """On many doubles, the sigmoid's exp takes half the time of np.tanh, and is within 1e-15 of it."""
    return 2 * sigmoid(2 * z) - 1 if z.size > 1200 and z.dtype == np.float64 else np.tanh(z)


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
    "tanh": Activation("tanh", tanh, tanh_slope, 1, "tanh({})", "1 − {}²"),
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
