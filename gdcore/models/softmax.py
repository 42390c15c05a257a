"""Softmax: a weighted sum for each class, turned into probabilities that add up to 1. y has a 0/1 column a class."""

import numpy as np

from gdcore.arrays import Array
from gdcore.models.losses import Loss


def softmax(z: Array) -> Array:
    """Along the last axis."""
    odds: Array = z - z.max(axis=-1, keepdims=True)  # the shift changes nothing, and prevents overflow
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def weigh_each_class(params: Array, inputs: Array) -> tuple[Array, Array]:
    return inputs.dot(params.reshape(inputs.shape[1], -1)), inputs


def weigh_each_class_backward(params: Array, inputs: Array, slopes: Array) -> Array:
    gradient: Array = inputs.T.dot(slopes).ravel()
    return gradient


def softmax_cross_entropy(z: Array, y: Array) -> Array:
    """-log p of the row's own class."""
    shifted = z - z.max(axis=-1, keepdims=True)
    loss: Array = np.log(np.exp(shifted).sum(axis=-1)) - (y * shifted).sum(axis=-1)
    return loss


def softmax_cross_entropy_slope(z: Array, y: Array) -> Array:
    return softmax(z) - y


def softmax_hessian(params: Array, inputs: Array) -> Array:
    """Adding the same to every class changes nothing. Those flat directions are given a curvature, to stay put."""
    p = softmax(weigh_each_class(params, inputs)[0])
    columns, classes = inputs.shape[1], p.shape[1]
    blocks = np.empty((columns, classes, columns, classes))
    for j in range(classes):
        for k in range(j + 1):
            weights = p[:, j] * np.delete(p, j, axis=1).sum(axis=1) if j == k else -p[:, j] * p[:, k]
            blocks[:, j, :, k] = blocks[:, k, :, j] = inputs.T * weights @ inputs / len(p)
    hessian = blocks.reshape(columns * classes, -1)
    hessian += np.kron(np.eye(columns), np.ones((classes, classes))) * hessian.diagonal().mean() / classes
    return hessian


SOFTMAX_CROSS_ENTROPY = Loss(
    "Cross-entropy", softmax_cross_entropy, softmax_cross_entropy_slope, slope_formula="[p] − [y]"
)
