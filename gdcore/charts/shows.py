"""From runs to what plays them. The dashboard, a notebook and a saved file all come this way."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from html import escape
from typing import Any

from gdcore.analysis.landscape import Landscape, View
from gdcore.analysis.race import AXES, loss_floor
from gdcore.analysis.sketch import landscape_of
from gdcore.analysis.wording import batch_sizes_in_use, number
from gdcore.charts.animation import Animation, animate, animate_loss
from gdcore.charts.arithmetic import network_status, status, status_line, step_sums
from gdcore.charts.colours import CLASSES, INK, LETTERS, RACERS
from gdcore.charts.look import Look
from gdcore.charts.network.frames import Picture, animate_network, has_diagram, labels_of, shown_steps
from gdcore.charts.player import pack, pack_sheet
from gdcore.charts.race_frames import animate_race
from gdcore.charts.sheet import slot
from gdcore.charts.show import Show
from gdcore.charts.specs import Spec, blank, filled_in
from gdcore.run import Fit, Run
lazy from gdcore.charts.lesson import lesson_charts
lazy from gdcore.charts.network.charts import network_charts
lazy from gdcore.charts.race import race_charts


def show_of(run: Run, solid: bool = False) -> Show:
    """The most that can be drawn of any run."""
    if len(run.names) <= 2 and (not isinstance(run, Fit) or (run.data.x.shape[1] == 1 and run.objective.model.curve)):
        return surface_show(run, landscape_of(run.objective), solid=solid)
    if isinstance(run, Fit) and len(run.classes or ()) <= len(CLASSES):
        picture = Picture.usual(run)
        return network_show(run, animate_network(run, shown_steps(run), picture), picture)
    look = replace(Look.of(run), names=run.names[:2], model=None)
    return Show(pack(animate_loss(run)), status_line(run, exact_loss=True), {"loss": surface_specs(run, look)["loss"]})


def surface_show(
    run: Run,
    landscape: Landscape,
    home: View | None = None,
    sum_name: str = "",
    solid: bool = False,
) -> Show:
    look = Look.of(run, solid=solid)
    animation = animate(run, landscape, home, look.solid)
    if sum_name:
        animation.frames["total_loss"] = animation.frames["loss"] * run.objective.rows
    has_every_step = len(run.steps) == run.steps[-1] + 1
    sums = pack_sheet(*step_sums(run, animation.frames)) if has_every_step else None
    specs = landscape.remember("specs", look, lambda: surface_specs(run, look), most=2)
    return Show(pack(animation), status_line(run, animation.exact_loss, sum_name), specs, sums)


def network_show(run: Fit, animation: Animation, picture: Picture, name: str = "") -> Show:
    line = status(network_status(run, exact=animation.exact_loss))
    return Show(pack(animation, name=name), line, network_specs(run, picture))


def race_show(
    runs: Mapping[str, Run],
    landscape: Landscape,
    axis: str = "steps",
    home: View | None = None,
    solid: bool = False,
    titles: Mapping[str, str] | None = None,
) -> Show:
    """`runs` and `titles` are by letter."""
    look = replace(Look.of(next(iter(runs.values())), solid=solid), is_signed=loss_floor(runs) is None)
    chips = [chip(letter, escape(title)) for letter, title in (titles or racer_titles(runs)).items()]
    line = status([f"{AXES[axis].capitalize()}: {slot('taken', 0)}", *chips])
    return Show(pack(animate_race(runs, landscape, axis, home, look.solid)), line, _race_specs(look, axis))


def chip(letter: str, text: str = "") -> str:
    style = f"background:{RACERS[LETTERS.index(letter)]};color:{INK};border-radius:1em;padding:1px 7px"
    return f"<b style='{style}'>{letter}</b> {text}"


def racer_titles(runs: Mapping[str, Run]) -> dict[str, str]:
    """Each run's optimizer and, if another has it too, its rate and batch size."""
    titles = {letter: run.epoch_optimizer[0].title for letter, run in runs.items()}
    shared = [letter for letter, title in titles.items() if list(titles.values()).count(title) > 1]
    for letter in shared:
        rows, size = runs[letter].objective.rows, runs[letter].settings.batch_size
        titles[letter] += f", rate {number(runs[letter].epoch_rate[0])}"
        titles[letter] += f", batch {batch_sizes_in_use(rows, size)}" * (rows > 1)
    return titles


# The charts hold no data, so each is built once. Altair loads only then, after a page's first words are on the screen.


def surface_specs(run: Run, look: Look) -> dict[str, Spec]:
    specs = _surface_specs(look)
    if isinstance(run, Fit) and "fit" in specs:
        return specs | {"fit": filled_in(specs["fit"], run.data.x_name, run.data.y_name)}
    return specs


@lru_cache(maxsize=64)
def _surface_specs(look: Look) -> dict[str, Spec]:
    return _as_specs(lesson_charts(look, blank(0), blank(1)))


def network_specs(
    run: Fit, picture: Picture, by_gradient: bool = False, as_it_happens: bool = False
) -> dict[str, Spec]:
    titles, colours = labels_of(run, picture)
    look = picture.kind, len(colours), len("".join(colours)) < 16, bool(run.test), by_gradient, as_it_happens
    specs = _network_specs(*look)
    specs = specs | {"learned": filled_in(specs["learned"], *titles, *colours)}
    return {name: spec for name, spec in specs.items() if name != "network" or has_diagram(run)}


@lru_cache(maxsize=64)
def _network_specs(*look: Any) -> dict[str, Spec]:
    return _as_specs(network_charts(*look))


@lru_cache(maxsize=32)
def _race_specs(look: Look, axis: str) -> dict[str, Spec]:
    return _as_specs(race_charts(look, axis))


def _as_specs(charts: Mapping[str, Any]) -> dict[str, Spec]:
    return {name: chart.to_dict(validate=False) for name, chart in charts.items()}
