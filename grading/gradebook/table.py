"""One row for each student, from the submission that counts."""

from collections.abc import Iterable
from dataclasses import dataclass

from agentcore.reports.report import Tally
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.results.summaries import Summary
from grading.rubrics.items import Item
from grading.rubrics.rubric import rubric_of
from grading.submissions.models import Submission
from grading.submissions.shown import Shown, show


@dataclass(frozen=True)
class Row:
    student: User
    shown: Shown | None
    graded: Summary | None  # of the tasks that earn points
    by_kind: list[Tally | None]


@dataclass(frozen=True)
class Table:
    kinds: list[str]
    has_hidden: bool
    rows: list[Row]
    rubric: list[Item]


def build_table(assignment: Assignment, viewer: Membership, students: Iterable[User]) -> Table:
    listed = set(assignment.listings.values_list("public", "revision__kind"))
    has_hidden = any(not public for public, _ in listed)
    kinds = sorted(kind for public, kind in listed if public != has_hidden)
    students, rubric = list(students), rubric_of(assignment)
    submissions = (
        Submission.objects.counting()
        .filter(team__assignment=assignment, members__in=students)
        .select_related("uploader", "grading__score")
        .defer("grading__stored_contents")
        .prefetch_related("members")
    )
    by_student = {
        member.pk: show(one, viewer, assignment, rubric)
        for one in submissions
        for member in one.members.all()
    }
    rows = []
    for student in students:
        shown = by_student.get(student.pk)
        graded = (shown.hidden if has_hidden else shown.public) if shown else None
        graded = graded if graded and graded.tasks else None
        by_kind = [graded.by_kind.get(kind) if graded else None for kind in kinds]
        rows.append(Row(student, shown, graded, by_kind))
    return Table(kinds, has_hidden, rows, rubric)
