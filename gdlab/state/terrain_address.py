"""The settings that a link to a landscape can hold."""

import re
from dataclasses import replace

import numpy as np

from gdcore.descent import settings as limits
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.settings import Settings
from gdcore.errors import InputError, Range
from gdlab.landscapes import FORMULA, LANDSCAPES, USUAL_FORMULA, Terrain, typed
from gdlab.state.address import (
    EPOCHS,
    KEYS,
    START,
    Address,
    Reader,
    as_text,
    one_of,
    parse_rate,
    read_pace,
    within,
    write_pace,
)

NOISE = Range("noise", 0, 1000)
LOST_PLUS = re.compile(r"(?<=[\w.)])\s+(?=[\w.(])")  # a + that is typed into an address arrives as a space


def read_terrain(read: Reader, name: str) -> Terrain:
    if name != FORMULA:
        return LANDSCAPES[name]
    terrain: Terrain = read.get("f", lambda text: typed(LOST_PLUS.sub("+", text).strip()), typed(USUAL_FORMULA))
    return terrain


def start_keys(terrain: Terrain) -> list[str]:
    """Its letters, unless one would be mistaken for another key."""
    return [name if name.islower() and name != "f" else f"start{k + 1}" for k, name in enumerate(terrain.formula.names)]


def read_descent(read: Reader, terrain: Terrain) -> Settings:
    keys = start_keys(terrain)
    read.note_unknown(KEYS | {"f", "noise", "steps", *keys})
    start = tuple(float(read.get(key, within(START), usual)) for key, usual in zip(keys, terrain.start, strict=True))
    try:
        terrain.formula.check_start(np.array(start))
    except InputError as error:
        start = terrain.start
        read.notes.append(f"The ball is back at its usual start. {error}")
    chosen = Settings(
        optimizer=read.get("optimizer", one_of(OPTIMIZERS), "sgd"),
        epochs=read.get("epochs", within(EPOCHS), read.get("steps", within(EPOCHS), terrain.steps)),
        noise=read.get("noise", within(NOISE), 0.0),
        seed=read.get("seed", within(limits.SEED), 0),
        start=start,
        **read_pace(read),
    )
    return replace(chosen, rate=read.get("rate", parse_rate, None) or terrain.usual_rate(chosen))


def write_descent(terrain: Terrain, settings: Settings) -> Address:
    values = {
        "data": terrain.name,
        **terrain.source,
        **dict(zip(start_keys(terrain), settings.start or (), strict=True)),
    }
    values |= {key: getattr(settings, key) for key in ("optimizer", "rate", "epochs", "noise", "seed")}
    return {key: as_text(value) for key, value in values.items()} | write_pace(settings)
