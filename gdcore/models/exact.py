"""The exact answer for a weighted sum, found without descent, so that a run can be judged against it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdcore.arrays import Array, slopes_by_nudging, triangle
from gdcore.descent.objective import Theory
from gdcore.models.losses import Loss
from gdcore.models.softmax import softmax_hessian, weigh_each_class

type Best = tuple[Array | None, float]  # the optimum, if there is one, and the lowest loss


@dataclass(frozen=True, eq=False)
class Regression:
    """A loss with a known curvature, of the scores inputs @ params."""

    row_loss: Loss
    inputs: Array
    y: Array
    ridge: Array  # the sum of the squares of ridge @ params is added to the loss; with no rows, nothing is

    def scores(self, params: Array) -> Array:
        scores: Array = self.inputs.dot(params)
        return scores

    def loss(self, params: Array) -> float:
        penalty = np.square(self.ridge @ params.reshape(self.inputs.shape[1], -1)).sum()
        return float(self.row_loss.value(self.scores(params), self.y).mean() + penalty)

    def gradient(self, params: Array) -> Array:
        total: Array = self.inputs.T.dot(self.row_loss.slope(self.scores(params), self.y)).ravel()
        return np.asarray(total / len(self.y) + self.ridge_hessian @ params)

    def hessian(self, params: Array) -> Array:
        weighted = self.inputs * np.sqrt(self.curvature(self.inputs.dot(params)))[:, None]
        return np.asarray(weighted.T @ weighted / len(self.y) + self.ridge_hessian)

    @cached_property
    def ridge_hessian(self) -> Array:
        return np.asarray(np.kron(2 * self.ridge.T @ self.ridge, np.eye(self.y[0].size)))

    def curvature(self, scores: Array) -> Array:
        return self.row_loss.curvature(scores) if self.row_loss.curvature else np.full_like(scores, np.nan)

    def theory(self) -> Theory:
        is_bowl = self.row_loss.is_quadratic
        reduced = triangle(np.column_stack([self.inputs, self.y]) if is_bowl else self.inputs)
        steepest = self.curvature(np.zeros(1))  # a loss is most curved where every score is zero
        ridge = np.sqrt(2 * len(self.y) / steepest) * self.ridge  # it acts like more rows, whose y is zero
        reduced = np.vstack([reduced, np.pad(ridge, [(0, 0), (0, int(is_bowl))])])
        _, singular, axes = np.linalg.svd(reduced[:, : self.inputs.shape[1]], full_matrices=False)
        if is_bowl:
            optimum: Array | None = (solution := _least_squares(reduced))
            lowest = self.loss(solution)
        else:
            optimum, lowest = _search(self, singular, axes)

        rounding = 1e-12 * float(self.y.var()) + 1e-28 * float(self.y.mean()) ** 2  # matters when a fit is perfect
        row_sizes = np.einsum("ij,ij->i", self.inputs, self.inputs)
        return Theory(
            optimum,
            lowest,
            good_enough=lowest + 0.01 * abs(lowest) + rounding,
            curvatures=steepest * singular**2 / len(self.y),  # squaring last keeps the small ones accurate
            steepest_row=float(row_sizes.max() / (row_sizes.mean() or 1)),
            is_convex=self.row_loss.convex_relative is None,
            is_bowl=is_bowl,
        )


class SoftmaxRegression(Regression):
    def scores(self, params: Array) -> Array:
        return weigh_each_class(params, self.inputs)[0]

    def hessian(self, params: Array) -> Array:
        return softmax_hessian(params, self.inputs) + self.ridge_hessian

    def curvature(self, scores: Array) -> Array:
        """No row is more curved than this."""
        return np.full_like(scores, 0.5)


def _least_squares(reduced: Array) -> Array:
    """With [inputs, y] = QR, the last column of R holds Q'y."""
    inputs, y = reduced[:, :-1], reduced[:, -1]
    lengths = np.linalg.norm(inputs, axis=0).clip(min=1e-300)
    solution: Array = np.linalg.lstsq(inputs / lengths, y, rcond=1e-15)[0] / lengths
    return solution


