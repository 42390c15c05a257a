"""The library, against scikit-learn and plain Pillow."""

import io
import itertools
import time
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression, SGDRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor

import gdcore
from gdcore.analysis.together import at_rates
from gdcore.charts.animation import animate
from gdcore.charts.player import pack
from gdcore.models.fitting import FitSettings
from gdcore.photos.fruit import fruit_verdict
from gdcore.photos.photo import Photo
from gdlab import ASSETS
from gdlab.lessons import Lesson, built_in
from gdlab.patterns import PATTERNS
from gdlab.server.budget import affordable
from gdlab.server.networks import FOR_FRUIT, FOR_TEACHING
from tools import augment
from tools.bench import compare, inputs, medians, report
from tools.public import PUBLIC, cartons


def peak_mb(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def our_fit(rows: int, epochs: int, batch: int) -> Callable[[], object]:
    x, y = inputs.points(rows)
    return lambda: gdcore.fit(x, y, learning_rate=0.01, epochs=epochs, batch_size=batch).status


def fitting(rows: int, epochs: int, batch: int, target: int) -> None:
    x, y = inputs.points(rows)
    same_batches = MLPRegressor(
        hidden_layer_sizes=(),
        solver="sgd",
        momentum=0,
        alpha=0,
        learning_rate_init=0.02,  # it halves the squared loss
        batch_size=batch,
        max_iter=epochs,
        n_iter_no_change=epochs,
    )
    peers = (same_batches, SGDRegressor(max_iter=epochs, tol=None))
    ours, mlp, sgd = medians(our_fit(rows, epochs, batch), *(partial(peer.fit, x[:, None], y) for peer in peers))
    compare(f"`fit`, {rows:,} rows, {epochs} epochs, batch {batch}; `MLPRegressor`", (ours, mlp), target)
    if rows not in (120, 150):
        compare("the same; `SGDRegressor` (one row a step, compiled)", (ours, sgd))


def many_columns() -> None:
    random = np.random.default_rng()
    plain = random.normal(size=(100_000, 20))
    x = (plain + random.uniform(-3, 3, 20)) * 10 ** random.uniform(-1, 3, 20)
    y = plain @ random.normal(0, 0.5, 20) + random.logistic(size=len(x)) > 0
    exact = LogisticRegression(alpha=0, solver="newton-cholesky")
    jobs = (partial(peer.fit, x, y) for peer in (LogisticRegression(), exact))
    ours, usual, newton = medians(lambda: gdcore.fit(x, y, "sigmoid").status, *jobs, repeats=3)
    compare("`fit`, sigmoid, 100,000 rows of 20 unscaled columns; `LogisticRegression`", (ours, usual), target=3)
    compare("the same; its `newton-cholesky` solver", (ours, newton))


def network(hidden: tuple[int, ...], rows: int, batch: int, epochs: int) -> None:
    data = PATTERNS["Spiral"].data(rows, noise=2, seed=int(time.time()))
    same: dict[str, Any] = dict(activation="tanh", batch_size=batch)
    peer = MLPClassifier(hidden, alpha=0, learning_rate_init=0.02, max_iter=epochs, n_iter_no_change=epochs, **same)
    same |= dict(hidden=hidden, optimizer="adam", learning_rate=0.02, epochs=epochs)
    times = medians(
        lambda: gdcore.fit(data.x, data.y, "sigmoid", **same).status, partial(peer.fit, data.x, data.y), repeats=5
    )
    shape = "-".join(map(str, (2, *hidden, 1)))
    compare(f"`fit`, {shape} network, {rows:,} rows, batch {batch}; `MLPClassifier`", times, target=3)


def growth() -> None:
    small, large = our_fit(10_000, 2, 250), our_fit(1_000_000, 2, 250)
    quick, slow = medians(small, large)
    report(
        "10,000 to 1,000,000 rows", f"{slow / quick:.0f}× the time, {peak_mb(large) / peak_mb(small):.0f}× the memory"
    )


def sweeping() -> None:
    line, rates = built_in()["Line"], np.geomspace(1e-4, 0.5, 64).tolist()
    objective = line.objective(line.defaults)
    one, many = medians(lambda: line.train(line.defaults), lambda: at_rates(objective, line.defaults, rates, [0]))
    report("64 rates together, line lesson", f"{many * 1000:.1f} ms: {many / one:.1f}× one run (at most 5×)")


def pictures(what: str, jpeg: bytes) -> None:
    network, mobilenet = FOR_FRUIT.load(), FOR_TEACHING.load()

    def decoded() -> Image.Image:
        return Image.open(io.BytesIO(jpeg)).convert("RGB")

    green = medians(lambda: gdcore.green_fraction(jpeg), lambda: np.asarray(decoded())[..., 1].mean())
    compare(f"green fraction of {what}; full decode and mean", green, target=4)
    ours, plain, small = medians(
        lambda: fruit_verdict(np.asarray(Photo.of("", jpeg, network).features)),
        lambda: fruit_verdict(network.features(decoded())),
        lambda: Photo.of("", jpeg, mobilenet),
    )
    compare(f"answer for {what}; full decode, resize, same network", (ours, plain))
    report("the same against MobileNet's", f"{ours / small:.1f}× its {small * 1000:.0f} ms (at most 4×)")


def small_fruit() -> bytes:
    """The slowest kind of photo: it needs the closer look."""
    image = Image.open(io.BytesIO(inputs.photo(4032, 3024)))
    desk = augment.desk(cartons("shop/test"), np.random.default_rng(1)).resize(image.size)
    apple = Image.open(ASSETS / "apple.png")
    scene, _ = augment.small_fruit(apple, Image.blend(image, desk, 0.7), 0.15, np.random.default_rng(1))
    scene.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def heaviest_rerun() -> None:
    def work(lesson: Lesson, settings: FitSettings) -> float:
        begun, run = time.perf_counter(), lesson.train(affordable(settings, len(lesson.data))[0])
        pack(animate(run, lesson.landscape(settings)))
        return time.perf_counter() - begun

    cases = [
        (
            lesson,
            replace(lesson.defaults, model=model, loss="squared", optimizer="adam", batch_size=size, epochs=20_000),
        )
        for lesson in built_in().values()
        for model, size in itertools.product(lesson.models, (1, 10, 90, 300, 5000))
    ]
    slowest, largest = max(work(*case) for case in cases), max(peak_mb(partial(work, *case)) for case in cases)
    report(f"heaviest of {len(cases)} extreme settings on built-in data", f"{slowest:.2f} s, {largest:.0f} MB")


def measure() -> None:
    warnings.simplefilter("ignore")
    for case in (
        (100, 100, 10, 10),
        (120, 100, 10, 10),
        (150, 100, 10, 10),
        (10_000, 10, 40, 10),
        (1_000_000, 2, 250, 4),
    ):
        fitting(*case)
    many_columns()
    network((8, 8), 400, 40, 300)
    network((16, 16), 400, 40, 300)
    network((8, 8, 8, 8), 400, 10, 50)
    network((64, 64), 20_000, 200, 5)
    growth()
    sweeping()
    pictures("a generated 12-megapixel JPEG", inputs.photo(4032, 3024))
    for path in sorted((PUBLIC / "formats" / "phone").glob("*.jpg")):
        pictures(f"a phone's 12-megapixel {path.stem} photo", path.read_bytes())
    pictures("a small apple in clutter, 12 megapixels", small_fruit())
    heaviest_rerun()
