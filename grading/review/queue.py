"""The cases that are worth staff's time now, and how far each has come."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db import models, transaction
from django.db.models import Count, Q, QuerySet, Value, When
from django.utils import timezone

from courses.assignments.actions import reread
from courses.assignments.models import Assignment, Counts
from grading.appeals.models import AppealState
from grading.regrades.models import RegradeState
from grading.results.models import Grading
from grading.review.models import Case, CaseKind, Filing
from grading.rubrics.items.others import Manual
from grading.rubrics.models import Score
from grading.rubrics.rubric import rubric_of
from grading.submissions.models import Submission

SAMPLED_PASSES = 20
_ORDER = {kind: at for at, kind in enumerate(CaseKind.values)}


@dataclass(slots=True)
class Entry:
    id: int
    kind: str
    grading: int | None
    assignee: int | None
    worked_by: int | None
    holder: int | None
    left: int  # in runs, or else 1 while it is open
    size: int = 1

    def is_free_for(self, user: int) -> bool:
        return bool(self.left) and self.assignee in (None, user) and self.holder in (None, user)


def counting_gradings(assignment: Assignment) -> "QuerySet[Any, Any]":
    students = assignment.course.memberships.students().values("user")
    grades = assignment.grades.filter(user__in=students, submission__isnull=False)
    return grades.values("submission__grading")


def gradings_in_play(assignment: Assignment) -> "QuerySet[Grading, Any]":
    """Those whose undecided runs hold a grade up: also a regrade's, and rivals for the best."""
    standing = counting_gradings(assignment)
    if assignment.counts == Counts.BEST:
        standing = Submission.objects.of_students(assignment).values("grading")
    previews = assignment.regrades.filter(state=RegradeState.PREVIEW)
    return Grading.objects.filter(Q(pk__in=standing) | Q(regrade__in=previews)).values("pk")


def live_filings(assignment: Assignment) -> QuerySet[Filing]:
    live = Q(grading__in=counting_gradings(assignment))
    if assignment.counts == Counts.BEST or assignment.regrades.filter(state=RegradeState.PREVIEW):
        live |= Q(grading__in=gradings_in_play(assignment), case__kind=CaseKind.UNDECIDED)
    return Filing.objects.filter(live)


def entries_of(assignment: Assignment) -> list[Entry]:
    """In the order in which they are worked."""
    progress = {
        case: (size, left)
        for case, size, left in live_filings(assignment)
        .values_list("case")
        .annotate(Count("reviewed"), left=Count("reviewed", filter=Q(reviewed=False)))
    }
    of_runs = assignment.cases.filter(kind__in=(CaseKind.FAILURES, CaseKind.UNDECIDED))
    passes = assignment.cases.filter(
        kind=CaseKind.PASS, grading__in=counting_gradings(assignment), filings__isnull=False
    )
    entries = [
        entry
        for cases in (of_runs, passes.order_by("lot")[:SAMPLED_PASSES])
        for entry in _entries(cases)
        if entry.id in progress
    ]
    for entry in entries:
        entry.size, entry.left = progress[entry.id]
    appeals = assignment.cases.filter(kind=CaseKind.APPEAL)
    entries += _entries(appeals, Q(appeal__state=AppealState.OPEN))
    labels = assignment.cases.filter(kind=CaseKind.LABEL, judgement__judge__retired=False)
    entries += _entries(labels, Q(judgement__label__isnull=True))
    entries += _of_marks(assignment)
    return sorted(entries, key=lambda one: (_ORDER[one.kind], -one.size, one.id))


def _entries(cases: QuerySet[Case], is_open: Q | None = None) -> list[Entry]:
    holder = When(held_until__gt=timezone.now(), then="holder")
    fields = ("pk", "kind", "grading", "assignee", "worked_by", models.Case(holder))
    return [
        Entry(*row)
        for row in cases.values_list(
            *fields, models.Case(When(is_open, then=1), default=0) if is_open else Value(1)
        )
    ]


def _of_marks(assignment: Assignment) -> list[Entry]:
    """These cases are made here, since a rubric can gain a manual item at any time."""
    if not any(isinstance(item, Manual) for item in rubric_of(assignment)):
        return []
    counting = counting_gradings(assignment)
    cases = assignment.cases.filter(kind=CaseKind.MARKS, grading__in=counting)
    lacking = Score.objects.filter(grading__in=counting).exclude(
        grading__in=cases.values("grading")
    )
    if lacking.exists():
        with transaction.atomic():
            reread(assignment)
            Case.objects.bulk_create(
                Case(assignment=assignment, kind=CaseKind.MARKS, grading_id=grading)
                for grading in lacking.order_by("grading").values_list("grading", flat=True)
            )
    return _entries(cases, Q(grading__score__unmarked__gt=0))


def progress_by_person(entries: list[Entry]) -> dict[int | None, tuple[int, int]]:
    """Cases done and cases in all. One that was never dealt is the person's who did it."""
    owners = [one.assignee or (None if one.left else one.worked_by) for one in entries]
    done = Counter(owner for owner, one in zip(owners, entries, strict=True) if not one.left)
    return {owner: (done[owner], cases) for owner, cases in Counter(owners).items()}


def next_for(user: int, entries: list[Entry], after: int | None = None) -> Entry | None:
    start = next((at + 1 for at, one in enumerate(entries) if one.id == after), 0)
    ahead = (one for one in entries[start:] + entries[:start] if one.id != after)
    return next((one for one in ahead if one.is_free_for(user)), None)


def submission_of(grading: Grading) -> Submission:
    """The one that counts, or else the latest, of those that have these files."""
    same = Submission.objects.filter(team=grading.team_id, digest=grading.upload_digest)
    own = grading.submissions.all() if grading.submissions.exists() else same
    return own.counting().first() or own.latest("pk")
