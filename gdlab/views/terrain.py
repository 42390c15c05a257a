"""The controls and the words that are a landscape's own."""

from html import escape

import streamlit as st

from gdcore.analysis.wording import number
from gdcore.descent.settings import Settings
from gdcore.errors import InputError
from gdcore.models.formula import FUNCTIONS, MAX_LENGTH, FormulaError
from gdcore.run import Run
from gdlab.landscapes import Terrain, typed
from gdlab.state.terrain_address import start_keys
from gdlab.state.visit import visit
from gdlab.views import controls
from gdlab.views.binding import bound, shown
from gdlab.views.controls import slider_range
from gdlab.views.text import literal

NOISES = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0)


def formula_box(terrain: Terrain) -> None:
    """A mistake stays in the box, and out of the address, so that the last good surface stays too."""

    def use(text: str) -> None:
        st.session_state["draft"] = terrain.text, text
        if _mistake(text) is None:
            forget_draft()
            stale = ("rate", *start_keys(terrain))
            visit().change("f", text.strip(), resets=stale)

    beside, draft = st.session_state.get("draft", (None, None))
    text = draft if beside == terrain.text else terrain.text
    about = f"Use + − * / ^, brackets, pi, and {', '.join(FUNCTIONS)}. Write 2*a, not 2a."
    st.text_input("Formula", max_chars=MAX_LENGTH, help=about, **shown("formula", text, use))
    if error := _mistake(text):
        st.error(literal(f"{error} The last good surface is still on show."))
    elif "e" in terrain.formula.names:
        st.info("Here e is a parameter, like any letter. For the number e to the power x, write exp(x).")
    if isinstance(error, FormulaError):
        before, at, after = text[: error.place - 1], text[error.place - 1 : error.place] or "␣", text[error.place :]
        st.html(f"<code style='color:inherit'>{escape(before)}<mark>{escape(at)}</mark>{escape(after)}</code>")


def forget_draft() -> None:
    st.session_state.pop("draft", None)


def _mistake(text: str) -> InputError | None:
    try:
        typed(text)
    except InputError as error:
        return error
    return None


def main_controls(terrain: Terrain, settings: Settings, without: tuple[str, ...]) -> None:
    for name, key, value, ends in zip(
        terrain.formula.names, start_keys(terrain), settings.start or (), terrain.home, strict=True
    ):
        widget = slider_range(value, *ends) | bound(key, value, alone=True)
        st.slider(f"Start {name}", help="Descent begins from here.", **widget)
    if "optimizer" not in without:
        controls.optimizer(str(settings.optimizer), resets=("rate",))
    if "rate" not in without:
        controls.rate(settings.rate or 1, stable=terrain.usual_rate(settings))
    controls.epochs(settings.epochs, label="Steps")


def rare_controls(settings: Settings, without: tuple[str, ...]) -> None:
    controls.pace(settings, without)
    about = "Adds random error of this size to each gradient, as mini-batches do. It can shake the ball free."
    noises = sorted({*NOISES, settings.noise})
    st.select_slider("Noise on the gradient", noises, format_func=number, help=about, **bound("noise", settings.noise))


def reading_guide(run: Run) -> str:
    text = "Paler is lower. " * (len(run.names) == 2)
    return text + "The gradient on show includes the noise." * bool(run.settings.noise)
