"""The pages through AppTest, which sees widgets and text but not charts."""

import html
import time

import pytest
from conftest import ROOT, turned, two_classes, zipped
from streamlit.testing.v1 import AppTest

from gdcore.photos import model_file
from gdcore.photos.photo import Photo
from gdlab.lessons import built_in
from gdlab.state import belongings, visit
from gdlab.views.shell import PAGES
from gdlab.views.text import literal

TABLE = b"hours,mark,passed\n1,52,no\n2,55,yes\n3,61,no\n4,,no\n6,80,yes\n7,79,yes\n"


def run(app):
    app.run()
    assert not app.exception
    return app


def open_page(page=None, **address):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=60)
    if page:
        run(app).switch_page(f"gdlab/pages/{page}.py")
    app.query_params.clear()
    app.query_params.update(address)
    return run(app)


def widget(widgets, label):
    return next(one for one in widgets if one.label.startswith(label))


def upload(app, label, files):
    uploader = widget(app.file_uploader, label)
    for name, data in files.items():
        uploader.upload(name, data)
    albums = run(app).session_state["visit"].own.albums
    for _ in range(600):
        if any(album.waiting for album in albums):
            time.sleep(0.05)
    return run(app)


def words(app):
    kinds = (app.markdown, app.success, app.info, app.warning, app.error, app.code, app.text)
    texts = [element.value for kind in kinds for element in kind]
    return "\n".join(texts + [html.unescape(one.proto.body) for one in app.main.get("html")])


def revealed(app):
    widget(app.button, "Show the result").click()
    return run(app)


def current_run(app):
    return app.session_state["visit"].remembered["playback"][1].run


def test_it_opens_on_the_fruit_lesson():
    app = open_page()
    assert current_run(app).params == pytest.approx((12.149225, 7.617803), abs=1e-3)
    assert "Every picture is on the right side" in words(app) and len(app.get("vega_lite_chart")) == 5


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("data", built_in())
def test_every_page_on_every_data_set(page, data):
    app = open_page(page, data=data)
    assert app.title and not app.error


def test_each_data_set_brings_its_defaults():
    app = open_page(rate="7", epochs="3")
    widget(app.button, "Reset").click()
    assert current_run(run(app)).settings.rate == 2
    widget(app.number_input, "Epochs").set_value(3)
    widget(run(app).selectbox, "Data set").select("Line")
    settings = current_run(run(app)).settings
    assert (settings.model, settings.rate, settings.epochs, settings.start) == ("linear", 0.01, 100, (-0.5, 1.4))
    assert widget(app.selectbox, "Model").options == ["Line"] and "Least squares" in words(app)


def test_the_address_is_used_as_typed_and_replays_the_run():
    app = open_page(data="line", rate="0.0123456789", b0="1234.5", optimizer="Adam", batch="7")
    widget(app.number_input, "Seed").set_value(9)
    first = current_run(run(app))
    assert (first.settings.rate, first.settings.start, first.settings.seed) == (0.0123456789, (1234.5, 1.4), 9)
    assert (current_run(open_page(**app.query_params)).path == first.path).all()


@pytest.mark.parametrize("key", ["data", "model", "loss", "optimizer", "rate", "batch", "epochs", "seed", "w"])
def test_a_bad_value_falls_back_with_a_note(key):
    for value in ("nan", "1e999", "![x](y)", ""):
        app = open_page(**{key: value})
        assert f"The link's {key}" in app.warning[0].value and current_run(app).params == pytest.approx(
            (12.149, 7.618), abs=0.01
        )


def test_a_link_is_told_what_was_not_used():
    notes = words(open_page(rat="2", optimizer="adam", rate="auto"))
    assert "rat is not a setting" in notes and "automatic rate needs SGD" in notes


def test_a_long_run_is_capped_with_a_note():
    app = open_page(data="Line", batch="1", epochs="20000")
    assert current_run(app).steps[-1] == 10_000 and "Raise the batch size" in words(app)


def test_a_diverged_run_draws_and_is_cured():
    app = open_page(data="Line", rate="2")
    assert "Diverged" in words(app) and len(app.get("vega_lite_chart")) == 5
    widget(app.button, "Cure it").click()
    assert current_run(run(app)).status == "converged" and "rate from 2 to" in words(app)


