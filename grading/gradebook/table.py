"""The details of one page of an assignment's gradebook, from the submissions that count."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from agentcore.reports.report import Tally
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.gradebook.selection import SortKey
from grading.gradebook.sheet import Entry, Sheet, Student
from grading.results.summaries import Summary
from grading.rubrics.items import Item
from grading.rubrics.rubric import rubric_of
from grading.submissions.models import Submission
from grading.submissions.shown import Shown, show

_UNREAD = "stored_contents stored_limits stored_environment redrawn created_at".split()


@dataclass(frozen=True)
class Row:
    student: Student
    entry: Entry
    extended: bool
    shown: Shown | None
    graded: Summary | None  # of the tasks that earn points
    by_kind: list[Tally | None]


@dataclass(frozen=True)
class Table:
    kinds: list[str]
    has_hidden: bool
    rows: list[Row]
    rubric: list[Item]


def build_table(sheet: Sheet, viewer: Membership, students: Sequence[Student]) -> Table:
    (assignment,) = sheet.assignments
    listed = set(assignment.listings.values_list("public", "revision__kind"))
    has_hidden = any(not public for public, _ in listed)
    kinds = sorted(kind for public, kind in listed if public != has_hidden)
    rubric = rubric_of(assignment)
    submissions = (
        Submission.objects.select_related("uploader", "grading__score")
        .defer("chosen", "grading__score__luck", *(f"grading__{name}" for name in _UNREAD))
        .in_bulk([one.entries[0].submission or 0 for one in students])
    )
    rows = []
    for student in students:
        entry = student.entries[0]
        found = submissions.get(entry.submission or 0)
        shown = show(found, viewer, assignment, rubric) if found else None
        graded = (shown.hidden if has_hidden else shown.public) if shown else None
        graded = graded if graded and graded.tasks else None
        by_kind = [graded.by_kind.get(kind) if graded else None for kind in kinds]
        rows.append(
            Row(student, entry, sheet.is_extended(assignment, student), shown, graded, by_kind)
        )
    return Table(kinds, has_hidden, rows, rubric)


def sort_keys(assignment: Assignment, wanted: str) -> dict[str, SortKey]:
    keys: dict[str, SortKey] = {
        "points": lambda one: one.entries[0].points,
        "luck": lambda one: one.entries[0].rerun_move,
    }
    if (name := wanted.removeprefix("-")).startswith("item-"):
        rows = assignment.grades.values_list("user", "submission__grading__score__lines")
        shares = {user: (lines or {}).get(name[5:], {}).get("share") for user, lines in rows}
        keys[name] = lambda one: shares.get(one.user)
    return keys


@dataclass(frozen=True)
class HeatRow:
    student: Student
    receipt: UUID | None
    cells: list[Sequence[int] | None]  # runs passed, and runs decided


def heat_rows(students: Sequence[Student], tasks: Sequence[str]) -> list[HeatRow]:
    counting = Submission.objects.filter(
        pk__in=[one.entries[0].submission or 0 for one in students]
    )
    found = {
        row[0]: row[1:]
        for row in counting.values_list("pk", "receipt", "grading__abstract__tallies")
    }
    rows = []
    for student in students:
        receipt, tallies = found.get(student.entries[0].submission or 0, (None, None))
        rows.append(HeatRow(student, receipt, list(map((tallies or {}).get, tasks))))
    return rows
