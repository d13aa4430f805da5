"""Where one student stands in each assignment, as they may see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from agentcore import stats
from courses.accounts.models import User
from courses.assignments.models import Assignment, Counts
from courses.deadlines.models import Extension
from courses.deadlines.windows import Window
from courses.teams.models import TeamMember
from grading.grades.models import Grade, GradeChange, Override
from grading.submissions.allowance import Allowance, allowances


@dataclass(frozen=True)
class Result:
    status: str
    points: float | None
    score: float | None
    overridden_for: str
    best_of: int
    luck_of_the_best: float | None  # in points


@dataclass(frozen=True)
class Place:
    assignment: Assignment
    window: Window
    now: datetime
    allowance: Allowance
    handed_in: bool = False
    # Absent before release if the best counts, since that rests on hidden tasks.
    counting: tuple[int, UUID] | None = None
    unconfirmed: tuple[int, UUID] | None = None
    days_late: int = 0
    penalty: float = 0
    slip_days: int = 0
    result: Result | None = None  # absent before release

    @property
    def is_open(self) -> bool:
        return self.assignment.is_visible and self.now <= self.window.closes_at

    @property
    def days_late_now(self) -> int:
        return self.window.days_late(self.now)


def places_of(user: User, assignments: Sequence[Assignment], as_staff: bool = False) -> list[Place]:
    own = {"user": user, "assignment__in": assignments}
    rows = Grade.objects.filter(**own).select_related("submission", "unconfirmed")
    grades = {grade.assignment_id: grade for grade in rows}
    extensions = dict(Extension.objects.filter(**own).values_list("assignment", "due_at"))
    teams = dict(TeamMember.objects.filter(**own).values_list("assignment", "team"))
    reasons = {
        one.assignment_id: one.reason if one.excused or one.points is not None else ""
        for one in Override.objects.filter(**own).order_by("pk")
    }
    now = timezone.now()
    left = allowances(assignments, teams, now)
    return [
        _place(
            Place(one, one.window.extended_to(extensions.get(one.pk)), now, left[one.pk]),
            grades.get(one.pk, Grade()),
            as_staff or one.released_at is not None,
            reasons.get(one.pk, ""),
        )
        for one in assignments
    ]


def _place(place: Place, grade: Grade, released: bool, reason: str) -> Place:
    counting, unconfirmed = (
        one and (one.number, one.receipt) for one in (grade.submission, grade.unconfirmed)
    )
    seen: dict[str, Any] = {
        "handed_in": bool(counting),
        "unconfirmed": unconfirmed,
        "slip_days": grade.slip_days,
    }
    if released or place.assignment.counts != Counts.BEST:
        seen |= {"counting": counting, "days_late": grade.days_late, "penalty": grade.penalty}
    if released or grade.excused:
        lucky = grade.best_of > 1 and grade.rerun_move
        gain = (grade.rerun_move or 0) * stats.expected_best(grade.best_of) if lucky else None
        score = None if grade.excused else grade.score
        best_of = grade.best_of if released else 1
        seen["result"] = Result(
            grade.status, grade.points, score, reason if released else "", best_of, gain
        )
    return Place(**vars(place) | seen)


def slip_days_left(user: User, course_id: int, allowed: int) -> int:
    used = user.grades.filter(assignment__course=course_id).values_list("slip_days", flat=True)
    return max(allowed - sum(used), 0)


def changes_since_release(user: User, assignment: Assignment) -> list[dict[str, Any]]:
    if not assignment.released_at:
        return []
    own = GradeChange.objects.filter(grade__assignment=assignment, grade__user=user)
    since = own.filter(at__gte=assignment.first_released_at or assignment.released_at).order_by(
        "pk"
    )
    return [dict(one) for one in since.values("at", "before", "after", "why")]
