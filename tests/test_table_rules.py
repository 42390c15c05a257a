"""The reader's rules, and its promise that no line goes missing."""

import csv
import io
import subprocess
import sys
import zipfile
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import DATA, ROOT, zipped
from pytest import approx
from test_tables import read, workbook

from gdcore import InputError
from gdcore.data.tables import Table, read_grid, select

with (DATA / "tables/expected.csv").open(encoding="utf-8") as file:
    CASES = {case["file"]: case for case in csv.DictReader(file)}
REFUSED = {"thousands.csv": "decimal mark", "row_names_empty_last.tsv": "3 names, but the rows below have 4 cells"}


@pytest.mark.parametrize("name", CASES)
def test_each_case(gdlab, name):
    case = CASES[name]
    status, result, err = gdlab("fit", DATA / "tables" / name, "--x", case["x"], "--y", case["y"], "--json")
    if name in REFUSED:
        assert status == 1 and REFUSED[name] in err
        return
    assert list(result["coefficients"].values())[1] == approx(float(case["slope"].split()[0]), rel=1e-7)
    assert (result["model"], result["rows_used"]) == (case["model"], int(case["rows_used"]))


@pytest.mark.parametrize("seed", range(300))
def test_every_line_is_the_header_or_used_or_listed(seed):
    random = np.random.default_rng(seed)
    separator, count = str(random.choice([",", ";", "\t", "   "])), int(random.integers(6, 30))
    rows = [[f"p{k}", *random.normal(50, 20, 3).round(2).tolist()] for k in range(count)]
    faults = [
        ["# a remark"],
        ["#p", 1, 2, 3],
        ["short", 7.5, 9.25],
        ["long", 1.5, 2, 3, 4],
        ["code", 55.5, -9999, 50],
        ["word", "absent", 5, 6],
        ["name", "x", "y", "z"],
        [],
    ]
    body = list(rows)
    for k in random.choice(len(faults), random.integers(4)):
        body.insert(random.integers(1, len(body)), faults[k])
    above = [["Results of 2031"], ["# by a probe"], []][: random.integers(4)]
    below = [[], ["cost", "weight"], [1, 2], [3, 4]][: 4 * random.integers(2)]
    if body == rows and random.random() < 0.7:
        body.append(["Gesamt", *np.sum([row[1:] for row in rows], axis=0).round(2).tolist()])
    lines = [*above, ["name", "x", "y", "z"], *body, *below]

    chosen = read("\n".join(separator.join(map(str, line)) for line in lines))
    used, listed = chosen.table.grid.numbers[chosen.used].tolist(), [row for row, why in chosen.listed() if why]
    assert sorted([len(above) + 1, *used, *listed]) == [number for number, line in enumerate(lines, 1) if line]
    assert np.c_[chosen.data.x, chosen.data.y].tolist() == [row[1:3] for row in rows]


def table(*rows):
    return "\n".join(",".join(map(str, row)) for row in [("name", "x", "y"), *rows])


FIVE = [("a", 1, 3), ("b", 2, 5), ("c", 4, 9), ("d", 7, 16), ("e", 12, 23)]


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [
        ([*FIVE, ("", 26, 56)], [7]),
        ([("合計", 26, 56), *FIVE], [2]),
        ([*FIVE, ("Mittel", 5.2, 11.2), ("Streuung", 4.44, 8.26), ("Spanne", 11, 20)], [7, 8, 9]),
        ([*FIVE, ("Summe", 26, 56), ("Mittel", 5.2, 11.2)], [7, 8]),
        ([*FIVE, (), ("moyenne", 5.2, 11.2)], [8]),
        ([*FIVE, ("A", 26, 56), *FIVE[:4], ("B", 14, 33), ("all", 40, 89)], [7, 12, 13]),
        ([(name, k, 2 * k) for k, name in enumerate("abcde", 1)], []),
        ([(name, k, 2 * k) for k, name in zip((1, 5, 2, 4, 3, 9, 7), "abcdefg", strict=True)], []),
        ([*FIVE, ("f", 26, 50)], []),
        ([("a", 0, 0), ("b", 1, 0), ("c", 0, 1), ("d", 0, 0), ("e", 1, 1)], []),
        ([*FIVE, ("f", 13, 999)], [7]),
        ([("a", 1, 62), ("b", 2, 65), ("c", 4, 60), ("d", 5, 99), ("e", 6, 68)], []),
        ([*FIVE, ("Anzahl", 5, 5), ("Summe", 26, 56)], [7, 8]),
        ([*FIVE, ("Größte", 12, 23), ("Kleinste", 1, 3), ("Mittelwert", 5.2, 11.2)], [7, 8, 9]),
        ([*FIVE, ("Class average", 5, 11), ("Highest", 12, 23)], [7, 8]),
        ([*FIVE, ("Max", 8, 15)], []),
        ([(k, x, y) for k, (_, x, y) in enumerate([*FIVE, ("", 26, 56)], 1)], [7]),
        ([("a", 1, 30), ("b", 2, 99), ("c", 4, 61), ("d", 5, 85)], []),
        ([("a", 1, -2000), ("b", 2, -999), ("c", 4, 610), ("d", 5, 85)], []),
    ],
)
def test_summaries_and_missing_codes(rows, left_out):
    assert [row for row, _ in read(table(*rows)).listed()] == left_out


