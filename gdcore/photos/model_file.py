"""A classifier as one JSON file. docs/formats.md describes it."""

import json
from typing import Any

import numpy as np

from gdcore.arrays import Array
from gdcore.errors import InputError
from gdcore.files import Source, read_bytes
from gdcore.photos import mobilenet
from gdcore.photos.classifier import Classifier, Neuron, is_readable

FORMAT = "gdlab-model"
VERSION = 1
MAX_MB = 10


def dumps(classifier: Classifier) -> str:
    classes = [
        {
            "name": neuron.name,
            "bias": neuron.bias,
            "least_likeness": neuron.least_likeness,
            "imagenet_classes": neuron.imagenet_classes,
            "weights": neuron.weights.tolist(),
            "centre": neuron.centre.tolist(),
        }
        for neuron in classifier.neurons
    ]
    saved = {"format": FORMAT, "version": VERSION, "network": mobilenet.NAME, "knows_others": classifier.knows_others}
    return json.dumps(saved | {"classes": classes}, separators=(",", ":")) + "\n"


def is_model(source: Source) -> bool:
    """Whether a file says that it is a model, of any version."""
    try:
        _parse(source)
    except InputError:
        return False
    return True


def load(source: Source) -> Classifier:
    saved = _parse(source)
    version = saved.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"The model has format version {version}, newer than this program's {VERSION}. Update it.")
    try:
        _require(version == VERSION, "its version is unknown")
        _require(saved["network"] == mobilenet.NAME, f"it is not made for the network {mobilenet.NAME}")
        _require(isinstance(saved["knows_others"], bool), "knows_others must be true or false")
        classifier = Classifier(tuple(map(_neuron, saved["classes"])), saved["knows_others"])
        _require(len(set(classifier.classes)) == len(classifier.neurons), "two classes have the same name")
        _require(len(classifier.neurons) + classifier.knows_others >= 2, "it needs two or more classes")
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"The model file is damaged: {cause}. Download or train it again.") from error
    return classifier


def _parse(source: Source) -> dict[str, Any]:
    data = read_bytes(source, MAX_MB)
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError("The model file is damaged, or is not JSON. Download or train it again.") from error
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("This is not a Gradient Descent Lab model. Make one with `gdlab train` or the Teach page.")
    return saved


def _neuron(saved: dict[str, Any]) -> Neuron:
    name, hints = saved["name"], tuple(saved["imagenet_classes"])
    _require(is_readable(name), "a class has no readable name")
    _require(all(type(hint) is int and 0 <= hint < 1000 for hint in hints), "an ImageNet class is not from 0 to 999")
    weights, centre = (_numbers(saved, key, (mobilenet.FEATURES,)) for key in ("weights", "centre"))
    bias, least_likeness = (float(_numbers(saved, key, ())) for key in ("bias", "least_likeness"))
    return Neuron(name, weights, bias, centre, least_likeness, hints)


def _numbers(saved: dict[str, Any], key: str, shape: tuple[int, ...]) -> Array:
    values = np.array(saved[key], dtype=float)
    wanted = f"{shape[0]} finite numbers" if shape else "a finite number"
    _require(values.shape == shape and bool((np.abs(values) < 1e30).all()), f"{key} must be {wanted}")
    return values


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)
