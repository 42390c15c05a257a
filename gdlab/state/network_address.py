"""The settings that a link to the Network page can hold, and the defaults for those it leaves out."""

import re
from dataclasses import replace
from typing import Any

from gdcore.descent import settings as limits
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.schedules import SCHEDULES
from gdcore.errors import InputError, Range
from gdcore.models.catalogue import MODELS, OTHER_NAMES
from gdcore.models.fitting import FitSettings, usual_model
from gdcore.models.network import ACTIVATIONS
from gdcore.models.terms import Terms
from gdlab.lessons import OWN_TABLE, Lesson
from gdlab.patterns import PATTERNS
from gdlab.samples import Sample
from gdlab.state.address import EPOCHS, TABLE_KEYS, Address, Reader, as_text, on_or_off, one_of, parse_rate, within

MAX_LAYERS, MAX_NEURONS, MAX_INPUTS, MAX_DEGREE = 4, 8, 30, 12
POINTS, NOISE = Range("points", 10, 1000, whole=True), Range("noise", 0, 50)
HELD_OUT, PENALTY, DRAW = Range("holdout", 0, 90, whole=True), Range("penalty", 0, 10), Range("start", 1, 10**6, True)
KEYS = {"data", "points", "noise", "holdout", "seed", "hidden", "activation", "degree", "sines", "off", "l1", "l2"}
KEYS |= {
    "model",
    "loss",
    "optimizer",
    "rate",
    "schedule",
    "momentum",
    "batch",
    "epochs",
    "start",
    "standardise",
    *TABLE_KEYS,
}
USUAL: dict[str, Any] = dict(
    points=500, noise=5, holdout=30, hidden=(4,), optimizer="sgd", schedule="constant", batches=10, epochs=100
)
FOR_TABLES = dict(hidden=(8,), optimizer="adam", schedule="cosine")


def read_name(read: Reader) -> str:
    name: str = read.get("data", one_of([*PATTERNS, OWN_TABLE], {"blobs": "Two blobs"}), next(iter(PATTERNS)))
    return name


def read_sample(read: Reader, name: str, table: Lesson | None = None) -> Sample:
    usual = _usual(name)
    return Sample(
        name,
        points=read.get("points", within(POINTS), usual["points"]),
        noise=read.get("noise", within(NOISE), usual["noise"]),
        holdout=read.get("holdout", within(HELD_OUT), usual["holdout"]),
        seed=read.get("seed", within(limits.SEED), 0),
        table=table,
    )


def read_network(read: Reader, sample: Sample) -> FitSettings:
    usual, (data, _) = _usual(sample.name), sample.parts
    read.note_unknown(KEYS)
    model = read.get("model", one_of([usual_model(data)], OTHER_NAMES), usual_model(data))
    sines = read.get("sines", on_or_off, usual.get("sines", False)) and can_add_sines(sample)
    degree = read.get(
        "degree", within(Range("degree", 1, highest_degree(sample, sines), whole=True)), usual.get("degree", 1)
    )
    inputs = len(Terms.of(data, degree, sines))
    chosen = FitSettings(
        model,
        read.get("loss", one_of(MODELS[model].losses), None),
        read.get("standardise", on_or_off, True),
        degree,
        l1=read.get("l1", within(PENALTY), 0.0),
        l2=read.get("l2", within(PENALTY), 0.0),
        hidden=read.get("hidden", _parse_hidden, usual["hidden"]),
        activation=read.get("activation", one_of(ACTIVATIONS, {"linear": "none"}), "tanh"),
        draw=read.get("start", lambda text: 0 if text.strip().lower() in ("zeros", "0") else within(DRAW)(text), 1),
        sines=sines,
        without=read.get("off", lambda text: _parse_off(text, inputs), ()),
        optimizer=read.get("optimizer", one_of(OPTIMIZERS), usual["optimizer"]),
        schedule=read.get("schedule", one_of(SCHEDULES), usual["schedule"]),
        batch_size=min(len(data), read.get("batch", within(limits.BATCH_SIZE), max(10, len(data) // usual["batches"]))),
        epochs=read.get("epochs", within(EPOCHS), usual["epochs"]),
        seed=sample.seed,
        momentum=read.get("momentum", within(limits.MOMENTUM), None),
    )
    own_rate = usual.get("rate") if chosen.optimizer == usual["optimizer"] else None
    return replace(chosen, rate=read.get("rate", parse_rate, None) or own_rate or chosen.network_rate)


def write_network(sample: Sample, settings: FitSettings) -> Address:
    """Rare settings are written only where they are in use."""
    values: dict[str, object] = {"data": sample.name}
    values |= sample.table.source if sample.table else {"points": sample.points, "noise": sample.noise}
    values |= {"holdout": sample.holdout, "hidden": ",".join(map(str, settings.hidden or (0,)))}
    values |= {key: getattr(settings, key) for key in ("activation", "degree", "l1", "l2", "optimizer", "rate")}
    values |= {"schedule": settings.schedule, "batch": settings.batch_size, "epochs": settings.epochs}
    values |= {"seed": settings.seed, "start": settings.draw or "zeros"}
    rare = {
        "momentum": settings.momentum is not None and as_text(settings.momentum),
        "sines": settings.sines != _usual(sample.name).get("sines", False) and ("on" if settings.sines else "off"),
        "off": ",".join(str(k + 1) for k in settings.without),
        "loss": settings.loss != next(iter(MODELS[settings.model].losses)) and settings.loss,
        "standardise": not settings.standardise and "off",
    }
    return {key: as_text(value) for key, value in (values | {k: v for k, v in rare.items() if v}).items()}


def highest_degree(sample: Sample, sines: bool) -> int:
    data, degree = sample.parts[0], 1
    while degree < MAX_DEGREE and len(Terms.of(data, degree + 1, sines)) <= MAX_INPUTS:
        degree += 1
    return degree


def can_add_sines(sample: Sample) -> bool:
    return len(Terms.of(sample.parts[0], 1, sines=True)) <= MAX_INPUTS


def _usual(name: str) -> dict[str, Any]:
    return USUAL | (PATTERNS[name].usual if name in PATTERNS else FOR_TABLES)


def _counts(text: str) -> list[int]:
    return [within(Range("count", 0, 1000, whole=True))(word) for word in re.findall(r"[^\s,;()\[\]]+", text)]


def _parse_hidden(text: str) -> tuple[int, ...]:
    counts = [] if text.strip().lower() in ("0", "none") else _counts(text)
    if len(counts) > MAX_LAYERS or not all(1 <= count <= MAX_NEURONS for count in counts):
        raise InputError(f"it must be 0, or up to {MAX_LAYERS} layers of 1 to {MAX_NEURONS} neurons, such as 8,4.")
    return tuple(counts)


def _parse_off(text: str, inputs: int) -> tuple[int, ...]:
    positions = {count - 1 for count in _counts(text)}
    if not positions < set(range(inputs)):
        raise InputError(f"it must list inputs from 1 to {inputs}, and leave one on.")
    return tuple(sorted(positions))
