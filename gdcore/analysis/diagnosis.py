"""How a run ended, in a sentence."""

from dataclasses import dataclass

import numpy as np

from gdcore.analysis.scouting import scout
from gdcore.analysis.status import Cause
from gdcore.analysis.wording import number
from gdcore.run import Fit, Run

HEALTHY = ("converged", "separated", "endless")
SENTENCES: dict[Cause, str] = {
    "converged": "Converged: the ball reached the bottom, with a loss within 1% of the lowest possible.",
    "separated": "Every {row} is on the right side: the classes separate perfectly, so more steps only make the "
    "model surer (the best w is infinite).",
    "endless": "There is no bottom: the best fit has a sheer step between classes, so the best w is infinite.",
    "oscillating": "Oscillating: the steps are so long that the ball keeps crossing the valley.",
    "noise": "At the noise floor: each batch pulls its own way, so at this rate the ball jitters around the bottom and "
    "cannot settle. The same steps on all {row}s end lower.",
    "overshot": "A step was too long: it threw the ball past the valley, and it has not come back. The same run at a "
    "smaller rate ends lower.",
    "plateau": "Stalled on a plateau: the loss is flat here, so the gradient is almost zero.",
    "saddle": "Stalled on a saddle or a hilltop: the gradient is almost zero, but the loss falls to one side.",
    "local": "Stalled in the wrong valley: the ball is at a bottom, but another valley is deeper.",
    "valley": "Crawling along a narrow valley: it is {narrowness} times more curved across than along, so a rate that "
    "is safe across it barely moves along it.",
    "slow": "Too slow: the steps were too short, or too few, and there is still a way down.",
    "level": "The loss has levelled off. A network has many valleys, so there may be a deeper one elsewhere.",
    "misled": "The steps do not lead downhill: the gradient, or the optimizer's rule, has a mistake in it. "
    "`check_gradient` tests a gradient.",
}
JOLTED = "At the noise floor: the noise keeps the ball jittering around a bottom, so that it cannot settle."
NEARLY = "Nearly there: the ball is close to a bottom, but still creeping towards it."
LOCAL = "Converged: the ball reached the bottom of a valley. There may be deeper ones elsewhere."


@dataclass(frozen=True)
class Diagnosis:
    kind: Cause
    sentence: str

    @property
    def is_healthy(self) -> bool:
        return self.kind in HEALTHY


def diagnose(run: Run) -> Diagnosis:
    cause = run.judgement.cause
    if cause == "diverged":
        return Diagnosis(cause, _diverged(run))
    if cause == "converged" and run.objective.theory is None:
        return Diagnosis(cause, LOCAL)
    if cause == "noise" and run.objective.noise:
        return Diagnosis(cause, JOLTED)
    if cause == "slow" and not isinstance(run, Fit) and _is_nearly_there(run):
        return Diagnosis(cause, NEARLY)
    row = run.data.row_name if isinstance(run, Fit) else "row"
    return Diagnosis(cause, SENTENCES[cause].format(row=row, narrowness=_narrowness(run) if cause == "valley" else ""))


def _is_nearly_there(run: Run) -> bool:
    ahead = scout(run.objective, run.end)
    return ahead.kind == "minimum" and run.loss - ahead.loss < 1e-3 * (run.start_loss - ahead.loss)


def _narrowness(run: Run) -> str:
    theory = run.objective.theory
    if theory and theory.is_bowl:
        return number(theory.condition_number, 2)
    along, across = np.abs(run.objective.curvatures(run.end))[[0, -1]]
    return number(across / along, 2) if across < 1e12 * along else "countless"


def _diverged(run: Run) -> str:
    if run.judgement.is_falling:
        return "Diverged: the loss falls without end, so there is no bottom this way."
    if run.blew_up and run.loss <= run.start_loss:
        return "Diverged: the next step leads to where the loss is not a finite number."
    theory, stability, rate = run.objective.theory, run.epoch_optimizer[-1].stability, run.epoch_rate[0]
    if not (theory and theory.is_bowl and stability) or run.settings.schedule not in (None, "constant"):
        return "Diverged: the steps overshot and the loss blew up, because the learning rate is too large."
    limit = theory.stable_rate(stability)
    why = f"{rate:g} is above it" if rate > limit else "small batches need less than that"
    return (
        "Diverged: the steps overshoot by more and more and the loss will grow without end, because the largest "
        f"stable rate with all rows in a batch is {limit:.5g}, and {why}."
    )