def test_uploads_are_read_once_and_survive_a_change_of_page(fruit_network, monkeypatch):
    app = upload(open_page(), "Upload pictures", {"b.png": turned("banana", 0), "bad.jpg": b"no"})
    monkeypatch.delattr(Photo, "of")
    run(app.switch_page("gdlab/pages/sweep.py"))
    widget(app.selectbox, "Data set").select("Two fruits")
    widget(run(app).button, "Watch this run").click()
    run(app)
    assert "**banana" in words(app) and "Green fraction 0.881" in words(app) and "bad.jpg: This is not" in words(app)
    assert "b.png" not in words(open_page())


def test_a_picture_added_on_page_2_comes_into_view(fruit_network):
    app = upload(open_page(), "Upload pictures", {f"b{k}.png": turned("banana", k) for k in range(13)})
    widget(app.number_input, "Page").set_value(2)
    assert "b0.png" in words(run(app)) and "new.png" in words(
        upload(app, "Upload pictures", {"new.png": turned("apple", 0)})
    )


def test_a_visitors_uploads_are_limited(fruit_network, monkeypatch):
    monkeypatch.setattr(belongings, "MAX_WAITING_MB", 1)
    app = upload(open_page(), "Upload pictures", {"big.png": bytes(2**20 + 1), "b.png": turned("banana", 0)})
    assert "big.png: A visit holds at most 1 MB" in words(app) and "**banana" in words(app)


def test_the_page_trains_the_same_model_as_the_command(network, gdlab, tmp_path):
    (tmp_path / "set.zip").write_bytes(zipped(two_classes()))
    gdlab("train", tmp_path / "set.zip", "--out", tmp_path / "model.json")
    app = upload(open_page("teach"), "Or a zip", {"set.zip": (tmp_path / "set.zip").read_bytes()})
    widget(app.button, "Train").click()
    assert "held-out pictures were named rightly" in words(run(app))
    model = app.session_state["visit"].own.project.model
    assert model_file.dumps(model.classifier) == (tmp_path / "model.json").read_text()

    upload(app, "A model file", {"bad.json": b"{"})
    assert "damaged" in words(app) and "This model knows red, yellow" in words(app)
    widget(app.button, "Watch descent").click()
    assert current_run(run(app)).data.classes == ("red", "yellow")


def test_a_table_from_upload_to_prediction():
    app = upload(open_page("table"), "Upload CSV", {"marks.csv": TABLE})
    assert current_run(app).data.y_name == "passed"
    run(widget(app.selectbox, "y (").select("mark").run())
    assert "5 rows used, 1 left out" in words(app) and "Row 5: mark is empty" in words(app)
    assert current_run(app).status == "converged"
    widget(app.number_input, "hours").set_value(3.8)
    assert run(app).metric[0].value == "65.4"  # the line passes through the means

    upload(app, "Upload CSV", {"empty.csv": b"x,y\n"})
    assert "No rows" in app.error[0].value and "5 rows used" in words(app)
    widget(app.toggle, "Standardise").set_value(False)
    assert current_run(run(app)).objective.theory.condition_number > 50
    widget(app.selectbox, "y (").select("passed")
    assert "y is **1** for yes" in words(run(app)) and current_run(app).settings.model == "sigmoid"


def test_a_slip_is_pointed_out_and_a_corrected_table_keeps_its_choices():
    rows = "".join(f"{k},{150 + k},{148 + k + k % 3},{30 + k % 7}\n" for k in range(12))
    right = f"id,span,height,shoe\n{rows}".encode()
    wrong = right.replace(b"155,155,", b"155,1.55,")
    app = upload(open_page("table"), "Upload CSV", {"class.csv": wrong})
    run(widget(app.selectbox, "y (").select("height").run())
    assert "In row 7, height is 1.55, and all the others are from 148 to 161" in words(app)
    run(widget(app.text_input, "Leave out").set_value("3, 7").run())
    assert "a slip" not in words(app)
    for data, out in ((wrong, "3,7"), (right, "3")):
        upload(app, "Upload CSV", {"class.csv": data})
        assert current_run(app).data.y_name == "height" and widget(app.text_input, "Leave out").value == out
    upload(app, "Upload CSV", {"class.csv": right.replace(b"height", b"age")})
    assert current_run(app).data.y_name == "shoe" and "12 rows used" in words(app) and "link's" not in words(app)


