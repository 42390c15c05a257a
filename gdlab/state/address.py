"""The table of settings that a link can hold, and the defaults for those it leaves out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from gdcore.analysis.cure import stable_rate, usual_rate
from gdcore.analysis.wording import rounded
from gdcore.data.columns import LARGEST
from gdcore.descent import settings as limits
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.schedules import SCHEDULES
from gdcore.errors import InputError, Range
from gdcore.models.catalogue import MODELS, OTHER_NAMES
from gdcore.models.fitting import FitSettings
from gdlab.lessons import Lesson

type Address = dict[str, str]
EPOCHS = Range("epochs", 1, 20_000, whole=True)
USUAL_MOMENTUM = 0.9
START = Range("start", -LARGEST, LARGEST)
START_KEYS = tuple(name for model in MODELS.values() for name in model.parameters)
RACE_KEYS = tuple(f"run{k}" for k in range(1, 7))
PAGE_KEYS = (*RACE_KEYS, "axis", "colour", "against", "view")  # how pages show a run; each passes the others' along
NEW_LANDSCAPE = ("rate", *START_KEYS)  # these mean something else on another landscape
KEYS = {
    "data",
    "model",
    "loss",
    "optimizer",
    "batch",
    "epochs",
    "seed",
    "standardise",
    "momentum",
    "schedule",
    *PAGE_KEYS,
    *NEW_LANDSCAPE,
}
TABLE_KEYS = {"file", "sheet", "encoding", "header", "out", "in", "decimal", "dates"}  # how an upload was read
TABLE_KEYS |= {"x", *(f"x{k}" for k in range(2, 51)), "y", "kind", "one", "holdout"}  # and what was chosen from it


def columns_in(address: Address) -> Address:
    """The keys that say which table is meant, how it is read, and which of its columns are used."""
    return {key: text for key, text in address.items() if key in TABLE_KEYS and key != "holdout"}


def simplified(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def one_of(names: Iterable[str], other_names: Mapping[str, str] | None = None) -> Callable[[str], str]:
    known = {simplified(name): name for name in names}

    def parse(text: str) -> str:
        text = (other_names or {}).get(simplified(text), text)
        if simplified(text) not in known:
            raise InputError(f"it must be one of {', '.join(known.values())}.")
        return known[simplified(text)]

    return parse


def within(allowed: Range) -> Callable[[str], Any]:
    def parse(text: str) -> float | int:
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            raise InputError(f"it must be a number, written like {3 if allowed.whole else 0.05}.") from None
        replace(allowed, name="it").check(value)
        return int(value) if allowed.whole else value

    return parse


def on_or_off(text: str) -> bool:
    return one_of(("on", "off"))(text) == "on"


def parse_rate(text: str) -> float | None:
    return None if text.strip().lower() == "auto" else float(within(limits.RATE)(text))


class Reader:
    """Reads values from an address, and notes each one that it could not use."""

    def __init__(self, address: Mapping[str, str]) -> None:
        self.address = {key.strip().lower(): text for key, text in address.items()}
        self.notes: list[str] = []
        self.refusals: list[str] = []  # the same, for where no default may be taken

    def get(self, key: str, parse: Callable[[str], Any], default: Any) -> Any:
        if key in self.address:
            try:
                return parse(self.address[key])
            except InputError as error:
                self.notes.append(f"The link's {key} ({self.address[key][:40]}) was replaced by the default: {error}")
                self.refusals.append(f"The {key} cannot be {self.address[key][:40]!r}: {error}")
        return default

    def note_unknown(self, known: set[str]) -> None:
        if unknown := [key[:40] for key in self.address if key not in known]:
            self.notes.append(f"The link's {', '.join(unknown[:5])} is not a setting, and was ignored.")


def read_pace(read: Reader) -> dict[str, Any]:
    """None stands for the usual one."""
    momentum = read.get("momentum", within(limits.MOMENTUM), USUAL_MOMENTUM)
    schedule = read.get("schedule", one_of(SCHEDULES), "constant")
    return {
        "momentum": None if momentum == USUAL_MOMENTUM else momentum,
        "schedule": None if schedule == "constant" else schedule,
    }


def write_pace(settings: limits.Settings) -> Address:
    return {key: as_text(value) for key in ("momentum", "schedule") if (value := getattr(settings, key)) is not None}


def read_settings(read: Reader, lesson: Lesson) -> FitSettings:
    """Earlier settings decide the defaults of later ones."""
    usual, data = lesson.defaults, lesson.data
    read.note_unknown(KEYS | TABLE_KEYS)
    model = read.get("model", one_of(lesson.models, OTHER_NAMES), usual.model)
    loss = read.get("loss", one_of(MODELS[model].losses), usual.loss if model == usual.model else None)
    standardise = read.get("standardise", on_or_off, usual.standardise) and MODELS[model].bias is not None
    optimizer = read.get("optimizer", one_of(OPTIMIZERS), usual.optimizer)
    chosen = replace(usual, model=model, loss=loss, standardise=standardise, optimizer=optimizer, **read_pace(read))

    native = lesson.is_native(chosen)
    defaults = zip(MODELS[model].parameters, (native and usual.start) or MODELS[model].start or (0, 0), strict=False)
    start = tuple(float(read.get(name, within(START), value)) for name, value in defaults)
    chosen = replace(chosen, start=start)
    rate = read.get("rate", parse_rate, usual.rate if native else None if standardise else manual_rate(lesson, chosen))
    if rate is None and optimizer != "sgd":
        rate = manual_rate(lesson, chosen)
        if "rate" in read.address:
            read.notes.append(f"The automatic rate needs SGD, so {OPTIMIZERS[optimizer].title} uses {rate:g}.")
    return replace(
        chosen,
        rate=rate,
        schedule=chosen.schedule if rate else None,  # the automatic rate has its own
        batch_size=min(len(data), read.get("batch", within(limits.BATCH_SIZE), usual.batch_size)),
        epochs=read.get("epochs", within(EPOCHS), usual.epochs),
        seed=read.get("seed", within(limits.SEED), usual.seed),
    )


def write_settings(lesson: Lesson, settings: FitSettings) -> Address:
    start = zip(MODELS[settings.model].parameters, settings.start or (0, 0), strict=True)
    values = {
        "data": lesson.name,
        **lesson.source,
        "model": settings.model,
        "loss": settings.loss,
        "optimizer": settings.optimizer,
        "rate": settings.rate or "auto",
        "batch": settings.batch_size,
        "epochs": settings.epochs,
        "seed": settings.seed,
        **dict(start),
        "standardise": "on" if settings.standardise else "off",
    }
    return {key: as_text(value) for key, value in values.items()} | write_pace(settings)


def as_text(value: object) -> str:
    """Floats keep every digit, and lose the plus sign, which an address would turn into a space."""
    return (
        repr(float(value)).removesuffix(".0").replace("+", "").replace("e-0", "e-")
        if isinstance(value, float)
        else str(value)
    )


def manual_rate(lesson: Lesson, settings: FitSettings) -> float:
    """A fixed rate that suits the optimizer and is well inside the stable range."""
    objective = lesson.objective(settings)
    sgd_rate = (lesson.is_native(settings) and lesson.defaults.rate) or rounded(stable_rate(objective) / 10, 1)
    rate = usual_rate(objective, settings, sgd_rate)
    return min(max(rate, limits.RATE.low), limits.RATE.high)
