"""The answer for a photo, the same on the page and on the command line."""

from dataclasses import dataclass
from functools import cache

from gdcore.analysis.export import as_csv
from gdcore.photos.classifier import Classifier, Verdict, green_verdict
from gdcore.photos.fruit import fruit_verdict
from gdcore.photos.photo import Photo
from gdcore.run import Fit
from gdlab.lessons import FRUITS, Lesson, built_in
from gdlab.server.networks import FOR_TEACHING


@dataclass(frozen=True)
class Answer:
    best: Verdict | None  # None while the network has yet to look
    green: Verdict | None = None  # the learner's own neuron
    note: str = ""  # why the two differ, or why the best is not sure

    def record(self, photo: Photo) -> dict[str, object]:
        return {
            "file": photo.name,
            "green": photo.green,
            "label": self.best and self.best.label,
            "probability": self.best and self.best.probability,
            "curve_label": self.green and self.green.label,
            "curve_probability": self.green and self.green.probability,
            "note": self.note,
        }


OUT_OF_DATE = "The model is out of date."
WAITING = "The network has not looked at it yet."


def as_results_csv(records: list[dict[str, object]]) -> str:
    header = ["file", "green", "label", "probability", "curve_label", "curve_probability", "note", "error"]
    return as_csv(header, ([record.get(name) for name in header] for record in records))


@cache
def lesson_run() -> Fit:
    """The fruit lesson, trained at its defaults."""
    lesson = built_in()[FRUITS]
    return lesson.train(lesson.defaults)


def own_answer(photo: Photo, classifier: Classifier) -> Answer:
    if photo.features is None:
        return Answer(None, note=WAITING)
    verdict = classifier.verdict(photo.features, FOR_TEACHING.load())
    return Answer(verdict, note=verdict.reason)


def lesson_answer(photo: Photo, lesson: Lesson, run: Fit, offline: bool) -> Answer:
    """The best answer to be had, beside that of the sigmoid in `run`. `offline`: no network is coming."""
    green = green_verdict(photo, run, lesson.palettes) if run.objective.model.is_probability else None
    if lesson.classifier:
        best = own_answer(photo, lesson.classifier).best
    elif photo.features is not None:
        best = fruit_verdict(photo.features)
    else:
        best = green_verdict(photo, lesson_run(), built_in()[FRUITS].palettes) if offline else None

    if best is None:
        return Answer(None, green, WAITING)
    if green is None or green.label == best.label:
        return Answer(best, green, best.reason)
    if green.label is None:
        return Answer(best, green, f"The curve cannot tell. {green.reason}")
    cause = "the network also sees shape and texture" if photo.features is not None else "it is fitted differently"
    return Answer(best, green, f"{best.reason} The curve disagrees: it sees only green, and {cause}.".strip())
