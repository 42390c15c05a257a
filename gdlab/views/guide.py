"""What explains a run's charts: the first words, Why, and the caption."""

from gdcore.analysis.wording import counted
from gdcore.charts.animation import MAX_FRAMES, animate
from gdcore.charts.player import Packed, pack_sheet
from gdcore.charts.scene import MAX_HIGHLIGHTED, MAX_POINTS
from gdcore.charts.why import why_sheet
from gdcore.descent.settings import Settings
from gdcore.run import Fit, Run
from gdlab.lessons import Lesson
from gdlab.state.visit import visit
from gdlab.subjects import Subject
from gdlab.views import controls, player, terrain


def intro(subject: Subject, settings: Settings) -> str:
    loss = "the *loss* (how wrong the curve is)" if isinstance(subject, Lesson) else "the loss"
    is_solid = controls.is_three_d() and len(settings.start or ()) > 1
    by_hand = "Drag the surface to turn it" if is_solid else f"Drag the ball to lower {loss}"
    return f"{subject.goal} {by_hand}, or press **Play**."


def caption(subject: Subject, run: Run) -> str:
    if isinstance(run, Fit) and isinstance(subject, Lesson):
        return f"{_reading_guide(run, subject.hint)} {_footnotes(run)}"
    return terrain.reading_guide(run)


def show_why(lesson: Lesson, run: Fit) -> None:
    player.readout(visit().remember("why", run, lambda: _why(lesson, run)), key="why-sheet")


def _why(lesson: Lesson, run: Fit) -> Packed:
    return pack_sheet(*why_sheet(run, animate(run, lesson.landscape(run.settings)).frames))


def _reading_guide(run: Fit, hint: str) -> str:
    roles = ", and ".join(f"**{name}** sets {role}" for name, role in run.objective.model.parameters.items())
    text = f"*Parameters* shape the curve: {roles}. "
    text += "Each spot on the surface is one curve; paler is less wrong. " * (len(run.names) == 2)
    text += f"A step looks at one *batch* of {run.data.row_name}s, and an *epoch* is one pass through them all. {hint} "
    if run.objective.scaling:
        text += "Descent works on standardised x, so its parameters differ from the result's, which are in x's units. "
    if (landing := len(run.epoch_loss) - run.settings.epochs) > 0:
        text += f"The automatic rate adds {counted(landing, 'epoch')} with all rows in one batch, to land exactly."
    return text


def _footnotes(run: Fit) -> str:
    text = "In the charts, the gradient is the tilt of the *tangent*, the line that touches this batch's loss. "
    if len(run.names) == 2:
        text += "The *profile* is the lowest loss on all the data at each value of one parameter. "
    if len(run.data) > MAX_POINTS:
        text += f"The fit chart draws {MAX_POINTS} of the {len(run.data):,} rows, and up to {MAX_HIGHLIGHTED} of each "
        text += "batch; descent uses every row. "
    if len(run.steps) > MAX_FRAMES:
        text += f"After step {MAX_FRAMES // 2}, playback skips some steps."
    return text
