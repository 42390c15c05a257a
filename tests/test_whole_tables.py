"""Several columns, categories, dates and classes, against statsmodels and scikit-learn, through each interface."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from conftest import ROOT, printed_by
from playwright.sync_api import expect
from pytest import approx
from sklearn.linear_model import LogisticRegression
from test_pages import current_run, open_page, run, upload, widget, words

import gdcore
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.script import script
from gdlab.views.downloads import for_spreadsheets

TABLES = ROOT / "assets" / "tables"
FLATS = pd.read_csv(TABLES / "example-flats.csv", parse_dates=["sold"])
ADMISSIONS, SEEDS = (pd.read_csv(TABLES / f"example-{name}.csv") for name in ("admissions", "seeds"))


def flats_model():
    frame = FLATS.assign(days=(FLATS["sold"] - FLATS["sold"].min()).dt.days)
    return smf.ols("price ~ area + C(town) + days", frame).fit()


def admissions_model():
    frame = ADMISSIONS.assign(y=(ADMISSIONS["admitted"] == "yes") * 1)
    return smf.logit("y ~ maths + writing", frame).fit(disp=0, tol=1e-12)


def renamed(params):
    names = {"Intercept": "intercept", "days": "sold"}
    return {names.get(name, name.replace("C(town)[T.", "town=").rstrip("]")): value for name, value in params.items()}


def table_fit(app):
    return app.session_state["visit"].remembered["table fit"][1]


@pytest.mark.parametrize(
    ("name", "button", "x", "y", "oracle"),
    [
        ("flats", "Flat prices", ["area", "town", "sold"], "price", flats_model),
        ("admissions", "Admissions", ["maths", "writing"], "admitted", admissions_model),
    ],
)
def test_the_library_the_command_and_the_page_agree_with_statsmodels(gdlab, name, button, x, y, oracle):
    expected, path = approx(renamed(oracle().params), rel=1e-6), TABLES / f"example-{name}.csv"
    for frame in (pd.read_csv(path), FLATS if name == "flats" else ADMISSIONS):
        fit = gdcore.fit(frame[x], frame[y])
        assert fit.coefficients == expected and fit.predict(frame[5:9]) == approx(oracle().predict()[5:9], rel=1e-6)
    assert gdlab("fit", path, *(f"--x={one}" for one in x), "--y", y, "--json")[1]["coefficients"] == expected
    app = run(widget(open_page("table").button, button).click().run())
    assert table_fit(app).coefficients == expected
    assert table_fit(open_page("table", **app.query_params)).coefficients == expected


def exact_softmax(x, y):
    return LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-14, max_iter=500).fit(x, y)


@pytest.mark.parametrize("seed", range(12))
def test_softmax_matches_scikit_learn(seed, capsys):
    random = np.random.default_rng(seed)
    classes, columns = int(random.choice([3, 5, 20])), int(random.choice([1, 4]))
    plain, units = random.normal(size=(1500, columns)), 10 ** random.uniform(-3, 4, columns)
    y = np.argmax(plain @ random.normal(size=(columns, classes)) + random.gumbel(size=(1500, classes)), axis=1)
    exact, fit = exact_softmax(plain, y), gdcore.fit(plain * units, y, "softmax")
    weights = np.array([list(one.values()) for one in fit.coefficients.values()])
    expected = np.c_[exact.intercept_, exact.coef_ / units]
    assert weights == approx(expected - expected.mean(axis=0), rel=1e-6, abs=0) and fit.status == "converged"
    assert fit.predict(plain * units) == approx(exact.predict_proba(plain), abs=1e-7)
    assert fit.accuracy(plain * units, y) == exact.score(plain, y)
    assert printed_by(script(fit), capsys) == approx(fit.params, rel=1e-8)


@pytest.mark.parametrize("way", [{"optimizer": "adam"}, {"optimizer": "rmsprop"}, {"start": [3] * 6}])
def test_softmax_has_the_same_coefficients_however_it_got_there(way):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 1))
    y = np.argmax(x * [-1, 0, 2] + random.gumbel(size=(300, 3)), axis=1)
    exact, fit = exact_softmax(x, y), gdcore.fit(x, y, "softmax", **way)
    expected = np.c_[exact.intercept_, exact.coef_]
    weights = np.array([list(one.values()) for one in fit.coefficients.values()])
    assert weights == approx(expected - expected.mean(axis=0), abs=1e-5)


def test_penguins_three_species(public, gdlab):
    path, frame = (
        public / "tables/penguins.csv",
        pd.read_csv(public / "tables/penguins.csv").dropna(subset="body_mass_g"),
    )
    x = ["flipper_length_mm", "bill_length_mm"]
    result = gdlab("fit", path, "--x", x[0], "--x", x[1], "--y", "species", "--json")[1]
    exact = exact_softmax(frame[x], frame["species"])
    assert (result["classes"], result["rows_used"]) == (["Adelie", "Chinstrap", "Gentoo"], 342)
    slopes = [result["coefficients"][name][x[0]] for name in result["classes"]]
    assert slopes == approx(exact.coef_[:, 0] - exact.coef_[:, 0].mean(), rel=1e-6)

    parted = gdcore.fit(frame[[*x, "bill_depth_mm", "island"]], frame["species"])
    assert parted.exact_params is None and "infinite" in diagnose(parted).sentence
    assert parted.accuracy(frame, frame["species"]) > 0.98


def test_new_rows_are_read_as_training_rows_were():
    fit = gdcore.fit(FLATS[["area", "town", "sold"]], FLATS["price"])
    row = FLATS.iloc[7]
    for x in ({"sold": [f"{row.sold:%d %b %Y}"], "town": [row.town.upper()], "area": [row.area]}, row, list(row[:3])):
        assert fit.predict(x) == approx([flats_model().predict()[7]])
    with pytest.raises(gdcore.InputError, match="'Nowhere', which training did not"):
        fit.predict(FLATS.assign(town="Nowhere"))
    with pytest.raises(gdcore.InputError, match="town has nan in row 1"):
        gdcore.fit(FLATS[["area", "town"]].assign(town=FLATS["town"].shift()), FLATS["price"])


def test_a_categorical_of_numbers_is_labels():
    group, y = pd.Series(pd.Categorical([1, 2, 3, 1, 2, 3]), name="group"), [1, 5, 2, 3, 7, 2]
    assert gdcore.fit(group, y).coefficients == approx({"intercept": 2, "group=2": 4, "group=3": 0}, abs=1e-9)
    assert gdcore.fit(range(6), group).classes == ("1", "2", "3")
    with pytest.raises(gdcore.InputError, match="Accuracy is for classes"):
        gdcore.fit(range(6), y).accuracy(range(6), y)


def test_the_label_that_is_1_can_be_swapped(gdlab):
    command = "fit", TABLES / "example-admissions.csv", "--x", "1", "--y", "3"
    usual, swapped = (gdlab(*command, *more, "--json")[1] for more in ((), ("--one", "No")))
    assert (usual["classes"], swapped["classes"]) == (["no", "yes"], ["yes", "no"])
    assert swapped["coefficients"]["intercept"] == approx(-usual["coefficients"]["intercept"]) == usual["params"]["b"]
    assert "Logistic regression of admitted. 1 is yes and 0 is no." in gdlab(*command)[1]

    app = run(widget(open_page("table").button, "Admissions").click().run())
    widget(app.button, "Swap").click()
    assert table_fit(run(app)).coefficients == approx({k: -v for k, v in renamed(admissions_model().params).items()})
    assert "y is **1** for no" in words(open_page("table", **app.query_params))


def test_a_new_table_starts_afresh():
    app = upload(open_page("table"), "Upload CSV", {"t.csv": b"x,y\n1,2\n2,5\n4,7\n5,12\n"})
    run(widget(app.toggle, "Automatic").set_value(False).run())
    upload(app, "Upload CSV", {"t.csv": b"x,y\n1,no\n2,yes\n3,no\n4,yes\n"})
    assert (current_run(app).settings.model, current_run(app).settings.rate) == ("sigmoid", None)


def test_a_link_that_asks_for_a_line_keeps_two_numbers_as_they_are():
    link, table = {"data": "Your table", "file": "t.csv"}, {"t.csv": b"x,y\n1,3\n2,5\n3,3\n7,5\n"}
    line = upload(open_page("table", **link, model="linear"), "Upload CSV", table)
    usual = upload(open_page("table", **link), "Upload CSV", table)
    assert (current_run(line).data.y.tolist(), current_run(usual).classes) == ([3, 5, 3, 5], ("3", "5"))


def test_the_reading_is_changed_in_the_page_and_kept_in_the_link():
    text = b"a,b\n9,9\n8,7\n\nx,y\n1,3\n2,5\n4,9\n7,15\n8,-999\n9,50\n"
    app = upload(open_page("table"), "Upload CSV", {"t.csv": text})
    run(widget(app.number_input, "Header row").set_value(1).run())
    assert current_run(app).data.y.tolist() == [9, 7]
    run(widget(app.number_input, "Header row").set_value(5).run())
    run(widget(app.text_input, "Leave out").set_value("6 - 7, 11").run())
    run(widget(app.text_input, "Put back").set_value("10").run())
    again = upload(open_page("table", **app.query_params), "Upload CSV", {"t.csv": text})
    assert current_run(again).data.y.tolist() == [9, 15, -999] and "Row 11: you left it out" in words(again)


def test_predictions_in_the_browser_and_as_a_download(visit):
    page = visit("table")
    page.get_by_role("button", name="Three kinds of seed").click()
    expect(page.get_by_text("confusion matrix")).to_be_visible()
    exact = exact_softmax(SEEDS[["length", "width"]].to_numpy(), SEEDS["kind"])
    for name, value in (("length", "6"), ("width", "2.7")):
        page.get_by_role("spinbutton", name=name).fill(value)
        page.keyboard.press("Enter")
    expect(page.get_by_text(f"slim: {exact.predict_proba([[6, 2.7]])[0, 2]:.1%}")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Rows with predictions").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text())))
    assert [row["predicted kind"] for row in rows] == list(exact.predict(SEEDS[["length", "width"]].to_numpy()))

    page.goto(page.url.split("?")[0] + "?data=Your table&file=example-flats.csv&x=sold&y=price")
    expect(page.locator(".st-key-chart-fit .role-axis-label text").first).to_contain_text("202")


def test_excel_is_told_of_utf_8_only_where_it_must_be():
    assert for_spreadsheets("Größe\r\n").startswith(b"\xef\xbb\xbf") and for_spreadsheets("a\r\n") == b"a\r\n"
