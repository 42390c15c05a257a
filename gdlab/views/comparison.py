"""An experiment's runs, side by side on one player, drawn as they happen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdcore.charts.animation import Animation, animate, together
from gdcore.charts.arithmetic import network_status, status, surface_status
from gdcore.charts.look import Look
from gdcore.charts.network.frames import Picture, animate_network, shown_steps
from gdcore.charts.player import pack
from gdcore.charts.show import Show
from gdcore.charts.shows import network_specs, surface_specs
from gdcore.charts.specs import Spec, of_part
from gdcore.run import Fit
from gdlab.course.experiments import Experiment
from gdlab.samples import Sample
from gdlab.subjects import Subject
from gdlab.views import playback, player
from gdlab.views.layout import side_by_side

SECONDS = 9


@dataclass(frozen=True, eq=False)
class Part:
    animation: Animation
    specs: dict[str, Spec]
    status: list[str]


def show_runs(experiment: Experiment, on_end: Callable[[], None] | None) -> DeltaGenerator:
    """With `on_end`, it starts to play. Returns the place for the answer, which is under the first charts."""
    show, count = _show_of(experiment), max(2, len(experiment.runs))
    player.player(show, on_end=on_end if experiment.plays else None, autoplay=bool(on_end) and experiment.plays)
    side_by_side(show.specs, *list(show.specs)[:count])
    place = st.container()
    side_by_side(show.specs, *list(show.specs)[count:])
    player.offer_file_alone(lambda: show)
    return place


@lru_cache(maxsize=32)
def _show_of(experiment: Experiment) -> Show:
    runs = [(linked.source, linked.run) for linked in experiment.linked.values()]
    parts = [
        _network(cast(Fit, run), k) if isinstance(source, Sample) else _lesson(source, run, k, experiment.charts)
        for k, (source, run) in enumerate(runs)
    ]
    if len({getattr(run.settings, "loss", None) for _, run in runs}) == 1:  # so that heights can be compared
        lows, highs = zip(*(part.animation.scene["loss_domain"] for part in parts), strict=True)
        for part in parts:
            part.animation.scene["loss_domain"] = [min(lows), max(highs)]

    titles = list(experiment.runs)
    lines = "".join(
        status([f"<b>{escape(title)}</b>", *part.status]) for title, part in zip(titles, parts, strict=True)
    )
    in_turn = sorted((place, k, name) for k, part in enumerate(parts) for place, name in enumerate(part.specs))
    specs = {f"{name}-{k}": of_part(parts[k].specs[name], k, titles[k]) for _, k, name in in_turn}
    animation = together([part.animation for part in parts])
    if not experiment.plays:
        animation = Animation(animation.scene, {name: column[:1] for name, column in animation.frames.items()})
    return Show(pack(animation, SECONDS), lines, specs)


def _lesson(lesson: Subject, run: Any, part: int, charts: list[str]) -> Part:
    animation = animate(run, lesson.landscape(run.settings), lesson.home_for(run.settings))
    animation.scene.update(playback.picture_marks(lesson))
    specs = surface_specs(run, Look.of(run, as_it_happens=True))
    shown = {name: specs[name] for name in charts if name in specs}
    return Part(animation, shown, surface_status(run, animation.exact_loss, f"{part}."))


def _network(run: Fit, part: int) -> Part:
    picture = Picture.usual(run)
    specs = network_specs(run, picture, as_it_happens=True)
    shown = {name: specs[name] for name in ("learned", "losses")}
    return Part(animate_network(run, shown_steps(run), picture), shown, network_status(run, f"{part}."))
