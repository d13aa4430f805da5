"""Fills grades into a gradebook from an LMS, whose own ids are the ones that match."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from agentcore.errors import InputError
from agentcore.text import points_text
from courses.sheets.cells import csv_lines
from courses.sheets.columns import Layout, Table, find_table, plain
from courses.sheets.matching import Directory
from courses.sheets.people import Person, person_rows

Entry = float | Literal["excused", "unfinished"]
# What each system puts around an assignment's title.
_TITLES = {
    Layout.CANVAS: r"(.*) \(\d+\)",
    Layout.MOODLE: r"(?:\w+: )?(.*) \(Real\)",
    Layout.BLACKBOARD: r"(.*?) ?(?:\[Total Pts:.*\] ?)?\|\d+",
    Layout.BRIGHTSPACE: r"(.*) Points Grade(?: <.*>)?",
}
_CANVAS_TOTAL = r"(?i)\b(final|current) (score|grade|points)"
_OUT_OF = re.compile(r"(?:Total Pts: (?:up to )?|MaxPoints:)([\d.,]+)")


@dataclass(frozen=True)
class Column:
    title: str
    out_of: float
    entries: Mapping[int, Entry]  # by student. One with none keeps what the file has.


@dataclass
class Filled:
    layout: Layout
    data: bytes = b""
    matched: int = 0
    only_in_file: list[str] = field(default_factory=list)
    only_in_course: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fill_in(
    name: str, data: bytes, students: Mapping[int, Person], columns: Sequence[Column]
) -> Filled:
    table = find_table(name, data)
    if not table.header:
        raise InputError(f"{name} has no row of headings. Download the gradebook from your LMS.")
    filled = Filled(table.layout)
    rows = _matched_rows(table, students, filled)
    # Semicolons part the values where the comma is the decimal mark.
    mark = "," if table.sheet.separator == ";" else "."
    titles = Counter(tuple(_words(one.title)) for one in columns)
    twins = [one for one in columns if titles[tuple(_words(one.title))] > 1]
    filled.notes += [
        f"“{one.title}” is left out: another assignment's title reads the same. Export it by "
        "itself, and name its column."
        for one in twins
    ]
    placed = [one for one in columns if one not in twins and _fill(table, one, rows, filled, mark)]
    if not placed:
        raise InputError(*filled.notes or ["There is no published assignment to fill in."])
    is_tabbed = table.layout is Layout.BLACKBOARD and table.sheet.separator == "\t"
    quoting = csv.QUOTE_ALL if table.layout is Layout.BLACKBOARD else csv.QUOTE_MINIMAL
    kept = (row for row in table.sheet.rows if row)
    text = "".join(csv_lines(kept, table.sheet.separator, quoting=quoting))
    as_it_came = "utf-8" if table.layout is Layout.CANVAS else "utf-8-sig"
    filled.data = text.encode("utf-16" if is_tabbed else as_it_came)
    return filled


def _matched_rows(
    table: Table, students: Mapping[int, Person], filled: Filled
) -> list[tuple[list[str], int]]:
    directory = Directory((person, key) for key, person in students.items())
    found = [(row, one, directory.matches(one)) for _, row, one in person_rows(table)]
    # A person listed once for each section is one person.
    people = Counter(key for key, _ in {(keys[0], one[:4]) for _, one, keys in found if keys})
    sure = {key for key, times in people.items() if times == 1}
    rows = [(row, keys[0]) for row, _, keys in found if len(keys) == 1 and keys[0] in sure]
    matched = {key for _, key in rows}
    filled.matched = len(matched)
    filled.only_in_file = [
        f"{one}{('', ' (two rows match one student)', ' (could be two students)')[len(keys[:2])]}"
        for _, one, keys in found
        if len(keys) != 1 or keys[0] not in sure
    ]
    filled.only_in_course = [str(one) for key, one in students.items() if key not in matched]
    return rows


def _fill(
    table: Table, column: Column, rows: Sequence[tuple[list[str], int]], filled: Filled, mark: str
) -> bool:
    places = [
        at for at, heading in enumerate(table.header) if _is_for(table, heading, column.title)
    ]
    if len(places) > 1:
        filled.notes.append(f"“{column.title}” is left out: the file has two such columns.")
        return False
    if not places and table.layout is Layout.BLACKBOARD:
        filled.notes.append(
            f"“{column.title}” is left out, since Blackboard would make it a text column worth 0 "
            "points. Create a column of that name there, and download the file again."
        )
        return False
    at = places[0] if places else _add(table, column, mark)
    scale = 1.0
    if column.out_of and (theirs := _out_of(table, at)) and theirs != column.out_of:
        scale = theirs / column.out_of
        filled.notes.append(
            f"“{column.title}” is scaled to the {theirs:g} points that it has there."
        )
    blank = "-" if table.layout is Layout.MOODLE else ""
    words: dict[Entry | None, str] = {
        "unfinished": blank,
        "excused": "EX" if table.layout is Layout.CANVAS else blank,
    }
    for row, student in rows:
        row.extend([""] * (len(table.header) - len(row)))
        entry = column.entries.get(student)
        if isinstance(entry, str):
            row[at] = words[entry]
        elif entry is not None:
            row[at] = points_text(entry * scale).replace(".", mark)
    notes: dict[Entry, str] = {"unfinished": "not final", "excused": "excused; excuse them there"}
    for entry, note in notes.items():
        number = sum(column.entries.get(student) == entry for _, student in rows)
        if number and words[entry] == blank:
            filled.notes.append(f"“{column.title}” has no grade for {number} who are {note}.")
    return True


def _is_for(table: Table, heading: str, title: str) -> bool:
    inner = re.fullmatch(_TITLES.get(table.layout, "(.*)"), heading.strip()[:500])
    bare = table.layout is not Layout.BLACKBOARD and _words(heading) == _words(title)
    is_identity = table.header.index(heading) in table.columns.values()
    is_total = table.layout is Layout.CANVAS and re.search(_CANVAS_TOTAL, heading)
    return not (is_identity or is_total) and (
        bare or bool(inner and _words(inner[1]) == _words(title))
    )


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", title.casefold())


def _add(table: Table, column: Column, mark: str) -> int:
    header, title = table.header, column.title
    if table.layout is Layout.CANVAS:
        # Canvas drops a column whose title holds the name of one of its own totals.
        title = re.sub(_CANVAS_TOTAL, r"\1-\2", title)
    elif table.layout is Layout.BRIGHTSPACE:
        title += " Points Grade"
    at = len(header) - (plain(header[-1]) == "endoflineindicator")
    if table.layout is Layout.CANVAS:
        at = table.columns["sections"] + 1
    people = {id(row) for _, row, _ in person_rows(table)}
    for row in filter(None, table.sheet.rows[table.header_at + 1 :]):
        row.extend([""] * (len(header) - len(row)))
        blank = "-" if table.layout is Layout.MOODLE and id(row) in people else ""
        is_points = plain(row[0]) == "pointspossible"
        row.insert(at, points_text(column.out_of).replace(".", mark) if is_points else blank)
    header.insert(at, title)
    table.columns.update({name: place + (place >= at) for name, place in table.columns.items()})
    return at


def _out_of(table: Table, at: int) -> float | None:
    below = table.sheet.rows[table.header_at + 1 :][:3]
    stated = [row[at] for row in below if len(row) > at and plain(row[0]) == "pointspossible"]
    text = next(iter(stated + _OUT_OF.findall(table.header[at])), "")
    thousands = "." if table.sheet.separator == ";" or re.search(r"\..*,", text) else ","
    number = re.sub(rf"[{thousands}](?=\d{{3}}\b)", "", text.strip()).replace(",", ".")
    return float(number) if re.fullmatch(r"\d+(\.\d+)?", number) else None
