"""Searching, filtering and sorting a sheet, by what the address asks."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from django.http import QueryDict

from grading.gradebook.sheet import Entry, Sheet, Student

STATUSES: dict[str, Callable[[Entry], object]] = {
    "graded": lambda entry: entry.points is not None,
    "zero": lambda entry: entry.status == "zero",
    "missing": lambda entry: entry.status == "missing",
    "queued": lambda entry: entry.status == "queued",
    "incomplete": lambda entry: entry.status == "incomplete",
    "excused": lambda entry: entry.excused,
    "late": lambda entry: entry.days_late,
    "late upload not confirmed": lambda entry: entry.unconfirmed,
    "overridden": lambda entry: entry.overridden,
    "rests on luck": lambda entry: entry.could_cross,
}
DROPPED = "dropped"
_BINS = 10
SortKey = Callable[[Student], Any]


def _folded(text: str) -> str:
    """So that "pena" finds Peña."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def select(sheet: Sheet, asked: QueryDict, keys: Mapping[str, SortKey]) -> list[Student]:
    students = sheet.students
    if words := _folded(asked.get("q", "")).split():
        texts = ((one, _folded(" ".join(one.person[:4]))) for one in students)
        students = [one for one, text in texts if all(word in text for word in words)]
    if section := asked.get("section"):
        students = [one for one in students if section in one.person.sections]
    if has_status := STATUSES.get(asked.get("status", "")):
        students = [one for one in students if any(map(has_status, one.entries))]
    sort = asked.get("sort", "")
    keys = {
        "name": lambda one: _folded(str(one.person)),
        "section": lambda one: one.person.sections or None,
        **keys,
    }
    if key := keys.get(sort.removeprefix("-")):
        # What has no value comes last, whichever way the rest go.
        valued: list[tuple[Any, Student]] = [(key(one), one) for one in students]
        known = sorted(
            (pair for pair in valued if pair[0] is not None),
            key=lambda pair: pair[0],
            reverse=sort.startswith("-"),
        )
        students = [one for _, one in known] + [one for value, one in valued if value is None]
    return students


def filters(sheet: Sheet) -> dict[str, Any]:
    sections = sorted({name for one in sheet.students for name in one.person.sections})
    return {"sections": sections, "statuses": [*STATUSES, DROPPED]}


@dataclass(frozen=True)
class Distribution:
    counts: list[int]  # by tenths of the total
    mean: float
    median: float


def distribution(values: list[float], out_of: float) -> Distribution | None:
    if not (values and out_of):
        return None
    counts = [0] * _BINS
    for value in values:
        counts[min(int(round(value / out_of * _BINS, 9)), _BINS - 1)] += 1
    return Distribution(counts, fmean(values), median(values))