def _search(regression: Regression, singular: Array, axes: Array) -> Best:
    """Newton's method is safest on orthonormal columns; `back` maps its answer to the real ones."""
    kept = singular > 1e-15 * singular[0]
    back = axes[kept].T / singular[kept] * np.sqrt(len(regression.y))
    rounded = replace(regression, inputs=regression.inputs @ back, ridge=regression.ridge @ back)

    relative = regression.row_loss.convex_relative
    convex = replace(rounded, row_loss=relative or rounded.row_loss)
    params, arrived = _newton(convex, _head_start(convex))
    if relative:  # several valleys are possible: try gentler and steeper curves too
        tries = [_newton(rounded, params * steepness) for steepness in (1, 0.3, 4, 30)]
        params, arrived = min(tries, key=lambda end: rounded.loss(end[0]))
        step_loss = _best_step(rounded.inputs @ params, rounded.y)
        if step_loss < rounded.loss(params) - 1e-13 and not len(regression.ridge):
            return None, step_loss
        for _ in range(2 * arrived):  # its curvature leaves a term out, which costs the last few digits
            hessian = slopes_by_nudging(rounded.gradient, params)
            params = params - np.linalg.lstsq(hessian, rounded.gradient(params))[0]
    return (back @ params.reshape(back.shape[1], -1)).ravel() if arrived else None, rounded.loss(params)


def _head_start(regression: Regression) -> Array:
    """For a large table, the optimum of a tenth of its rows, which saves most steps on all of them."""
    zeros = np.zeros(regression.inputs.shape[1] * regression.y[0].size)
    if len(regression.y) < 20_000:
        return zeros
    params, arrived = _newton(replace(regression, inputs=regression.inputs[::10].copy(), y=regression.y[::10]), zeros)
    return params if arrived and regression.loss(params) < regression.loss(zeros) else zeros


def _best_step(scores: Array, y: Array) -> float:
    """The lowest squared loss of an endlessly steep sigmoid: 0 on one side of a cut, and 1 on the other."""
    _, group = np.unique(scores, return_inverse=True)
    counts, ones = np.bincount(group), np.bincount(group, y)
    on_cut = ones**2 / counts  # what rows exactly on the cut gain, as the curve can meet them at any height
    gain = 2 * ones - counts  # what rows gain from being called 1 rather than 0
    either_side = np.maximum(gain.cumsum() - gain, gain.sum() - gain.cumsum())
    return max(0.0, float(y @ y - (either_side + on_cut).max()) / len(y))


def _newton(regression: Regression, params: Array) -> tuple[Array, bool]:
    """Newton's method with step halving. Returns where it ended, and whether that is the bottom of a valley."""
    loss = regression.loss(params)
    has_labels = np.isin(regression.y, (0, 1)).all()
    for _ in range(200):
        if has_labels and loss < 1e-13:  # only an endless weight predicts exactly 0 and 1
            break
        gradient, hessian = regression.gradient(params), regression.hessian(params)
        try:
            step = np.linalg.solve(hessian, gradient)
        except np.linalg.LinAlgError:
            break

        share = 1.0
        least_share = (1e-13 * loss + 1e-30) / max(float(gradient @ step), 1e-300)  # any less gains only rounding
        while share > least_share and not (lower := regression.loss(params - share * step)) < loss:
            share /= 2
        if share > least_share:
            params, loss = params - share * step, lower
            continue

        # On the way to infinity the gains shrink too, but the steps do not.
        has_stopped = np.linalg.norm(step) < 1e-4 * (1 + np.linalg.norm(params))
        if has_stopped and np.linalg.eigvalsh(hessian)[0] * (1 + params @ params) >= 1e-9 * loss:  # and is not flat
            return params - step, True
        break
    return params, False
