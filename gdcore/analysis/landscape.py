"""The loss as a function of one or two parameters: its surface, profiles and slices, and a view of a path."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from gdcore.arrays import Array, extent
from gdcore.descent.batches import Batch, Dealing
from gdcore.descent.objective import Objective
from gdcore.errors import InputError
from gdcore.models.formula import Formula

type View = tuple[tuple[float, float], ...]  # the lowest and highest value of each parameter


def as_view(low: Array, high: Array) -> View:
    return tuple(zip(low.tolist(), high.tolist(), strict=True))


class Landscape:
    """For any objective, one point at a time. `sketch.py` has a quicker one for weighted sums."""

    is_exact = True
    can_be_negative = True
    is_open = False  # it has no rows, may be undefined in places, and may fall for ever
    side = 72  # of the surface's grid

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self._remembered: dict[str, dict[Hashable, Any]] = {}

    def remember[T](self, kind: str, key: Hashable, compute: Callable[[], T], most: int = 24) -> T:
        """The last few things of a kind, as most changes of settings leave the view and the batches as they were."""
        if not most:
            return compute()
        known = dict(self._remembered.get(kind, {}))  # visitors share it, so it is replaced and never changed
        found: T = known.pop(key) if key in known else compute()
        self._remembered[kind] = dict([*known.items(), (key, found)][-most:])
        return found

    def places(self, points: Array) -> Array:
        """Where they are drawn. With one parameter, the second axis is the loss."""
        return points if points.shape[1] == 2 else np.column_stack([points, self.loss(points)])

    def loss(self, points: Array) -> Array:
        """The loss on all rows at an array of points (... x parameters)."""
        return self._one_by_one(points)

    def exact_loss(self, points: Array, budget: int) -> Array | None:
        """The true loss at each point, or None if a sketch must do because that takes more than `budget` rows."""
        if self.is_exact:
            return self.loss(points)
        return self._one_by_one(points) if len(points) * self.objective.rows <= budget else None

    def slices(self, batches: Dealing, points: Array, moves: Array) -> tuple[Array, Array]:
        """Each batch's loss at its own point, and at that point plus each move: batches, and batches x moves."""
        moves = np.vstack([np.zeros(points.shape[1]), moves])
        losses = np.array([self._one_by_one(p + moves, batch) for batch, p in zip(batches, points, strict=True)])
        return losses[:, 0], losses[:, 1:]

    def surface(self, view: View, shape: tuple[int, int]) -> Array:
        """The loss on a grid over the view, the first parameter running along each row."""
        sides = (np.linspace(*ends, count) for ends, count in zip(view, shape, strict=True))
        return self.loss(np.stack(np.meshgrid(*sides), axis=-1))

    @np.errstate(all="ignore")
    def profile(self, axis: int, view: View, count: int = 41) -> tuple[Array, Array]:
        """Values of one parameter and, at each, the lowest loss that any value of the other gives."""
        other, values = 1 - axis, np.linspace(*view[axis], count)
        tries = np.linspace(*view[other], 17) + np.zeros((count, 1))
        lowest = np.full(count, np.inf)
        for _ in range(25):  # keep the best try, then try Newton steps of several lengths from it
            points = np.empty((*tries.shape, 2))
            points[..., axis], points[..., other] = values[:, None], tries
            losses = np.nan_to_num(self.loss(points), nan=np.inf)
            best = points[np.arange(count), losses.argmin(axis=1)]
            previous, lowest = lowest, losses.min(axis=1)
            if (previous - lowest).max() <= 1e-4 * np.ptp(lowest):
                break
            steps = np.nan_to_num(self._newton_steps(best, other, np.ptp(view[other])), posinf=0, neginf=0)
            tries = best[:, [other]] - np.outer(steps, [0, 4, 1, 0.3, 0.03, 1e-3, 1e-5])
        return values, lowest

    def view(self, paths: list[Array], at_least: View | None = None) -> View:
        """A view that holds the paths and the optimum, with a margin."""
        theory = self.objective.theory
        points = np.vstack([*paths, *([theory.optimum] if theory and theory.optimum is not None else [])])
        if theory and theory.optimum is not None and not at_least:  # some of the far side too
            points = np.vstack([points, theory.optimum + 0.4 * (theory.optimum - points[0])])
        least, most = extent(points)

        # Give each parameter room to move the scores by a fair share of what the other does, so that the bowl shows.
        leverage = self._leverage()
        floor = np.sqrt(abs(theory.lowest_loss)) if theory else 0
        reach = max(((most - least) * leverage).max(), floor, 1e-6 * (np.maximum(-least, most) * leverage).max())
        half = np.maximum(0.56 * (most - least), 0.32 * (reach or 1) / leverage)
        notch = 2 ** np.floor(np.log2(half / 3))  # so that a small change of settings leaves the axes where they are
        middle = (least + most) / 2
        low, high = notch * np.floor((middle - half) / notch), notch * np.ceil((middle + half) / notch)
        if at_least:
            home = np.array(at_least)
            low = np.where(least > home[:, 0], home[:, 0], np.minimum(low, home[:, 0]))
            high = np.where(most < home[:, 1], home[:, 1], np.maximum(high, home[:, 1]))
        return as_view(low, high)

    def _leverage(self) -> Array:
        """How much each parameter moves the scores."""
        return np.ones(len(self.objective.names))

    def _newton_steps(self, points: Array, axis: int, span: float) -> Array:
        """Along one parameter, from each point: the slope over the curvature."""
        nudge = 1e-4 * span * np.eye(2)[axis]
        before, here, after = (self.loss(points + side * nudge) for side in (-1, 0, 1))
        steps: Array = nudge[axis] * (after - before) / 2 / np.abs(after - 2 * here + before)
        return steps

    @np.errstate(all="ignore")
    def _one_by_one(self, points: Array, batch: Batch = None) -> Array:
        losses = np.array([self.objective.loss(point, batch) for point in points.reshape(-1, points.shape[-1])])
        return np.fmin(losses, 1e300).reshape(points.shape[:-1])


class OpenLandscape(Landscape):
    """Of a formula or a function."""

    is_open = True

    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        self.side = 160 if isinstance(objective, Formula) else 72

    @np.errstate(all="ignore")
    def loss(self, points: Array) -> Array:
        flat = points.reshape(-1, points.shape[-1])
        is_quick = isinstance(self.objective, Formula)  # it takes a column for each point
        losses = self.objective.loss(flat.T) if is_quick else np.array(list(map(self._where_defined, flat)))
        return np.asarray(losses.clip(-1e300, 1e300).reshape(points.shape[:-1]))

    def _where_defined(self, point: Array) -> float:
        """A learner's function may turn complex, or divide by zero, in places that the run never went."""
        try:
            return float(self.objective.loss(point))
        except InputError, ArithmeticError:
            return np.nan

    def view(self, paths: list[Array], at_least: View | None = None) -> View:
        """A path that runs far away leaves the view."""
        starts = np.array([path[0] for path in paths])
        reach = np.ptp(at_least, axis=1).max() if at_least else 30 * max(1, np.abs(starts).max())
        near = [path[np.logical_and.accumulate(np.abs(path - path[0]).max(axis=1) <= reach)] for path in paths]
        return super().view(near, at_least)
