"""Challenges, and a teacher's own course file."""

from urllib.parse import urlencode

import numpy as np
import pytest
from conftest import examples
from test_pages import open_page, run, widget, words

from gdlab.course.challenges import normal_id
from gdlab.course.files import course
from gdlab.course.links import Linked

CHALLENGES = course().challenges
IDS = [f"s{2027_000 + 37 * k}" for k in range(100)]


def solution(name, student):
    """Worked out from the student's own problem, by the mathematics and not by the engine."""
    linked = Linked.of(CHALLENGES[name].link_for(student))
    if name == "two-weights":
        data = linked.source.whole
        x1, x2 = data.x.T
        inputs = np.column_stack([x1, x2, x1**2, x1 * x2, x2**2, np.sin(x1), np.sin(x2)])
        weights = np.linalg.lstsq((inputs - inputs.mean(axis=0)) / inputs.std(axis=0), data.y - data.y.mean())[0]
        return {"off": ",".join(map(str, sorted(np.argsort(np.abs(weights))[:5] + 1)))}
    if name in ("ravine", "ridge"):
        scale = float(linked.source.text.partition("*")[0])
        rate, momentum = (0.3, 0.45) if name == "ravine" else (0.04, 0.82)
        return {"rate": f"{rate / scale:.3g}", "momentum": str(momentum)}
    x = linked.source.data.x
    inputs = x if name == "five-steps" else np.column_stack([np.ones(len(x)), x])
    curvature = np.linalg.eigvalsh(2 * inputs.T @ inputs / len(x))[-1]
    return {"rate": f"{(1 if name == 'five-steps' else 1.9) / curvature:.3g}"}


def link(name, student, **settings):
    return f"https://example.org/experiments?{urlencode({'challenge': name, 'student': student, **settings})}"


@pytest.mark.parametrize("name", CHALLENGES)
def test_every_student_can_meet_it_but_not_by_default_and_seldom_by_copying(name):
    def passes(student, settings):
        return not CHALLENGES[name].attempt(student, settings).failures

    solutions = [solution(name, student) for student in IDS]
    assert all(map(passes, IDS, solutions, strict=True)) and not any(passes(student, {}) for student in IDS)
    copied = np.mean([passes(IDS[k - shift], solutions[k]) for k in range(100) for shift in (1, 2)])
    print(f"{name}: one student's settings pass for {copied:.1%} of others")
    assert copied < 0.2


def test_an_id_is_the_same_however_it_is_typed():
    assert {normal_id(text) for text in ("00123", " 123 ", "123.0", "\uff11\uff12\uff13")} == {"123"}
    assert normal_id("Ab 12") == normal_id("AB12") != normal_id("AB012") and normal_id(" ") == ""
    assert normal_id("O\u2019Brien\u20137\u200b") == normal_id("o'brien-7")


def test_the_page_says_when_the_goal_is_met_offers_no_cure_and_its_link_is_marked(gdlab, tmp_path):
    app = open_page("experiments", challenge="ravine", epochs="5000")
    assert "Type your student ID" in words(app)
    widget(app.text_input, "Student ID").set_value("ab12")
    assert "Not yet" in words(run(app)) and not [button for button in app.button if "Cure" in button.label]
    widget(app.text_input, "Learning rate").set_value("0,1")
    assert "must be a number" in run(app).error[0].value
    for label, text in zip(("Learning rate", "Momentum"), solution("ravine", "AB12").values(), strict=True):
        widget(app.text_input, label).set_value(text)
        run(app)
    assert "The goal is met" in words(app) and "The goal is met" in words(open_page("experiments", **app.query_params))
    (tmp_path / "form.csv").write_text(f"student,link\nAB12,{app.code[0].value}\n")
    assert gdlab("mark", tmp_path / "form.csv", "--json")[1] == [
        {"student": "AB12", "challenge": "ravine", "passed": True, "note": "The goal is met."}
    ]


def test_the_pills_show_the_inputs_in_use():
    app = open_page("experiments", challenge="two-weights", student="a", off="01,2.0")
    assert "Weights in use: 5." in words(app) and app.pills[0].value == ["3", "4", "5", "6", "7"]


@pytest.mark.parametrize("name", ["five-steps", "edge", "ravine", "ridge"])
def test_a_student_is_told_once_that_their_run_diverged(name):
    assert CHALLENGES[name].attempt("1", {"rate": "1e6"}).progress.count("diverged") == 1
    assert "diverged" not in CHALLENGES[name].attempt("1", {}).progress


def test_a_teachers_slot_that_does_not_suit_one_run_stops_nothing(gdlab, tmp_path):
    (own := tmp_path / "course.toml").write_text(
        """[[challenge]]
        name = "mine"
        title = "Mine"
        task = "Arrive."
        run = "data=Line"
        free = ["rate"]
        goal = "a.steps_to_arrive < 999"
        progress = "{a.steps_to_arrive:d} steps."
        """
    )
    (path := tmp_path / "a.csv").write_text(f"student,link\n1,{link('mine', '1', rate=1e-6)}\n2,{link('mine', '2')}")
    assert [one["passed"] for one in gdlab("mark", path, "--course", own, "--json")[1]] == [False, True]


def test_a_free_setting_with_names_is_a_list(tmp_path, monkeypatch):
    text = examples("teaching.md", "toml")[0].replace('["rate"]', '["rate", "optimizer", "schedule"]')
    (own := tmp_path / "course.toml").write_text(text, encoding="utf-8")
    monkeypatch.setenv("GDLAB_COURSE", str(own))
    app = open_page("experiments", challenge="quick", student="1")
    assert "Steps to arrive: never." in words(app) and widget(app.text_input, "Learning rate").value == "0.000001"
    assert widget(app.selectbox, "Schedule").value == "constant"
    widget(app.selectbox, "Optimizer").select("adam")
    assert run(app).query_params["optimizer"] == "adam"


def test_a_teachers_own_file(gdlab, tmp_path, monkeypatch):
    (own := tmp_path / "course.toml").write_text(text := "\n".join(examples("teaching.md", "toml")), encoding="utf-8")
    (answers := tmp_path / "a.csv").write_text(f"student,link\n1,{link('quick', '1', rate=1e-9)}\n")
    assert "steps_to_arrive is never" in gdlab("mark", answers, "--course", own, "--json")[1][0]["note"]
    monkeypatch.setenv("GDLAB_COURSE", str(own))
    assert "Momentum keeps" in words(open_page("experiments", experiment="101"))
    assert "Not yet" in words(open_page("experiments", challenge="quick", student="1"))

    mistakes = {
        "steps_to_arrive <= 40": "stepz < 1",
        "free =": "fre =",
        '["rate"]': '["rat"]',
        "{k}": "{j}",
        "[[ch": "[ch",
        '"quick"': '"Five steps"',
        'title = "Forty steps"': "title = 40",
        "[0.1, 10]": "[-1, 1]",
        "epochs=60": "momentum={k}",
        "epochs=60&": "epochs=20000&",
        "claims =": 'charts = ["Surface"]\nclaims =',
    }
    for k, (right, wrong) in enumerate(mistakes.items()):
        (bad := tmp_path / f"{k}.toml").write_text(text.replace(right, wrong), encoding="utf-8")
        status, _, error = gdlab("mark", answers, "--course", bad)
        assert status == 1 and f"course file {k}.toml" in error