@pytest.mark.parametrize(
    ("middle", "y"),
    [
        ('2,5,"\n3,7,"', [3, 5, 7, 9]),
        ('2,5,"big\n3,7,12"', [3, 5, 7, 9]),
        ('2,5,"late\nwet, cold, dark"', [3, 5, 9]),
    ],
)
def test_quotation_marks_hold_lines_of_prose_but_not_rows(middle, y):
    chosen = read(f"x,y,note\n1,3,fine\n{middle}\n4,9,fine\n", "x", "y")
    assert chosen.data.y.tolist() == y and not list(chosen.listed())


def test_a_short_row_can_be_put_back():
    text = "x,y,z\n1,3,1\n2,5,1\n3,7,1\n4,9\n"
    assert read(text, "x", "y").data.y.tolist() == [3, 5, 7]
    assert read(text, "x", "y", put_back=frozenset({5})).data.y.tolist() == [3, 5, 7, 9]


def test_one_word_in_most_rows_does_not_make_labels_of_many_numbers():
    def kind(cells):
        return Table(read_grid("\n".join(["x,y", *(f"{cell},{k}" for k, cell in enumerate(cells))]).encode())).kind(0)

    assert kind([1, 2, 3, 4, 5, 6, *["unknown"] * 8]) == "numbers"
    assert kind([1, 2, 1, 2, 1, 2, *["3 or more"] * 8]) == "labels"


def test_rows_can_be_left_out_and_put_back_and_the_header_moved():
    text = table(*FIVE, ("f", 13, -999), ("", 39, -943))
    assert read(text, leave_out=frozenset({2}), put_back=frozenset({7})).data.y.tolist()[:5] == [5, 9, 16, 23, -999]
    two = "a,b\n1,2\n3,4\n\nx,y\n5,6\n7,9\n"
    assert read(two, header_row=5).data.y.tolist() == [6, 9]
    assert select(Table(read_grid(two.encode()), wanted=["X", "y"]), ["X"], "y").data.y.tolist() == [6, 9]
    assert read("x,y\n1,2\n3,4\n", "1", "2", header_row=0).data.y.tolist() == [2, 4]


def test_a_climate_record_with_repeated_headers_and_stars():
    header, years = "Year   Jan  Feb    J-D  Year", range(1880, 1930)
    lines = ["GLOBAL Index in 0.01 degrees   base period: 1951-1980", "", "       AnnMean", header]
    for year in years:
        lines.append(f"{year}   {year % 7:3}  {year % 5:3}   {year - 1900:4}  {year}")
        lines += ["", header] * (year % 20 == 0 and year > 1880)
    lines += ["1930     4*****   ****  1930", header, "", "Divide by 100 to get changes in degrees Celsius (deg-C)."]
    assert read("\n".join(lines), "Year", "J-D").data.y.tolist() == [year - 1900 for year in years]


DAYS = [date(2024, 1, 5), date(2024, 2, 17), date(2024, 12, 3)]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%y", '"%B %d, %Y"', "%a %d %B %Y"],
)
@pytest.mark.parametrize("time", ["", " 00:00", " 12:00:00 AM", " 3:15:00 PM GMT+1", " 3:15 PM EST"])
def test_dates_count_days(spelling, time):
    spelled = spelling.removesuffix('"') + time + '"' * spelling.endswith('"')
    text = "x,y\n" + "".join(f"{day.strftime(spelled)},{k}\n" for k, day in enumerate(DAYS))
    assert read(text).data.x.ravel() == approx([0, 43, 333])


def test_the_order_of_day_and_month_can_be_given_and_zones_count():
    text = "x,y\n03/04/2024,1\n05/04/2024,2\n"
    assert [read(text, day_first=first).data.x[1, 0] for first in (True, False)] == [2, 61]
    assert read("x,y\n2024-01-01T06:00:00Z,1\n2024-01-01T23:30:00+05:30,2\n").data.x[1, 0] == approx(0.5)


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_spreadsheets_dates(kind):
    frame = pd.DataFrame({"x": [datetime(2024, 1, 5) + timedelta(days) for days in (0, 1.5, 9)], "y": [1, 2, 4]})
    frame.to_excel(file := io.BytesIO(), index=False, engine={"xlsx": "openpyxl", "ods": "odf"}[kind])
    assert read(file.getvalue()).data.x.ravel() == approx([0, 1.5, 9])


