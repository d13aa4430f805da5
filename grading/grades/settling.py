"""Reads what grades rest on, reckons them, and stores those that have changed."""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from django.db.models import Max, Q, QuerySet

from agentcore.text import points_text
from courses.assignments.models import Assignment, Counts
from courses.deadlines.models import Extension
from courses.rosters.models import Course
from grading.grades.luck import Luck
from grading.grades.models import Grade, GradeChange, Override, Pick, Progress
from grading.grades.reckoning import Records, Standing, Upload, reckon
from grading.results.models import Grading, Hidden
from grading.submissions.models import Submission

_FIELDS = [field.attname for field in Grade._meta.concrete_fields][3:]
Standings = dict[int, Standing]  # by grading


def standings_of(gradings: QuerySet[Grading], *, as_current: bool = False) -> Standings:
    rows = gradings.values(
        *("pk", "hidden", "reached_model", "due_at", "edition", "team__assignment__edition"),
        *("score__points", "score__merit", "score__luck"),
        public_runs=Q(public_summary__isnull=True),
        hidden_runs=Q(hidden_summary__isnull=True),
    )
    return {row["pk"]: _standing(dict(row), as_current) for row in rows}


def _standing(row: dict[str, Any], as_current: bool) -> Standing:
    points, merit, luck = (row[f"score__{name}"] for name in ("points", "merit", "luck"))
    progress = Progress.INCOMPLETE if points is None else Progress.GRADED
    if not as_current and row["edition"] != row["team__assignment__edition"]:
        progress, merit = Progress.OUTDATED, None
    elif not row["public_runs"] and row["hidden"] == Hidden.NOT_WANTED:
        progress = Progress.WAITING
    elif row["public_runs"] or row["hidden_runs"] or row["due_at"]:
        progress = Progress.QUEUED
    return Standing(progress, row["reached_model"], points, merit, Luck(**luck) if luck else None)


def reckoned(
    course: Course,
    assignment: Assignment | None = None,
    users: Collection[int] | None = None,
    supposing: Callable[[Standings], Standings] = lambda standings: standings,
) -> list[Grade]:
    """Of these students, or all, in every assignment that a change to this one can reach."""
    assignments = course.assignments.defer("instructions", "stored_rubric").order_by("due_at", "pk")
    if assignment:
        spends_slip = Q(takes_slip_days=True) if course.slip_days else Q(pk=assignment.pk)
        assignments = assignments.filter(spends_slip | Q(pk=assignment.pk))
    records = {one.pk: Records(one) for one in assignments}
    submissions = Submission.objects.filter(team__assignment__in=list(records))
    by_user = Q(assignment__in=list(records))
    if users is not None:
        # Which is best for a team depends on the slip days of all its members.
        own = submissions.filter(members__in=users)
        is_best = any(one.assignment.counts == Counts.BEST for one in records.values())
        teammates = _members(own).values("user")
        submissions = Submission.objects.filter(
            pk__in=(submissions.filter(members__in=teammates) if is_best else own).values("pk")
        )
    _add_uploads(records, submissions, supposing)
    for one, user, due_at in Extension.objects.filter(by_user).values_list(
        "assignment", "user", "due_at"
    ):
        records[one].extensions[user] = due_at
    for override in Override.objects.filter(by_user).order_by("pk"):
        records[override.assignment_id].overrides[override.user_id] = override
    if users is None:
        users = [user for one in records.values() for user in (*one.uploads, *one.overrides)]
    return list(reckon(list(records.values()), set(users), course.slip_days))


def _members(submissions: QuerySet[Submission]) -> QuerySet[Any]:
    return Submission.members.through.objects.filter(submission__in=submissions)


def _add_uploads(
    records: dict[int, Records],
    submissions: QuerySet[Submission],
    supposing: Callable[[Standings], Standings],
) -> None:
    standings = supposing(
        standings_of(Grading.objects.filter(pk__in=submissions.values("grading")))
    )
    members = defaultdict(list)
    for submission, user in _members(submissions).values_list("submission", "user"):
        members[submission].append(user)
    picks = Pick.objects.filter(submission__in=submissions).values_list("submission")
    picked = dict(picks.annotate(Max("at")))
    rows = submissions.values_list("pk", "team", "team__assignment", "uploaded_at", "grading")
    for pk, team, assignment, at, grading in rows.order_by("uploaded_at", "pk"):
        upload = Upload(pk, team, members[pk], at, picked.get(pk), grading, standings[grading])
        for user in upload.members:
            records[assignment].uploads[user].append(upload)


def settle(
    course: Course,
    assignment: Assignment | None = None,
    users: Collection[int] | None = None,
    why: str = "",
) -> None:
    """Call it in the transaction that changed something. Students are told `why`."""
    stored = Grade.objects.filter(assignment__course=course)
    if users is not None:
        # A teammate's deadline decides when the team's hidden runs start.
        own = Submission.objects.filter(team__assignment__course=course, members__in=users)
        users = {*users, *_members(own).values_list("user", flat=True)}
        stored = stored.filter(user__in=users)
    grades = reckoned(course, assignment, users)
    old = {(one.assignment_id, one.user_id): one for one in stored}
    changed, changes = [], []
    for grade in grades:
        was = old.get((grade.assignment_id, grade.user_id), Grade())
        if any(getattr(was, name) != getattr(grade, name) for name in _FIELDS):
            changed.append(grade)
        if why and _told(was) != _told(grade):
            elsewhere = assignment and assignment.pk != grade.assignment_id
            reason = f"Your slip days changed, through {assignment}." if elsewhere else why
            changes.append(
                GradeChange(grade=grade, before=_told(was), after=_told(grade), why=reason)
            )
    Grade.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["assignment", "user"], update_fields=_FIELDS
    )
    GradeChange.objects.bulk_create(changes)


def settle_gradings(gradings: QuerySet[Grading], why: str = "") -> None:
    students = defaultdict(set)
    submissions = Submission.objects.filter(grading__in=gradings)
    for assignment_id, user in submissions.values_list("team__assignment", "members"):
        students[assignment_id].add(user)
    for assignment in Assignment.objects.filter(pk__in=students).select_related("course"):
        users = students[assignment.pk]
        settle(assignment.course, assignment, users if len(users) < 100 else None, why)


def _told(grade: Grade) -> str:
    return grade.status if grade.points is None else points_text(grade.points)
