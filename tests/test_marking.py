"""Marking the exports of forms, with what students really type."""

import csv
import io
import socket
from urllib.parse import urlencode

import openpyxl
import pytest
from test_homework import link, solution

GOOD = link("five-steps", "1", **solution("five-steps", "1"))
ROWS = [
    ("001", GOOD, True, "met"),
    ("2", GOOD, False, "made for 1"),
    ("1", link("five-steps", "1", rate=1e-5, epochs=20000, w=2), False, "ignores epochs, w"),
    ("3", link("two-weights", "3"), False, "weights is 7, and must be <= 2. By the end, "),
    ("4", link("two-weights", "4", **solution("two-weights", "4")), True, "met"),
    ("5", link("edge", "5", rate="fast"), False, "must be a number"),
    ("5", link("five-steps", "5", rate="Auto"), False, "must be a number"),
    ("6", link("gone", "6"), False, "unknown"),
    ("7", "I did it, honest", False, "not the link"),
    ("8", "", False, "no link"),
    ("", GOOD, False, "ID must have"),
    ("=1+1", "http://[", False, "not the link"),
]


@pytest.mark.parametrize("form", ["plain", "semicolons", "xlsx"])
def test_bad_rows_fail_with_their_reason_and_the_rest_are_marked(form, gdlab, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    table = [["student", "link"], *([student, address] for student, address, _, _ in ROWS)]
    if form != "plain":
        header = ["Timestamp", "Student name", "Student ID", "Paste your LINK here"]
        table = [["Homework 1"], [], header, *(["2027-01-02", "Someone", *row] for row in table[1:]), []]
    path = tmp_path / "answers"
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append([int(cell) if cell.isdigit() else cell.lstrip("=") for cell in row])
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter="," if form == "plain" else ";").writerows(table)

    status, marks, _ = gdlab("mark", path, "--json")
    assert status == 0 and [one["passed"] for one in marks] == [passed for _, _, passed, _ in ROWS]
    assert all(reason in one["note"] for one, (*_, reason) in zip(marks, ROWS, strict=True))
    sheet = list(csv.DictReader(io.StringIO(gdlab("mark", path)[1])))
    assert (sheet[0]["status"], sheet[3]["weights"]) == ("converged", "7") and sheet[-1]["student"][0] != "="


@pytest.mark.parametrize(
    "header",
    [
        "Student name,ID number,Response 1",
        "Student,Student number,Link",
        "Student ID [Score],Student ID,Your link",
        "Points - Student ID,Nummer,Abgabe",
        ",,",
    ],
)
@pytest.mark.parametrize(
    "cell",
    [
        f"Here it is: {GOOD}. Is that right?",
        f'<p><a href="{GOOD.replace("&", "&amp;")}">{GOOD.replace("&", "&amp;")}</a></p>',
        f"https://mail.example.org/?{urlencode({'url': GOOD, 'data': 5})}",
        f"({GOOD}#top)",
        f"https://example.org/url?q={GOOD.replace('=', '%3D').replace('&', '%26')}&sa=D",
        f"Is this right {GOOD}?",
        f"“{GOOD}”",
        f"'{GOOD}'",
        f"{GOOD}😀",
        f"[{GOOD}]({GOOD})",
        GOOD + GOOD,
        f"**{GOOD}**",
        f"{GOOD}/",
        f"https://mail.example.org/v3/__{GOOD}__;!!ABC!xyz$",
        GOOD.replace("&rate", "\n&rate"),
        pytest.param("word " * 2000 + GOOD, id="after an essay"),
    ],
)
def test_the_columns_and_the_link_are_found_as_forms_save_them(header, cell, gdlab, tmp_path):
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), ["Someone", "1", cell]])
    assert [tuple(one.values()) for one in gdlab("mark", tmp_path / "a.csv", "--json")[1]] == [
        ("1", "five-steps", True, "The goal is met.")
    ]


def test_a_table_with_no_ids_is_refused_and_each_of_two_links_is_marked(gdlab, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"Student name,one,two\nSomeone,{link('edge', '1')},{GOOD}\n")
    assert "--student" in gdlab("mark", path)[2]
    marks = gdlab("mark", path, "--student", "1", "--json")[1]
    assert [one["challenge"] for one in marks] == ["edge", "five-steps"] and not any(one["passed"] for one in marks)


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "cell", ['"Hello\nHere it is{1} {0}"', '"{0}\nSorry{1} it is late"', '"{0}', '"{0}" is mine', "{0} \0"]
)
def test_one_students_prose_or_quotation_mark_spoils_no_row(cell, separator, gdlab, tmp_path):
    rows = [("student", "link"), ("1", GOOD), ("01", cell.format(GOOD, separator)), ("2", GOOD), ("001", f'"{GOOD}"')]
    (path := tmp_path / "a.txt").write_text("\n".join(map(separator.join, rows)))
    marks = gdlab("mark", path, "--json")[1]
    assert [(one["student"], one["passed"]) for one in marks] == [
        ("1", True),
        ("01", True),
        ("2", False),
        ("001", True),
    ]


WRAPPED = f"https://mail.example.org/?{urlencode({'url': link('edge', '1')})}"
GIVEN_OUT = "https://example.org/experiments?challenge=five-steps"
PASS, EDGE = ("1", "five-steps", True), ("1", "edge", False)


