"""What models are made of: weighted sums, and the activations that turn a score into a prediction."""

import numpy as np

from gdcore.arrays import Array


def weigh(params: Array, inputs: Array) -> tuple[Array, Array]:
    """Forward: each row's score is a weighted sum of its inputs. The inputs are kept for the way back."""
    return inputs.dot(params), inputs


def weigh_backward(params: Array, inputs: Array, slopes: Array) -> Array:
    """Backward, by the chain rule: d loss / d weight = d loss / d score x input, summed over the rows."""
    gradient: Array = inputs.T.dot(slopes)
    return gradient


def identity(z: Array) -> Array:
    return z


def sigmoid(z: Array) -> Array:
    odds_against: Array = np.exp(-np.maximum(z, -700))  # exp overflows a little past 700
    return 1 / (1 + odds_against)
