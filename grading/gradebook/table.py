"""The details of one page of an assignment's gradebook, from the submissions that count."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from agentcore.reports.report import Tally, TaskResult, reduce_trials
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.gradebook.selection import SortKey
from grading.gradebook.sheet import Entry, Sheet, Student
from grading.results.findings import findings_of
from grading.results.summaries import Summary
from grading.rubrics.items import Item
from grading.rubrics.rubric import rubric_of
from grading.submissions.models import Submission
from grading.submissions.shown import Shown, show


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
        .defer("grading__stored_contents")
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
    cells: list[TaskResult | None]


def heat_rows(students: Sequence[Student], tasks: Sequence[str]) -> list[HeatRow]:
    submissions = (
        Submission.objects.select_related("grading__abstract")
        .defer("grading__stored_contents")
        .in_bulk([one.entries[0].submission or 0 for one in students])
    )
    rows = []
    for student in students:
        submission = submissions.get(student.entries[0].submission or 0)
        found = findings_of(submission.grading) if submission else None
        results = reduce_trials([*(found.public or ()), *(found.hidden or ())]) if found else {}
        cells = [results.get(task) for task in tasks]
        rows.append(HeatRow(student, submission.receipt if submission else None, cells))
    return rows
