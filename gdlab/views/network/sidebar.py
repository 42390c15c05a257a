"""The Network page's sidebar: from the address to data and a network, with a control for each setting."""

import streamlit as st

from gdcore.charts.colours import CLASSES
from gdcore.models.catalogue import MODELS
from gdcore.models.fitting import FitSettings
from gdcore.models.network import ACTIVATIONS
from gdlab.lessons import OWN_TABLE, Lesson
from gdlab.patterns import PATTERNS
from gdlab.samples import Sample
from gdlab.state import network_address as link
from gdlab.state.address import Reader, columns_in
from gdlab.state.visit import visit
from gdlab.views import controls
from gdlab.views.binding import among, bound, shown
from gdlab.views.shell import open_page
from gdlab.views.sidebar import show_notes
from gdlab.views.text import literal
lazy from gdlab.views.table.linked import bring_example

PENALTIES = (0.0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0)


def choose_sample(read: Reader) -> Sample:
    """Stops the page if the address names a table that this visitor has not brought, or that is too large for it."""
    name = link.read_name(read)
    st.sidebar.selectbox(
        "Data set", **among([*PATTERNS, OWN_TABLE], shown("data", name, lambda new: visit().go_to({"data": new})))
    )
    table = _own_table(read) if name == OWN_TABLE else None
    sample = link.read_sample(read, name, table)
    return visit().remember("sample", sample, lambda: sample)


def _own_table(read: Reader) -> Lesson:
    own = {key: read.address.pop(key) for key in ("holdout",) if key in read.address}  # this page holds rows out itself
    bring_example(read)
    read.address |= own
    table = visit().own.lessons.get(OWN_TABLE)
    wanted = columns_in(read.address)
    is_another = table is not None and bool(wanted) and wanted != columns_in(table.source)
    if table is None or is_another:
        problem = f"This needs the table {wanted['file']}, with the link's columns." if "file" in wanted else ""
        problem = f"{problem} Bring a table and choose its columns on Your table, then press Watch descent there."
    elif table.data.x.shape[1] > link.MAX_INPUTS or len(table.data.classes or ()) > len(CLASSES):
        problem = f"This page draws at most {link.MAX_INPUTS} input columns and {len(CLASSES)} classes. Choose fewer."
    else:
        return table
    visit().publish(visit().address)
    st.info(literal(problem))
    with st.container(horizontal=True):
        if st.button("Go to Your table", icon=":material/table:"):
            open_page("table", {"data": OWN_TABLE, **wanted} if wanted else None)
        if is_another:
            st.button("Use the table that is there now", on_click=visit().go_to, args=({"data": OWN_TABLE},))
    st.stop()


def choose_network(read: Reader, sample: Sample) -> FitSettings:
    settings = link.read_network(read, sample)
    visit().publish(link.write_network(sample, settings))
    show_notes(read)
    with st.sidebar:
        _layers(settings)
        controls.rate(settings.rate or 1, stable=0.1)
        with st.expander("Inputs"):
            _inputs(sample, settings)
        with st.expander("Penalty"):
            st.caption("A price on large weights, added to the loss. L2 keeps them small; L1 drives some to zero.")
            for key, value in (("l2", settings.l2), ("l1", settings.l1)):
                options = sorted({*PENALTIES, value})
                st.select_slider(f"{key.upper()} penalty", options, format_func="{:g}".format, **bound(key, value))
        with st.expander("Descent"):
            _descent(sample, settings)
        st.button(
            "Reset the settings", icon=":material/restart_alt:", on_click=visit().go_to, args=({"data": sample.name},)
        )
    return settings


def sample_controls(sample: Sample) -> None:
    with st.sidebar.expander("Change the data"):
        if not sample.table:
            st.number_input("Points", 10, int(link.POINTS.high), step=10, **bound("points", sample.points, ("batch",)))
            about = "Random error, as a share of the data's spread."
            st.slider("Noise (%)", 0.0, 50.0, step=1.0, format="%g", help=about, **bound("noise", float(sample.noise)))
        about = "Rows that descent never sees, to test the network on."
        st.slider("Held out (%)", 0, 90, step=5, help=about, **bound("holdout", sample.holdout, ("batch",)))
        controls.seed(sample.seed, "Decides the points, which are held out, the start and the batches.")


def _layers(settings: FitSettings) -> None:
    hidden = list(settings.hidden or ())

    def use(sizes: list[int]) -> None:
        visit().change("hidden", ",".join(map(str, sizes)) or "0")

    st.slider(
        "Hidden layers",
        0,
        link.MAX_LAYERS,
        help="Layers of neurons between the inputs and the answer. With none, the network is a single neuron.",
        **shown("layers", len(hidden), lambda count: use((hidden + (hidden[-1:] or [4]) * count)[:count])),
    )
    with st.container():
        for k, size in enumerate(hidden):
            widget = shown(f"neurons{k}", size, lambda new, k=k: use([*hidden[:k], new, *hidden[k + 1 :]]))  # type: ignore[misc]
            st.slider(f"Neurons in layer {'ABCD'[k]}", 1, link.MAX_NEURONS, **widget)
    st.selectbox(
        "Activation",
        format_func=lambda name: ACTIVATIONS[name].title,
        disabled=not hidden,
        help="How each hidden neuron bends its weighted sum. Without a bend, a network can only draw straight lines.",
        **among(ACTIVATIONS, bound("activation", settings.activation)),
    )


def _inputs(sample: Sample, settings: FitSettings) -> None:
    highest = link.highest_degree(sample, settings.sines)
    about = "Adds the columns' powers and products up to this degree, as inputs."
    st.slider(
        "Degree", 1, max(2, highest), disabled=highest == 1, help=about, **bound("degree", settings.degree, ("off",))
    )
    sines = bound("sines", settings.sines, ("off",), text=lambda on: "on" if on else "off")
    st.toggle("Their sines too", disabled=not link.can_add_sines(sample), **sines)
    controls.inputs_in_use(
        sample.parts[0], settings, visit().address.get("off", ""), lambda off: visit().change("off", off)
    )


def _descent(sample: Sample, settings: FitSettings) -> None:
    controls.optimizer(str(settings.optimizer), resets=("rate",))
    controls.pace(settings)
    controls.batch_size(settings.batch_size, len(sample.parts[0]))
    controls.epochs(settings.epochs)
    st.selectbox(
        "Start",
        format_func=lambda draw: f"Random weights {draw}" if draw else "All zeros",
        help="The weights that descent begins from. Another start can end in another valley.",
        **among(
            sorted({*range(6), settings.draw}, key=lambda draw: draw or float("inf")), bound("start", settings.draw)
        ),
    )
    controls.loss(MODELS[settings.model], settings.loss)
    about = "Shift and stretch the inputs, and a y of numbers, to mean 0 and spread 1."
    st.toggle(
        "Standardise", help=about, **bound("standardise", settings.standardise, text=lambda on: "on" if on else "off")
    )
