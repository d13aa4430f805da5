"""Finds a class list's header, and which column holds what."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from agentcore.errors import InputError
from agentcore.text import printable, series
from courses.sheets.cells import Sheet, readings

# Each field's headings, without case, spaces or punctuation. An earlier one wins over a later one.
_HEADINGS = {
    "first": "firstname givenname forename first preferredfirstname".split(),
    "last": "lastname surname familyname last".split(),
    "name": "fullname name studentname displayname student sortablename".split(),
    "email": "email emailaddress studentemail mail emailid primaryemail".split(),
    "login": "sisloginid username loginid login netid".split(),
    "student_id": "studentid sisuserid orgdefinedid idnumber sid studentnumber id".split(),
    "sections": "section sections sectionname groups group".split(),
    "role": ["role"],
    "status": "status enrollmentstatus enrolmentstatus".split(),
}
_FIELDS = {
    heading: (field, rank) for field, some in _HEADINGS.items() for rank, heading in enumerate(some)
}
_KEYS = {"email", "login", "student_id"}
_ROWS_ABOVE = 30


class Layout(StrEnum):
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    PLAIN = "a plain table"


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header_at: int  # -1 if there is none
    columns: dict[str, int]
    layout: Layout

    @property
    def header(self) -> list[str]:
        return self.sheet.rows[self.header_at] if self.header_at >= 0 else []

    def value(self, row: Sequence[str], field: str) -> str:
        at = self.columns.get(field, len(row))
        return tidy(row[at]) if at < len(row) else ""


def tidy(text: str) -> str:
    visible = re.sub("[\u200b\u2060\ufeff]", "", unicodedata.normalize("NFC", text))
    return printable(" ".join(visible.split()))


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading[:300]).casefold())


def find_table(name: str, data: bytes) -> Table:
    sheets = list(readings(name, data))
    found = [table for sheet in sheets if (table := _with_header(sheet))]
    found = found or [table for sheet in sheets if (table := _without_header(sheet))]
    if not found:
        raise InputError(
            f"{name} has no column of email addresses, logins or student ids. Put a row of "
            "headings at the top, such as Name, Email, Student ID and Section."
        )
    if len(found) > 1 and found[0].sheet.name:
        titles = series([f"“{tidy(table.sheet.name)}”" for table in found])
        raise InputError(f"{name} has people on the sheets {titles}. Save the one that you mean.")
    table = max(found, key=lambda table: len(table.columns))
    headings = list(map(plain, table.header))
    for at in table.columns.values() if headings else ():
        if headings.count(headings[at]) > 1:
            raise InputError(f"{name} has two columns headed “{tidy(table.header[at])}”. Keep one.")
    return table


def _with_header(sheet: Sheet) -> Table | None:
    for at, row in enumerate(sheet.rows[:_ROWS_ABOVE]):
        headings = [re.sub(r"(?<=[a-z])\d$", "", plain(cell)) for cell in row]
        layout = _layout(set(headings))
        known = [(*_FIELDS[one], place) for place, one in enumerate(headings) if one in _FIELDS]
        # Canvas's "ID" is its own number for the person, not the school's.
        known = [one for one in known if layout is not Layout.CANVAS or headings[one[2]] != "id"]
        columns = {field: place for field, _, place in sorted(known, reverse=True)}
        addresses = [
            place for place, one in enumerate(headings) if re.search("email(address)?$", one)
        ]
        if "email" not in columns and len(addresses) == 1 and columns:
            columns["email"] = addresses[0]
        if _KEYS & columns.keys() and not any("@" in cell for cell in row):
            return Table(sheet, at, columns, layout)
    return None


def _without_header(sheet: Sheet) -> Table | None:
    """Only addresses, or addresses and names. Any more columns could mean anything."""
    rows = [row for row in sheet.rows if any(cell.strip() for cell in row)]
    used = {at for row in rows for at, cell in enumerate(row) if cell.strip()}
    for at in used if len(used) <= 2 else ():
        if all(
            re.fullmatch(r"\s*[^\s,;|]+@[^\s,;|]+\s*", "".join(row[at : at + 1])) for row in rows
        ):
            names = dict(zip(["name"], used - {at}, strict=False))
            if all(
                not re.search(r"\d|@", "".join(row[o : o + 1]))
                for row in rows
                for o in names.values()
            ):
                return Table(sheet, -1, {"email": at} | names, Layout.PLAIN)
    return None


def _layout(headings: set[str]) -> Layout:
    if {"student", "id", "section"} <= headings and headings & {"sisloginid", "sisuserid"}:
        return Layout.CANVAS
    if headings & {"endoflineindicator", "orgdefinedid"}:
        return Layout.BRIGHTSPACE
    if "username" in headings and headings & {"lastaccess", "availability"}:
        return Layout.BLACKBOARD
    if "emailaddress" in headings and headings & {"idnumber", "groups", "institution"}:
        return Layout.MOODLE
    return Layout.PLAIN
