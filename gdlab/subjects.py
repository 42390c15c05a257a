"""What Lesson, Race and Sweep descend on: a lesson's data, or a landscape. These functions take either."""

from typing import Any

from gdcore.descent.settings import Settings
from gdcore.run import Run
from gdlab.landscapes import FORMULA, LANDSCAPES, Terrain
from gdlab.lessons import FRUITS, Lesson, built_in
from gdlab.server.budget import affordable
from gdlab.state import address, terrain_address
from gdlab.state.address import Address, Reader, one_of

type Subject = Lesson | Terrain


def names() -> list[str]:
    return [*built_in(), *LANDSCAPES, FORMULA]


def read_subject(read: Reader) -> Subject:
    """One of those that are built in."""
    name = read.get("data", one_of(names()), FRUITS)
    return built_in().get(name) or terrain_address.read_terrain(read, name)


def read_settings(read: Reader, subject: Subject) -> Any:
    return (
        address.read_settings(read, subject)
        if isinstance(subject, Lesson)
        else terrain_address.read_descent(read, subject)
    )


def write_settings(subject: Subject, settings: Any) -> Address:
    if isinstance(subject, Lesson):
        return address.write_settings(subject, settings)
    return terrain_address.write_descent(subject, settings)


def start_keys(subject: Subject, run: Run) -> list[str]:
    return list(run.names) if isinstance(subject, Lesson) else terrain_address.start_keys(subject)


def usual_rate(subject: Subject, settings: Any) -> float:
    return address.manual_rate(subject, settings) if isinstance(subject, Lesson) else subject.usual_rate(settings)


def within_budget(subject: Subject, settings: Any, share: float = 1) -> tuple[Any, str]:
    return affordable(settings, subject.rows, share * subject.share)


def train_as_linked(subject: Subject, settings: Settings) -> Run:
    """With the settings as they come back from a link: a batch larger than the data, say, becomes all rows."""
    link = write_settings(subject, within_budget(subject, settings)[0])
    return subject.train(read_settings(Reader(link), subject))