def test_a_link_to_a_table_asks_for_it_and_then_applies():
    link = {"data": "Your table", "file": "marks.csv", "x": "mark", "y": "hours", "seed": "4", "holdout": "20"}
    assert "needs the table marks.csv" in words(open_page(**link))
    app = upload(open_page("table", **link), "Upload CSV", {"marks.csv": TABLE})
    fitted = current_run(app)
    assert (fitted.data.x_name, fitted.settings.seed, len(fitted.data)) == ("mark", 4, 4) and "Held-out" in words(app)


def test_a_mistyped_row_number_keeps_the_rows_that_were_left_out():
    app = upload(open_page("table"), "Upload CSV", {"marks.csv": b"x,y\n1,2\n2,3\n3,5\n4,9\n"})
    for text in ("4", "4, x"):
        widget(app.text_input, "Leave out rows").set_value(text)
        assert widget(run(app).text_input, "Leave out rows").value == "4" and "3 rows used" in words(app)
    assert "was not used" in app.toast[0].value


def test_racers_keep_their_letters():
    app = open_page("race", data="Line", run2="adam,0.1,5", run5="sgd,3,100")
    runs = app.session_state["visit"].remembered["playback"][1][0]
    assert {letter: one.status == "diverged" for letter, one in runs.items()} == {"B": False, "E": True}
    widget(app.button, "Remove B").click()
    assert [box.label for box in run(app).selectbox if "Optimizer" in box.label] == ["Optimizer E"]


def test_an_experiment_explains_only_after_a_prediction():
    app = open_page("experiments", experiment="3")
    assert "0.99978" not in words(app)
    app.radio[0].set_value("It gets there sooner")
    widget(run(app).button, "Run it").click()
    assert "0.99978" not in words(run(app)) and len(app.get("vega_lite_chart")) == 4
    widget(app.button, "Show the answer").click()
    assert "It gets worse and worse" in words(run(app)) and "0.99978" in words(app)
    widget(app.button, "Try again").click()
    assert "0.99978" not in words(run(app)) and app.radio[0].value is None


def test_race_and_sweep_open_on_the_line_until_something_is_chosen():
    app = open_page("race")
    assert widget(app.selectbox, "Data set").value == "Line"
    assert widget(open_page("sweep", seed="1").selectbox, "Data set").value == "Two fruits"


def test_a_race_and_a_sweep_keep_their_own_choices():
    own = dict(run1="sgd,0.1,1", run2="sgd,0.01,60", axis="rows", colour="steps")
    app = open_page("race", data="Line", epochs="10", **own)
    widget(app.toggle, "Standardise").set_value(True)
    assert "batches of 100" in "".join(caption.value for caption in run(app).caption)
    widget(run(app.switch_page("gdlab/pages/sweep.py")).button, "Watch this run").click()
    assert own.items() <= run(app).session_state["visit"].address.items()


def test_the_batch_size_in_use_is_shown():
    assert "In use: batches of 100," in open_page(data="Line", batch="60").sidebar.caption[0].value
    assert "condition number" not in words(open_page(data="Line"))
    assert "condition number" in words(open_page(data="Line in awkward units"))


def test_built_in_runs_are_shared_between_visitors_and_uploads_never_are(monkeypatch):
    assert current_run(open_page(data="Line", seed="77")) is current_run(open_page(data="Line", seed="77"))
    app = upload(open_page("table"), "Upload CSV", {"marks.csv": TABLE})
    monkeypatch.setattr(visit, "shared", lambda *asked: pytest.fail("An upload reached the shared cache."))
    for name in ("race", "sweep", "table"):
        run(app.switch_page(f"gdlab/pages/{name}.py"))
    widget(app.number_input, "Seed").set_value(5)
    assert current_run(run(app)).data.y_name == "passed"


def test_literal_text():
    assert literal("my_photo (1).jpg: fine") == "my_photo (1).jpg: fine"
    assert literal("![a](b) www.a.org *x* :red[y] `") == "` ![a](b) ` ` www.a.org ` ` *x* ` ` :red[y] ` `` ` ``"
