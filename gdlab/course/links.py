"""From a link in a course file to its run. Nothing is opened: the link is only read."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import parse_qsl

from gdcore.errors import InputError, Range
from gdcore.run import Run
from gdlab.lessons import Lesson
from gdlab.patterns import PATTERNS
from gdlab.samples import Sample
from gdlab.state.address import Address, Reader, one_of, within
from gdlab.state.network_address import read_network, read_sample, write_network
from gdlab.subjects import Subject, read_settings, read_subject, within_budget, write_settings

STRETCH = Range("stretch", 1e-6, 1e6)


def address_in(link: str) -> Address:
    query = link.partition("#")[0].rpartition("?")[2]
    return Reader(dict(parse_qsl(query, keep_blank_values=True))).address


@dataclass(frozen=True)
class Linked:
    source: Subject | Sample
    settings: Any
    is_stretched: bool = False  # so that no page can show it

    @classmethod
    def of(cls, link: str, changes: Address | None = None) -> Linked:
        """Raises InputError for a value that a page would replace by its default."""
        page, read = link.rpartition("?")[0].strip("/"), Reader(address_in(link) | (changes or {}))
        read.address.pop("present", None)
        if page.endswith(("race", "sweep")):
            raise InputError("A run must be a link to the front page or to Network, as those hold one run.")
        source: Subject | Sample
        if page.endswith("network"):
            source = read_sample(read, read.get("data", one_of(PATTERNS), next(iter(PATTERNS))))
            settings = read_network(read, source)
        else:
            source = read_subject(read)
            if isinstance(source, Lesson) and "stretch" in read.address:
                source = _stretched(source, read.get("stretch", within(STRETCH), 1))
                del read.address["stretch"]
            settings, cut = within_budget(source, read_settings(read, source))
            if cut:
                read.notes.append(cut)
        if read.notes:
            raise InputError(read.refusals[0] if read.refusals else read.notes[0])
        return cls(source, settings, "stretch" in address_in(link))

    @cached_property
    def run(self) -> Run:
        return self.source.train(self.settings)

    @property
    def place(self) -> tuple[str, Address]:
        """The page that shows it, and its address there."""
        if isinstance(self.source, Sample):
            return "network", write_network(self.source, self.settings)
        return "front", write_settings(self.source, self.settings)


@lru_cache(maxsize=256)
def _stretched(lesson: Lesson, factor: float) -> Lesson:
    """With x in other units."""
    data = lesson.data
    x_range = data.x_range and (factor * data.x_range[0], factor * data.x_range[1])
    return replace(lesson, data=replace(data, x=factor * data.x, x_range=x_range), home=None, pictures=())
