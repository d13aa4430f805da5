"""Reading rosters, and filling in an LMS's gradebook. The samples' people are made up."""

import csv
import io
import json
import unicodedata
from pathlib import Path

import openpyxl
import pytest

from agentcore.errors import InputError
from agentcore.text import decoded
from courses.sheets.filling import Column, fill_in
from courses.sheets.people import Person, read_roster

SAMPLES = Path(__file__).parent / "samples" / "lms"
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())["people"]
# Each file's separator, and the fields that its layout lacks.
FILES = {
    "canvas.csv": (",", ["email"]),
    "moodle.csv": (",", ["login"]),
    "blackboard.xls": ("\t", ["email", "sections"]),
    "brightspace.csv": (",", ["sections"]),
    "gradescope.csv": (",", ["login"]),
    "typed-in-excel.csv": (";", ["login"]),
}
STUDENTS = {at: Person(**one | {"sections": ()}) for at, one in enumerate(EXPECTED)}


def expected(name):
    return [one | {field: type(one[field])() for field in FILES[name][1]} for one in EXPECTED]


def rows_of(data, separator):
    return list(csv.reader(io.StringIO(decoded("It", data)), delimiter=separator))


def text(rows, separator=",", encoding="utf-8", **options):
    csv.writer(saved := io.StringIO(), delimiter=separator, **options).writerows(rows)
    return saved.getvalue().encode(encoding)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
            for cell, typed in zip(sheet[sheet.max_row], row, strict=False):
                cell.number_format = "0" * len(typed) if typed.isdecimal() else "General"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAVINGS = {
    "excel": lambda rows: text(rows, encoding="cp1252"),
    "excel utf-8": lambda rows: text(rows, encoding="utf-8-sig"),
    "semicolons": lambda rows: text(rows, ";", "cp1252"),
    "unicode text": lambda rows: text(rows, "\t", "utf-16"),
    "all quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "old mac": lambda rows: text(rows, lineterminator="\r"),
    "blank lines": lambda rows: text([[], *(one for row in rows for one in (row, []))]),
    "spaces": lambda rows: text([f" {cell}\xa0" for cell in row] for row in rows),
    "decomposed": lambda rows: text([unicodedata.normalize("NFD", c) for c in row] for row in rows),
    "workbook": workbook,
}


@pytest.mark.parametrize("name", FILES)
def test_the_command_reads_each_sample(thrice, name):
    assert json.loads(thrice("roster", SAMPLES / name, "--json").stdout)["people"] == expected(name)


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_sample_reads_the_same_however_it_is_saved(saving):
    for name, (separator, _) in FILES.items():
        data = SAVINGS[saving](rows_of((SAMPLES / name).read_bytes(), separator))
        people = [
            one._asdict() | {"sections": list(one.sections)}
            for one in read_roster(name, data).people
        ]
        assert people == expected(name), name


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Name,Phone\nAda,1", "no column of email addresses"),
        (b"Name,Email,E-mail\nAda,a@x.edu,b@x.edu", "two columns headed"),
        (b"Email,SID\na@x.edu,1\nb@x.edu,1", "row 3: row 2 has the student id 1 too"),
        (b"Email,Name\na@x.edu,Ada\na@x.edu,Bo", "row 2 has the email address"),
        (b"Email,SID\na@x.edu,1.23E+11", "has rounded the id"),
        (b"Name,Email\nAda,ada at x", "is not an email address"),
        (b"Name,Email\nExample, Ada,a@x.edu", "more values than headings"),
        (b"Name,Email\nAda,", "Ada has no email address"),
        (b"Email,Role\na@x.edu,Studnet", "is not a role"),
        (b"Name,Email\n", "no students"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx or CSV"),
        (b"PK\x03\x04", "cannot be read as a workbook"),
        (workbook([["Email"], ["a@x.edu"]], [["Email"], ["b@x.edu"]]), "people on the sheets"),
        (b"Email\n" + b"".join(b"s%d@x.edu\n" % n for n in range(20_001)), "limit of 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_roster("list", data)


def test_staff_repeated_rows_and_bare_addresses():
    found = read_roster("l", b"Email,Role,Section\na@x.edu,,A\nt@x.edu,TA,\nA@x.edu,student,B")
    assert (found.people, found.left_out) == (
        [Person("a@x.edu", sections=("A", "B"))],
        ["t@x.edu (TA)"],
    )
    assert read_roster("l", b"Ada,a@x.edu\n").people == [Person("a@x.edu", "Ada")]


def filled(name, title="First agent", out_of=100, students=STUDENTS):
    column = Column(title, out_of, {0: 87.5, 1: "unfinished", 2: "excused"})
    result = fill_in(name, (SAMPLES / name).read_bytes(), students, [column])
    return result, rows_of(result.data, FILES[name][0])


@pytest.mark.parametrize(
    ("name", "heading", "cells"),
    [
        (
            "canvas.csv",
            "First agent (5501)",
            ["Manual Posting", "100.00", "87.5", "", "EX", "", ""],
        ),
        ("moodle.csv", "First agent", ["87.5", "-", "-", "-"]),
        ("blackboard.xls", "First agent [Total Pts: 100 Score] |77001", ["87.5", "", "", ""]),
        (
            "brightspace.csv",
            "First agent Points Grade <Numeric MaxPoints:100>",
            ["87.5", "", "", ""],
        ),
        ("gradescope.csv", "First agent", ["87.5", "", "", ""]),
    ],
)
def test_grades_are_filled_in_and_nothing_else_changes(name, heading, cells):
    result, rows = filled(name)
    at = rows[0].index(heading)
    assert [row[at] for row in rows[1:]] == cells
    before = rows_of((SAMPLES / name).read_bytes(), FILES[name][0])
    kept = [
        [cell for place, cell in enumerate(row) if before[0][place] != heading] for row in before
    ]
    assert [[cell.strip() for cell in row[:at] + row[at + 1 :]] for row in rows] == [
        [cell.strip() for cell in row] for row in kept
    ]
    assert (result.matched, result.only_in_file, result.only_in_course) == (4, [], [])
    assert result.data.startswith(b"\xff\xfe") == (name == "blackboard.xls")


def test_each_systems_rule_for_a_new_column():
    _, canvas = filled("canvas.csv", "Final Score project", 20)
    assert [row[5] for row in canvas[:4]] == ["Final-Score project", "", "20", "87.5"]
    _, brightspace = filled("brightspace.csv", "Second")
    assert brightspace[0][-2:] == ["Second Points Grade", "End-of-Line Indicator"]
    assert brightspace[1][-2:] == ["87.5", "#"]
    with pytest.raises(InputError, match="Create a column of that name there"):
        filled("blackboard.xls", "Second")


def test_other_points_there_and_unmatched_people_are_reported():
    students = {0: STUDENTS[0]._replace(student_id="123", login="", email="other@x.edu")}
    result, rows = filled(
        "canvas.csv", out_of=175, students=students | {9: Person("n@x.edu", "New")}
    )
    assert [rows[3][5], rows[5][5]] == ["50", "EX"]
    assert "scaled to the 100 points" in result.notes[0]
    assert (len(result.only_in_file), result.only_in_course) == (3, ["New"])
