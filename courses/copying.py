"""Copies a course to another term. Nothing of any student's comes along."""

from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Model

from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.deadlines.windows import shifted
from courses.rosters.actions import create_course
from courses.rosters.models import Course
from courses.tasksets.actions import copy_version
from courses.tasksets.models import TaskSetVersion

_DATES = ("opens_at", "due_at", "cutoff_at")
_OF_THE_OLD_TERM = """
    state released_at first_released_at revealed_at model stored_limits package_pins edition
    extra_trials earlier_id review_split reviewers paused
""".split()


def _fields(row: Model, *without: str) -> dict[str, Any]:
    names = {field.attname for field in row._meta.concrete_fields} - {"id", "course_id", *without}
    return {name: getattr(row, name) for name in names}


@transaction.atomic
def copy_course(
    old: Course, *, actor: User, name: str, first_due: date | None, draw_again: bool
) -> Course:
    """Every date moves by the days that bring the first due date to `first_due`."""
    course = create_course(actor=actor, name=name, time_zone=old.time_zone)
    course.slip_days, course.grade_lines = old.slip_days, old.grade_lines
    course.save()
    course.budget.tokens, course.budget.dollars = old.budget.tokens, old.budget.dollars
    course.budget.save()
    providers = {
        one.pk: course.providers.create(**_fields(one, "sealed_key", "trouble")).pk
        for one in old.providers.order_by("pk")
    }
    assignments = list(old.assignments.order_by("due_at", "pk"))
    versions = _copy_task_sets(old, course, assignments, actor, draw_again)
    shift = timedelta()
    if assignments and first_due:
        shift = first_due - assignments[0].due_at.astimezone(old.zone).date()

    copies: dict[int | None, Assignment] = {}
    for one in assignments:
        fields = _fields(one, *_OF_THE_OLD_TERM)
        fields |= {name: fields[name] and shifted(fields[name], shift, old.zone) for name in _DATES}
        fields["provider_id"] = providers.get(fields["provider_id"])
        fields["task_set_version_id"] = versions.get(fields["task_set_version_id"])
        copies[one.pk] = course.assignments.create(**fields)
    for one in (one for one in assignments if one.earlier_id):
        course.assignments.filter(pk=copies[one.pk].pk).update(earlier=copies[one.earlier_id])
    record("copied", old, actor=actor, course=course, days_later=shift.days)
    return course


def _copy_task_sets(
    old: Course, course: Course, assignments: list[Assignment], actor: User, draw_again: bool
) -> dict[int, int]:
    """Each set's latest version, and those in use. Returns the new ids by the old."""
    used = {one.task_set_version_id for one in assignments}
    copies = {}
    for task_set in old.task_sets.order_by("pk"):
        versions: list[TaskSetVersion] = list(task_set.versions.order_by("number"))
        for version in (one for one in versions if one.pk in used or one is versions[-1]):
            copies[version.pk] = copy_version(
                version, course, actor=actor, draw_again=draw_again
            ).pk
    return copies