def ods_with(more_rows):
    """Three rows under a header on the sheet R&D, and then this XML."""
    frame = pd.DataFrame({"x": [1, 3, 4], "y": [2, 5, 9]})
    frame.to_excel(file := io.BytesIO(), sheet_name="R&D", index=False, engine="odf")
    with zipfile.ZipFile(file) as old:
        files = {name: old.read(name) for name in old.namelist()}
    end = b"</table:table>"
    return zipped(files | {"content.xml": files["content.xml"].replace(end, more_rows.encode() + end)})


def test_repeated_rows_and_cells_of_an_ods_file_count_in_full():
    def row(cells, times=1, more=""):
        return f'<table:table-row table:number-rows-repeated="{times}" {more}>{cells}</table:table-row>'

    def cell(times, value='office:value-type="float" office:value="7"'):
        return f'<table:table-cell {value} table:number-columns-repeated="{times}"/>'

    blank = cell(16_000, value="")  # as spreadsheets fill out their rows and sheets
    long = read_grid(ods_with(row(cell(2) + blank, 25_000, 'table:visibility="collapse"') + row(blank, 1_000_000)))
    assert len(long) == 25_004 and "hidden" in long.notes[0]
    with pytest.raises(InputError, match="'R&D' spans 11,005 rows and 1,900 columns"):
        read_grid(ods_with(row(blank, 11_000) + row(cell(1899, value="") + cell(1))))
    with pytest.raises(InputError, match="'R&D' spans 15,004 rows and 1,900 columns"):
        read_grid(ods_with(row(cell(1900), 15_000)))
    with pytest.raises(InputError, match="stray cells far below"):
        read_grid(ods_with(row(blank, 30_000) + row(cell(1))))


def edited(change):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[["x", "y"], [1, 2], [3, 5], [4, 9]])))
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_hidden_rows_error_cells_and_impossible_dates():
    hidden = read(edited(lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True)))
    assert len(hidden.data) == 3 and "hidden in the spreadsheet (3)" in hidden.table.grid.notes[0]
    broken = read(edited(lambda sheet: sheet.append([5, "#DIV/0!"])))
    assert broken.listed() == [(5, "y is the spreadsheet error #DIV/0!")]
    with pytest.raises(InputError, match="date cell"):
        read(edited(lambda sheet: setattr(sheet.cell(2, 1, -1e20), "number_format", "yyyy-mm-dd")))


def with_empty_rows():
    with zipfile.ZipFile(io.BytesIO(edited(lambda sheet: None))) as old:
        files = {name: old.read(name) for name in old.namelist()}
    rows = "".join(f'<row r="{k}"><c r="A{k}" s="0"/></row>' for k in range(5, 1_000_005)).encode()
    sheet = "xl/worksheets/sheet1.xml"
    files[sheet] = files[sheet].replace(b"</sheetData>", rows + b"</sheetData>")
    return zipped(files)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("make", "note"),
    [
        (lambda: edited(lambda sheet: sheet.cell(1_000_000, 19, "oops")), "S1000000"),
        (lambda: edited(lambda sheet: sheet.cell(2, 16_384, 1)), "XFD2"),
        (with_empty_rows, ""),
        (lambda: b"x,y\n1,2\n3,5\n4,9\n" + b",\n" * 1_100_000, ""),
    ],
    ids=["far below", "far right", "empty xlsx rows", "empty CSV rows"],
)
def test_strays_and_empty_rows_cost_little_memory(make, note, tmp_path):
    (tmp_path / "table").write_bytes(make())
    code = "from gdlab import cli; cli.main(); print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", code, "fit", tmp_path / "table", "--x", "x", "--y", "y"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "on 3 rows" in done.stdout and note in done.stderr and int(done.stdout.split()[-1]) < 300 * 1024


@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "рост"), ("shift_jis", "身長")])
def test_other_encodings_can_be_chosen(gdlab, tmp_path, encoding, name):
    (tmp_path / "t.csv").write_bytes(f"{name},y\n1,2\n2,4\n4,8\n".encode(encoding))
    result = gdlab("fit", tmp_path / "t.csv", "--x", name, "--y", "2", "--encoding", encoding, "--json")[1]
    assert result["coefficients"][name] == approx(2)
