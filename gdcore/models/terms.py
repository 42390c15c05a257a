"""More inputs, made from the columns: their powers, their products and their sines."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from gdcore.arrays import Array
from gdcore.data.dataset import Dataset
from gdcore.errors import InputError

MAX_TERMS = 1000
MAX_CELLS = 100_000_000
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
type Product = tuple[int, ...]  # the columns that are multiplied: (0, 0, 1) is x1² x2


def expand(x: Array, products: list[Product], sines: list[int], centre: Array, spread: Array) -> Array:
    """Powers of numbers such as years are nearly alike, so the columns may be shifted and shrunk first."""
    near_zero = (x - centre) / spread
    columns = [near_zero[:, list(product)].prod(axis=1) for product in products]
    return np.column_stack(columns + [np.sin(x[:, k]) for k in sines])


@dataclass(frozen=True, eq=False)
class Terms:
    products: list[Product]
    sines: list[int]
    centre: Array
    spread: Array
    columns: list[str]  # their names

    @classmethod
    def of(cls, data: Dataset, degree: int, sines: bool = False, centred: bool = False) -> Terms:
        x, count = data.x, data.x.shape[1]
        low, high = x.min(axis=0), x.max(axis=0)
        is_switch = ((x == low) | (x == high)).all(axis=0)  # with two values, a column's powers tell nothing new
        owners = [k for k, feature in enumerate(data.features) for _ in feature.names]
        most = comb(count + degree, degree) - 1
        if degree > 1 and (most > MAX_TERMS or most * len(x) > MAX_CELLS):
            raise InputError(
                f"Degree {degree} makes {most:,} inputs from these columns. The limit is {MAX_TERMS:,} inputs and "
                f"{MAX_CELLS:,} cells. Lower the degree, or use fewer columns."
            )

        def is_new(product: Product) -> bool:
            switches = [owners[k] for k in product if is_switch[k]]
            return len(switches) == len(set(switches))

        every = (p for power in range(1, degree + 1) for p in combinations_with_replacement(range(count), power))
        centre = x.mean(axis=0) if centred else np.zeros(count)
        spread = np.where(high > low, x.std(axis=0), 1) if centred else np.ones(count)
        waves = np.flatnonzero(~is_switch).tolist() if sines else []
        return cls(list(filter(is_new, every)), waves, centre, spread, data.x_names)

    def __len__(self) -> int:
        return len(self.products) + len(self.sines)

    def __call__(self, x: Array) -> Array:
        return expand(x, self.products, self.sines, self.centre, self.spread)

    def without(self, positions: tuple[int, ...]) -> Terms:
        products = [one for k, one in enumerate(self.products) if k not in positions]
        sines = [one for k, one in enumerate(self.sines, len(self.products)) if k not in positions]
        return replace(self, products=products, sines=sines)

    def names(self, typeset: bool = False) -> list[str]:
        """Such as a^2*b or, typeset, a²·b."""

        def factor(column: int, power: int) -> str:
            return self.columns[column] + (str(power).translate(RAISED) if typeset else f"^{power}") * (power > 1)

        factors = ([factor(*pair) for pair in Counter(product).items()] for product in self.products)
        return [*map(("·" if typeset else "*").join, factors), *(f"sin({self.columns[k]})" for k in self.sines)]

    def multiplied_out(self) -> Array:
        """Column j holds product j as a sum of the plain products, with the constant in the first row."""
        place = {product: k for k, product in enumerate([(), *self.products])}
        matrix = np.zeros((len(place), len(self.products)))
        for j, product in enumerate(self.products):
            polynomial: dict[Product, float] = {(): 1}
            for k in product:
                before, polynomial = polynomial, defaultdict(float)
                for part, weight in before.items():
                    polynomial[(*part, k)] += weight / self.spread[k]
                    polynomial[part] -= weight * self.centre[k] / self.spread[k]
            matrix[[place[part] for part in polynomial], j] = list(polynomial.values())
        return matrix
