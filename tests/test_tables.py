import io
import re

import openpyxl
import pytest
from pytest import approx

from gdcore import InputError
from gdcore.data.tables import Choices, Table, grid, read_grid, select

X, Y = [1250.5, 990.25, 2100.125, -3.0], [12000.25, 9100.0, 1234567.5, 0.5]
CLEAN = "Größe,price\n1250.5,12000.25\n990.25,9100\n2100.125,1234567.5\n-3,0.5\n"
GERMAN = "Größe;price\n1.250,5;12.000,25\n990,25;9.100\n2.100,125;1.234.567,5\n-3;0,5\n"


def read(text, x="x", y="y", **options):
    """As the page does: without knowing which names will be asked for."""
    return select(Table(read_grid(text.encode() if isinstance(text, str) else text), Choices(**options)), [x], y)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": re.sub(r"([^;\n]+)", r'"\1"', GERMAN).replace(";", ","),
    "German thousands": GERMAN,
    "French thousands": GERMAN.replace(".", "\u202f"),
    "English thousands": 'Größe,price\n"1,250.5","$12,000.25"\n990.25,"₩9,100"\n"2,100.125","1,234,567.5"\n−3,0.5',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("Größe,price", " größe , PRICE "),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,\n"),
    "title": "Prices, by size, in 2024\nAuthor,Unknown\n\n" + CLEAN,
    "title with a number": "2024\n" + CLEAN,
    "padded title": "Prices;\n;\n" + GERMAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "comment header": "# " + CLEAN.replace(",", " "),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("price,", "price"),
    "text over two lines": CLEAN.replace("\n", ',"a\nb; c"\n'),
    "xlsx": workbook(notes=[["About"]], data=[["Prices"], [], ["Größe", "price"], *zip(X, Y, strict=True)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(form):
    chosen = read(FORMS[form], "Größe", "price")
    assert (chosen.data.x.ravel().tolist(), chosen.data.y.tolist(), chosen.skipped) == (X, Y, 0)


@pytest.mark.parametrize(
    ("text", "x", "y"),
    [
        ("1,2\n3,4\n", "1", "2"),
        ("My data\n1,2\n3,4\n", "1", "2"),
        ("a, 1, 2\nb, 3, 4\n", "2", "3"),
        ("place,2019,2020\na,1,2\nb,3,4\n", "2019", "2020"),
        ("#,x,y\n1,1,2\n2,3,4\n", "x", "y"),
        ("id,x,y\n#a,1,2\n#b,3,4\n", "x", "y"),
        ("x y\n4 1 2\n17 3 4\n", "x", "y"),
        ("v,v\n1,2\n3,4\n", "v", "v (2)"),
        (",y\n1,2\n3,4\n", "1", "y"),
        ('a.b[0],"say ""*y*"""\n1,2\n3,4\n', "a.b[0]", 'say "*y*"'),
        ("when,x,y\n10 Jan 2024 10:00,1,2\n11 Jan 2024 11:00,3,4\n", "x", "y"),
        ("1200 Main St,1,2\n1300 Main St,3,4\n", "2", "3"),
        ("x\ty\tnotes\n1\t2\t10, 20, 30\n3\t4\t10, 20, 30\n", "x", "y"),
        ("x y\n1,0 2,0\n3,0 4,0\n", "x", "y"),
        ("time,temp\nsec,degC\n1,2\n3,4\n", "time", "temp"),
        ("name,x,y\nA,absent,absent\nB,1,2\nC,3,4\n", "x", "y"),
        ("Name:,A,Class:,7B\nx,y,,\n1,2,,\n3,4,,\n", "x", "y"),
        (",0,1\n0,1,2\n1,3,4\n", "0", "1"),
        ("name,x,y\na,1,2\nb,3,4\nMean,2,3\nSD,1.4,1.4\nSource: a survey,,\n", "x", "y"),
        ("name,x,y\nAverage,1,2\nHigh,3,4\n", "x", "y"),
        ("d, x, y\n1/2/81, 1, 2\n1/3/81, 3, 4\n", "x", "y"),
    ],
)
def test_column_names(text, x, y):
    data = read(text, x, y).data
    assert (data.x.ravel().tolist(), data.y.tolist()) == ([1, 3], [2, 4])


def test_rows_left_out_are_listed():
    chosen = read("Title\nx,y,note\ncm,kg,\n1,2,a\n\n3,,b\nabc,5,c\n6,7\n1,234,8,d\ninf,1,e\n8,9,f\nTotal,18,\n")
    assert chosen.data.x.ravel().tolist() == [1, 6, 8]
    assert [row for row, _ in chosen.listed()] == [1, 3, 6, 7, 9, 10, 12] and chosen.skipped == 6
    assert dict(chosen.listed())[7] == "x is 'abc', not a number"


def test_a_totals_row_is_not_data():
    chosen = read("name,x,y\na,1,2\nb,3,4\nTotal,4,6\n")
    assert (len(chosen.data), chosen.listed()) == (2, [(4, "it is a summary of other rows, not data")])


@pytest.mark.parametrize(("zero", "one"), [("no", "yes"), ("fail", "pass"), ("FALSE", "TRUE"), ("cat", "dog")])
def test_two_texts_are_labels(zero, one):
    chosen = read(f"x,y\n1,{one}\n2,{zero}\n3, {one.title()} \n4,NA\n")
    assert (chosen.data.y.tolist(), chosen.data.classes, chosen.skipped) == ([1, 0, 1], (zero, one), 1)


def test_ambiguous_numbers_are_asked_about():
    text = "x;y\n1.234;5\n2.500;6\n"
    with pytest.raises(InputError, match=r"row 2, x is 1\.234, which could be 1\.234 or 1234"):
        read(text)
    assert [read(text, decimal=mark).data.x[0, 0] for mark in ".,"] == [1.234, 1234]
    assert read(text.replace(";", ",")).data.x[0, 0] == 1.234
    assert read(workbook(a=[["x", "y"], [1.234, 5], [2.501, 6]])).data.x[0, 0] == 1.234


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y\n", "No rows of data"),
        ("x\n1\n2\n", "Only one column"),
        ("a,b\n1,2\n", "no column named 'x'. The columns are: a, b"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "has 2 names, but the rows below have 4 cells"),
        ('x,y,z\n1,2,"open\n3,4,b\n5,6,c\n', "quotation mark"),
        ("x,y\n03/04/2024,1\n05/06/2024,2\n", "day and month cannot be told apart"),
        ("x,y\n" + "".join(f"{k},a{k}\n" for k in range(21)), "21 labels"),
        ("x,y\n" + "".join(f"a{k // 2},{k % 7}\n" for k in range(404)), "202 different texts"),
        ("x,y\nAnn,1\nBo,5\nCy,2\n", "another text in every row"),
        ("x,y\n10%,1\n20,2\n30%,4\n", "percentages beside numbers"),
        ("x,y\n1,yes\n2,yes\n", "only one class"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0", "not a text table"),
        (b"PK\x03\x04 broken", "damaged"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_unusable_tables_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_row_limit():
    assert len(read(b"x,y\n" + b"1,2\n" * grid.MAX_ROWS).data) == 1_000_000
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read(b"x,y\n" + b"1,2\n" * (grid.MAX_ROWS + 1))


def test_thin_evidence_never_scales_a_column_by_a_thousand():
    typo = "x,y\n" + "".join(f"{k},{k}.125\n" for k in range(1, 41)) + '41,"41,1"\n'
    for text in (typo, "part;x;y\n1.1;1;1.200\n1.2;2;2.400\n1.3;3;950\n"):
        with pytest.raises(InputError, match="decimal mark"):
            read(text)
    assert read('x,y\n1,"1,200"\n2,950\n').data.y.tolist() == [1200, 950]


def test_hidden_sheets_are_passed_over():
    book = openpyxl.load_workbook(io.BytesIO(workbook(old=[["x", "y"], [1, 2]], new=[["x", "y"], [3, 4]])))
    book["old"].sheet_state = "hidden"
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).data.y.tolist() == [4]


def test_a_sheet_that_is_too_large_spoils_no_other_and_none_is_read_in_its_place():
    book = openpyxl.load_workbook(io.BytesIO(workbook(one=[["x", "y"], [3, 4]], vast=[[1]], two=[["x", "y"], [5, 6]])))
    for k in range(1, 11):
        book["vast"].cell(900 * k, 900 * k, k)
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).data.y.tolist() == [4]
    del book["one"]
    book.save(file := io.BytesIO())
    assert read_grid(file.getvalue(), "two").line(1) == ["5", "6"]
    with pytest.raises(InputError, match="'vast' spans 9,000 rows and 9,000 columns"):
        read_grid(file.getvalue())


def test_choosing_a_sheet():
    data = workbook(one=[["x", "y"], [1, 2]], Two=[["x", "y"], [3, 4]])
    assert read_grid(data, "two").line(1) == ["3", "4"]
    with pytest.raises(InputError, match="The sheets are: one, Two"):
        read_grid(data, "three")


@pytest.mark.parametrize(
    ("name", "x", "y", "model", "params", "used", "skipped"),
    [
        ("norris.csv", "x", "y", "linear", {"b0": -0.262323073774029, "b1": 1.00211681802045}, 36, 0),
        ("penguins.csv", "flipper_length_mm", "body_mass_g", "linear", {"b0": -5780.8314, "b1": 49.685566}, 342, 2),
        ("Banana.dat", "red", "green", "linear", {"b0": -0.0646686, "b1": 0.9595585}, 490, 0),
        ("challenger.csv", "Temperature", "Damage Incident", "sigmoid", {"w": -0.232163, "b": -15.042901}, 23, 2),
    ],
)
def test_real_tables(public, gdlab, name, x, y, model, params, used, skipped):
    _, result, _ = gdlab("fit", public / "tables" / name, "--x", x, "--y", y, "--model", model, "--json")
    assert result["params"] == approx(params, rel=1e-5)
    assert (result["status"], result["rows_used"], result["rows_skipped"]) == ("converged", used, skipped)


def test_the_command_explains(gdlab, tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y,c\n1,no,5\n2,no,5\n3,yes,5\n")
    assert "best w is infinite" in gdlab("fit", path, "--x", "x", "--y", "y")[1]
    status, out, err = gdlab("fit", path, "--x", "c", "--y", "x", "--json")
    assert (status, out) == (1, "") and "c is constant" in err
