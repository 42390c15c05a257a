"""The runs of a race: from the address to their settings, and within the page's limits to their records."""

from dataclasses import replace

from gdcore.analysis.race import AXES
from gdcore.charts.colours import LETTERS
from gdcore.descent import settings as limits
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.settings import Settings
from gdcore.errors import InputError
from gdcore.run import Run
from gdlab.state.address import RACE_KEYS, Address, Reader, as_text, one_of, within
from gdlab.subjects import Subject, usual_rate, within_budget

BUDGET_SHARE = 0.4  # of a single run's, for each racer
KEYS = dict(zip(LETTERS, RACE_KEYS, strict=True))


def racer_text(settings: Settings) -> str:
    return f"{settings.optimizer},{as_text(settings.rate)},{settings.batch_size}"


def read_racers(read: Reader, lesson: Subject, shared: Settings) -> dict[str, Settings]:
    """The runs that the address holds, by letter; if it holds none, one for each optimizer."""

    def parse(text: str) -> Settings:
        text += ",1" * (text.count(",") == 1 and lesson.rows == 1)
        if text.count(",") != 2:
            raise InputError("it must be an optimizer, a rate and a batch size, such as adam,0.1,10.")
        optimizer, rate, size = text.split(",")
        batch_size = min(lesson.rows, within(limits.BATCH_SIZE)(size))
        return replace(
            shared, optimizer=one_of(OPTIMIZERS)(optimizer), rate=within(limits.RATE)(rate), batch_size=batch_size
        )

    usual = {letter: usual_racer(lesson, shared, letter) for letter in LETTERS}
    named = [letter for letter in LETTERS if KEYS[letter] in read.address] or LETTERS
    return {letter: read.get(KEYS[letter], parse, usual[letter]) for letter in named}


def usual_racer(lesson: Subject, shared: Settings, letter: str) -> Settings:
    racer = replace(shared, optimizer=list(OPTIMIZERS)[LETTERS.index(letter) % len(OPTIMIZERS)])
    return replace(racer, rate=usual_rate(lesson, racer))


def race_keys(racers: dict[str, Settings]) -> Address:
    return {KEYS[letter]: racer_text(racer) for letter, racer in racers.items()}


def race_address(read: Reader, lesson: Subject, shared: Settings, own: Address) -> Address:
    """The usual six are left out, so that their rates can follow the landscape."""
    racers = race_keys(read_racers(read, lesson, shared)) if own.keys() & RACE_KEYS else {}
    others = {key: text for key, text in own.items() if key not in RACE_KEYS}
    return others | racers | {"axis": read.get("axis", one_of(AXES), "steps")}


def race(lesson: Subject, racers: dict[str, Settings], axis: str) -> tuple[dict[str, Run], str]:
    """No run is cut short of the effort that another may spend."""
    afforded = {letter: within_budget(lesson, racer, BUDGET_SHARE)[0] for letter, racer in racers.items()}
    notes = [
        f"Run {letter} uses batches of {settings.batch_size:,}, as smaller ones would take too many steps."
        for letter, settings in afforded.items()
        if settings.batch_size != racers[letter].batch_size
    ]
    limiting = min(afforded, key=lambda letter: afforded[letter].epochs)
    epochs, wanted = afforded[limiting].epochs, racers[limiting].epochs
    if axis == "rows":
        afforded = {letter: replace(settings, epochs=epochs) for letter, settings in afforded.items()}
    if epochs < wanted and all(settings.epochs == epochs for settings in afforded.values()):
        notes.append(
            f"All runs were cut to {epochs:,} of {wanted:,} epochs, to keep the race fair: that is all the work that "
            f"run {limiting} may do here. Raise its batch size, or lower the epochs."
        )
    elif epochs < wanted:
        notes += [
            f"Run {letter} was cut to {settings.epochs:,} of {wanted:,} epochs, which is all that it may do here."
            for letter, settings in afforded.items()
            if settings.epochs < wanted
        ]
    return {letter: lesson.train(settings) for letter, settings in afforded.items()}, " ".join(notes)
