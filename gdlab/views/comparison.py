"""An experiment's runs, side by side on one player, drawn as they happen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html import escape

import streamlit as st

from gdcore.charts.animation import Animation, animate, together
from gdcore.charts.arithmetic import status, step_count
from gdcore.charts.look import Look
from gdcore.charts.network.frames import Picture, animate_network, shown_steps
from gdcore.charts.sheet import slot
from gdcore.charts.specs import Spec, of_part
from gdcore.run import Fit
from gdlab import player
from gdlab.experiments import Experiment
from gdlab.lessons import Lesson
from gdlab.setups import Sample
from gdlab.views import playback
from gdlab.views.network import playback as network

SECONDS = 9


@dataclass(frozen=True, eq=False)
class Part:
    animation: Animation
    specs: dict[str, Spec]
    status: list[str]


def show_runs(experiment: Experiment, on_end: Callable[[], None] | None) -> None:
    """With `on_end`, it starts to play."""
    packed, lines, specs = _prepared(experiment)
    player.player(packed, lines, on_end=on_end, autoplay=bool(on_end) and experiment.plays)
    with st.container(key="comparison"):
        playback.side_by_side(specs, *specs)


@cache
def _prepared(experiment: Experiment) -> tuple[player.Packed, str, dict[str, Spec]]:
    runs = [experiment.run(title) for title in experiment.runs]
    parts = [
        _network(run, k) if isinstance(source, Sample) else _lesson(source, run, k, experiment.charts)
        for k, (source, run) in enumerate(runs)
    ]
    if len({run.settings.loss for _, run in runs}) == 1:  # so that heights can be compared
        lows, highs = zip(*(part.animation.scene["loss_domain"] for part in parts), strict=True)
        for part in parts:
            part.animation.scene["loss_domain"] = [min(lows), max(highs)]

    titles = list(experiment.runs)
    lines = "".join(
        status([f"<b>{escape(title)}</b>", *part.status]) for title, part in zip(titles, parts, strict=True)
    )
    specs = {
        f"{name}-{k}": of_part(part.specs[name], k, titles[k])
        for names in zip(*(part.specs for part in parts), strict=True)
        for k, (name, part) in enumerate(zip(names, parts, strict=True))
    }
    return player.pack(together([part.animation for part in parts]), SECONDS), lines, specs


def _lesson(lesson: Lesson, run: Fit, part: int, charts: list[str]) -> Part:
    animation = animate(run, lesson.landscape(run.settings), lesson.home_for(run.settings))
    animation.scene.update(playback.picture_marks(lesson))
    specs = playback.specs_of(Look.of(run, as_it_happens=True))
    numbers = [f"{name} = {slot(f'{part}.p{axis}')}" for axis, name in enumerate(run.names)]
    numbers.append(f"loss {'=' if animation.exact_loss else '≈'} {slot(f'{part}.loss')}")
    return Part(animation, {name: specs[name] for name in charts}, [step_count(run, f"{part}."), *numbers])


def _network(run: Fit, part: int) -> Part:
    picture = Picture.usual(run)
    specs = network.specs_of(run, picture, as_it_happens=True)
    shown = {name: specs[name] for name in ("learned", "losses")}
    return Part(animate_network(run, shown_steps(run), picture), shown, network.status_parts(run, f"{part}."))
