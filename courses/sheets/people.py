"""The people in a class list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agentcore.errors import InputError
from agentcore.text import shorten
from courses.sheets.cells import MOST_PEOPLE
from courses.sheets.columns import Layout, Table, find_table, plain

KEYS = {"student_id": "student id", "email": "email address", "login": "login"}
_EMAIL = re.compile(r"[A-Za-z0-9_.!#$%&'*+/=?^`{|}~-]{1,64}@(?:[\w-]{1,63}\.){1,8}[\w-]{2,63}")
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent", "manualposting"}
_STUDENT_ROLES = {"", "student", "learner", "studentenrollment", "s"}
_STAFF_ROLES = re.compile("instructor|teach|reader|grader|observer|designer|staff|prof|tutor|^ta$")
_GONE = {"withdrawn", "withdrew", "dropped", "unenrolled", "deleted", "cancelled", "canceled"}
_NOTHING = {"-", "n/a", "#n/a", "none", "null", "nan"}
_SUFFIX = re.compile(r"(?i)(jr|sr|ii|iii|iv|ph\.?d|m\.?d|mba|msc|esq)\.?")


class Person(NamedTuple):
    email: str
    name: str = ""
    login: str = ""
    student_id: str = ""
    sections: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name or self.email or self.login or self.student_id


@dataclass(frozen=True)
class Roster:
    people: list[Person]
    left_out: list[str] = field(default_factory=list)  # staff, and those who have withdrawn
    has_sections: bool = False


def is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text))


def read_roster(name: str, data: bytes) -> Roster:
    table = find_table(name, data)
    people: list[Person] = []
    seen: dict[tuple[str, str], tuple[int, int]] = {}  # the row, and the place in `people`
    problems, left_out = [], []
    for number, row, person in person_rows(table):
        role = plain(table.value(row, "role"))
        if _STAFF_ROLES.search(role):
            left_out.append(f"{person} ({table.value(row, 'role')})")
            continue
        if plain(status := table.value(row, "status")) in _GONE:
            left_out.append(f"{person} ({status})")
            continue
        keys = [(key, value.casefold()) for key in KEYS if (value := getattr(person, key))]
        problem = _problem(table, row, person, role)
        if not problem and (key := next((key for key in keys if key in seen), None)):
            earlier, at = seen[key]
            if all(
                getattr(people[at], k).casefold() == getattr(person, k).casefold() for k in KEYS
            ):
                # Some systems list a person once for each section.
                sections = dict.fromkeys(people[at].sections + person.sections)
                people[at] = people[at]._replace(sections=tuple(sections))
                if plain(people[at].name) == plain(person.name):
                    continue
            problem = f"row {earlier} has the {KEYS[key[0]]} {key[1]} too, for someone else"
        if problem:
            problems.append(f"{name}, row {number}: {problem}.")
            continue
        seen |= dict.fromkeys(keys, (number, len(people)))
        people.append(person)
    if problems:
        raise InputError(*problems)
    return Roster(within_limit(people, name), left_out, "sections" in table.columns)


def within_limit(people: list[Person], source: str) -> list[Person]:
    if len(people) > MOST_PEOPLE:
        raise InputError(f"{len(people):,} people are past the limit of {MOST_PEOPLE:,}.")
    if not people:
        raise InputError(f"There are no students in {source}.")
    return people


def person_rows(table: Table) -> Iterator[tuple[int, list[str], Person]]:
    """Each with its number, from 1. A header that is repeated further down is no person."""
    for number, row in enumerate(table.sheet.rows[table.header_at + 1 :], table.header_at + 2):
        person = _person(table, row)
        is_canvas_own = table.layout is Layout.CANVAS and plain(person.name) in _NOT_PEOPLE
        if any(person[:4]) and not is_canvas_own and row != table.header:
            yield number, row, person


def _person(table: Table, row: Sequence[str]) -> Person:
    def value(name: str) -> str:
        text = table.value(row, name)
        return "" if text.lower() in _NOTHING and name not in ("first", "last", "name") else text

    def key(name: str) -> str:
        # Spreadsheets are told to keep zeros with ="00123" or '00123.
        return re.sub(r'^="(.*)"$', r"\1", value(name)).lstrip("#'")

    name = " ".join(filter(None, (value("first") or "", value("last"))))
    if value("name") and not (value("first") and value("last")):
        # With a column of first names or of surnames beside it, "Name" is the other half.
        halves = (value("first"), value("name"), value("last"))
        whole = _turned(value("name"))
        name = whole if set(name.split()) <= set(whole.split()) else " ".join(filter(None, halves))
    email = re.sub(r"^.*<(.*)>$", r"\1", key("email")).lower().removeprefix("mailto:")
    login = key("login")
    joint = r",? and |, " if table.layout is Layout.CANVAS else "[,;]"
    sections = dict.fromkeys(filter(None, map(str.strip, re.split(joint, value("sections")))))
    return Person(
        email.rstrip(".,;") or (login.lower() if is_email(login) else ""),
        name,
        login,
        key("student_id"),
        tuple(sections),
    )


def _turned(name: str) -> str:
    """From "Last, First"."""
    last, comma, first = map(str.strip, name.partition(","))
    return f"{first} {last}".strip() if comma and not _SUFFIX.fullmatch(first) else name


def _problem(table: Table, row: Sequence[str], person: Person, role: str) -> str:
    if table.header and any(cell.strip() for cell in row[len(table.header) :]):
        return f"it has more values than headings. Quote text that holds “{table.sheet.separator}”"
    if any(len(text) > 200 for text in (*person[:4], *person.sections)):
        return "a value is longer than 200 characters. Is a closing quote missing?"
    cells = (row[at].strip() for at in table.columns.values() if at < len(row))
    if any("\n" in cell and table.sheet.separator in cell for cell in cells):
        return "a value runs on into the next line. Is a closing quote missing?"
    if role not in _STUDENT_ROLES:
        return f"“{shorten(table.value(row, 'role'), 40)}” is not a role. Write Student or TA"
    if person.email and not is_email(person.email):
        return f"“{shorten(person.email, 80)}” is not an email address"
    if re.fullmatch(r"(?i)\d([.,]\d+)?e\+\d+", person.student_id):
        return f"a spreadsheet has rounded the id to {person.student_id}. Format the column as text"
    if not (person.email or person.login or person.student_id):
        return f"{shorten(person.name, 80)} has no email address, login or student id"
    return ""