@pytest.mark.parametrize(
    ("lines", "marks"),
    [
        (["ID,Answer", f"1,{GOOD}", f"1,{GOOD}", f"{GOOD},1"], [PASS, PASS, (GOOD, "five-steps", False)]),
        (["student,Link A,Link B", f"1,{GOOD},{WRAPPED}"], [PASS, EDGE]),
        (["student,link,link 2", f"1,{GOOD},{WRAPPED}"], [PASS, EDGE]),
        (["student,link,", "2,no idea,late", f"1,{GOOD},"], [("2", "", False), PASS]),
        (["Nummer,Abgabe,", "s2,my link broke,late", f"1,{GOOD},"], [("s2", "", False), PASS]),
        (
            ["Name,ID,Link,Notes", *[f"A B,s1,{link('edge', 's1')},{note}" for note in ("", "It took 3 tries", "")]],
            [("s1", "edge", False)] * 3,
        ),
        ([f"Homework: {GIVEN_OUT}", f"ID,Open {GIVEN_OUT}", f"1,{GOOD}", f"2,{GIVEN_OUT}"], [PASS, ("2", "", False)]),
        (["ID,Question,Response", *[f"1,Do {GIVEN_OUT},{GOOD}"] * 2], [PASS] * 2),
        (["ID,Link,Trouble with the link?", f"1,{GOOD},", f"1,{GOOD},", f"1,,{GOOD}"], [PASS] * 3),
        (["ID,First link,Second link", f"1,{GOOD},too hard"], [PASS, ("1", "", False)]),
        (["ID,Your link,Points - Your link", f"1,{GOOD},"], [PASS]),
        (["Q1,Q2", "Your ID,Answer", '"{""ImportId"":1}","{""ImportId"":2}"', f"1,{GOOD}"], [PASS]),
        (["2,no idea", f"1,{GOOD}"], [("2", "", False), PASS]),
        (["ID,Link,Comments (link optional)", f"1,{GOOD},{GOOD}", f"1,{GOOD},", f"1,{GOOD},"], [PASS] * 3),
        (
            ["ID,First,Second", f"1,{GOOD},{WRAPPED}", f"1,{GOOD},", f"1,{GOOD},too hard"],
            [PASS, EDGE, PASS, ("1", "", False), PASS, ("1", "", False)],
        ),
    ],
)
def test_no_row_or_link_is_lost_to_another_students_slip(lines, marks, gdlab, tmp_path):
    (path := tmp_path / "a.csv").write_text("\n".join(lines))
    assert [(one["student"], one["challenge"], one["passed"]) for one in gdlab("mark", path, "--json")[1]] == marks


def test_a_second_try_at_one_challenge_does_not_hide_a_gap(gdlab, tmp_path):
    rows = ["ID,First link,Second link", f"1,{GOOD},{WRAPPED}", f"1,{GOOD} {link('five-steps', '1')},"]
    (path := tmp_path / "a.csv").write_text("\n".join(rows))
    assert gdlab("mark", path, "--json")[1][-1]["note"] == "Column Second link: There is no link."


def test_an_apostrophe_does_not_end_a_link(gdlab, tmp_path):
    address = link("five-steps", "O'Neil", **solution("five-steps", "O'Neil")).replace("%27", "'")
    (path := tmp_path / "a.csv").write_text(f"student,link\nO\u2019Neil,{address}", encoding="utf-8")
    assert gdlab("mark", path, "--json")[1][0]["note"] == "The goal is met."


def test_a_negative_fact_is_a_number_to_a_spreadsheet(gdlab, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"student,link\n1,{link('ridge', '1', **solution('ridge', '1'))}\n")
    text = gdlab("mark", path)[1]
    assert text.isascii() and float(next(csv.DictReader(io.StringIO(text)))["end0"]) < -0.9


def test_a_missing_link_among_two_is_a_line_of_the_sheet(gdlab, tmp_path):
    edge = link("edge", "1")
    rows = [f"1,{GOOD},{edge},", f"1,{GOOD},{edge},{GOOD}", f"1,{GOOD},{edge},", f"2,{GOOD},,", f"3,{GOOD} {edge},,"]
    (path := tmp_path / "a.csv").write_text("\n".join(["student,First,Second,Comments", *rows]))
    marks = gdlab("mark", path, "--json")[1]
    assert [tuple(one.values()) for one in marks if not one["challenge"]] == [
        ("2", "", False, "Column Second: There is no link.")
    ]


def test_a_link_pasted_twice_answers_one_question(gdlab, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"student,Link A,Link B\n1,{GOOD},{GOOD}\n2,not done,\n")
    assert [one["note"] for one in gdlab("mark", path, "--json")[1]] == [
        "The goal is met.",
        "Column Link B: It repeats another column's link.",
        "Column Link A: This is not the link of a challenge.",
        "Column Link B: There is no link.",
    ]


def test_each_mark_names_its_row_and_a_second_try_and_a_named_column_is_obeyed(gdlab, tmp_path):
    first_try = link("five-steps", "1")
    (path := tmp_path / "a.csv").write_text(f"Week 1\n\nstudent,id,link\nAnn,01,{first_try}\n\nBo,2,\nAnn,1,{GOOD}\n")
    _, text, told = gdlab("mark", path)
    sheet = list(csv.DictReader(io.StringIO(text)))
    assert [(one["row"], one["passed"]) for one in sheet] == [("4", "no"), ("6", "no"), ("7", "yes")]
    assert ["2 times, last in row 7" in one["note"] for one in sheet] == [True, False, True] and "column id" in told
    assert [one["student"] for one in gdlab("mark", path, "--student", "student", "--json")[1]] == ["Ann", "Bo", "Ann"]
