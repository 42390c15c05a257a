"""Invent the example tables of the page Your table. None of their numbers is a measurement."""

import csv
from datetime import date, timedelta
from typing import Any

import numpy as np

from gdlab import ASSETS


def save(name: str, **columns: Any) -> None:
    with (ASSETS / "tables" / f"example-{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    random = np.random.RandomState(0)

    area, town, days = random.randint(35, 130, 80), random.randint(3, size=80), np.sort(random.randint(1400, size=80))
    price = 40_000 + 2100 * area + np.array([0, 55_000, -20_000])[town] + 25 * days + random.normal(0, 14_000, 80)
    sold = [date(2022, 1, 1) + timedelta(day) for day in days.tolist()]
    towns = np.array(["Eastfield", "Harbourside", "Millbrook"])[town]
    save("flats", area=area, town=towns, sold=sold, price=price.round(-2).astype(int))

    maths, writing = random.randint(30, 100, (2, 120))
    is_admitted = 0.2 * maths + 0.17 * writing - 24 + random.logistic(size=120) > 0
    save("admissions", maths=maths, writing=writing, admitted=np.where(is_admitted, "yes", "no"))

    kind = random.randint(3, size=150)
    length, width = (np.array([[5.2, 3.0], [6.3, 3.2], [5.9, 2.4]])[kind] + random.normal(0, (0.4, 0.25), (150, 2))).T
    save("seeds", length=length.round(1), width=width.round(1), kind=np.array(["round", "large", "slim"])[kind])
