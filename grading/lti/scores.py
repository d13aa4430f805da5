"""Keeps the LMS's gradebook showing what students see here: released points that are final.

A worker compares each column with the grades now and then, so no action that moves a grade can
forget to say so.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q
from django.utils import timezone

from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from grading.grades.models import Grade
from grading.lti.models import Column, Connection, Passback
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState

_COLUMNS_AT_A_TIME = 5
_HELD_FOR = timedelta(hours=1)
_AFTER_ARCHIVING = timedelta(days=14)  # for the last changes to get through


@transaction.atomic
def use_line_item(connection: Connection, assignment: Assignment, url: str) -> bool:
    """Whether the scores go there. Of several links, the first keeps them until it is deleted."""
    column, _ = connection.columns.get_or_create(assignment=assignment)
    if column.url:
        return column.url == url
    column.passbacks.all().delete()
    # If the link was another assignment's, that one's scores are still in its line item.
    former = connection.columns.filter(url=url)
    Passback.objects.filter(column__in=former).update(column=column)
    former.update(url="", compared_at=None)
    connection.columns.filter(pk=column.pk).update(url=url)
    _compare(column.pk)
    return True


def compare_due_columns() -> None:
    current = Connection.objects.exclude(course__archived_at__lt=timezone.now() - _AFTER_ARCHIVING)
    released = Assignment.objects.filter(course__lms__in=current, released_at__isnull=False)
    for pk, connection in released.filter(column=None).values_list("pk", "course__lms"):
        Column.objects.get_or_create(assignment_id=pk, connection_id=connection)
    lately = timezone.now() - timedelta(seconds=3 * settings.RETRY_SECONDS)
    is_released = Q(assignment__released_at__isnull=False)
    has_turned = (is_released & Q(was_released=False)) | (~is_released & Q(was_released=True))
    due = Column.objects.filter(
        has_turned | Q(compared_at=None) | Q(compared_at__lte=lately), connection__in=current
    )
    ordered = due.order_by(F("compared_at").asc(nulls_first=True))
    for pk in ordered.values_list("pk", flat=True)[:_COLUMNS_AT_A_TIME]:
        _compare(pk)


@transaction.atomic
def _compare(column_id: int) -> None:
    if not (column := Column.objects.select_related("assignment").filter(pk=column_id).first()):
        return
    assignment, now = column.assignment, timezone.now()
    students = assignment.course.memberships.students().filter(seat__isnull=False)
    is_shown = assignment.released_at and assignment.points
    points = dict(assignment.grades.values_list("user", "points")) if is_shown else {}
    rows = column.passbacks.values_list("seat", "points", "out_of", "state")
    known = {row[0]: row[1:] for row in rows}
    changed = []
    for seat, user in students.values_list("seat", "user"):
        wanted = points.get(user)
        had, out_of, state = known.get(seat, (None, 0, WorkState.DONE))
        is_same = had == wanted and (wanted is None or out_of == assignment.points)
        # One that is being sent waits for the next comparison, so that two cannot cross.
        if not is_same and state != WorkState.RUNNING:
            fields = {"points": wanted, "out_of": assignment.points, "priority": Priority.HIDDEN}
            changed.append(Passback(column=column, seat_id=seat, **fields))
    Passback.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["column", "seat"],
        update_fields=["points", "out_of", "state", "available_at", "faults", "last_fault"],
    )
    rested = column.passbacks.filter(state=WorkState.HELD, available_at__lt=now - _HELD_FOR)
    if rested.exists():
        leases.requeue_held(rested)
    column.compared_at, column.was_released = now, bool(assignment.released_at)
    column.save(update_fields=["compared_at", "was_released"])


@transaction.atomic
def send_again(connection: Connection, assignment: Assignment, *, actor: User) -> None:
    """Every score, which also puts right any that was changed in the LMS."""
    column, _ = connection.columns.get_or_create(assignment=assignment)
    sent = column.passbacks.exclude(state=WorkState.RUNNING).exclude(
        state=WorkState.DONE, points=None
    )
    # The LMS may hold a score that no row here tells of, from before a reconnection or a restore.
    graded = assignment.course.memberships.students().filter(user__grades__assignment=assignment)
    untold = connection.seats.filter(membership__in=graded).exclude(passbacks__column=column)
    Passback.objects.bulk_create(
        Passback(column=column, seat=seat, out_of=assignment.points, priority=Priority.HIDDEN)
        for seat in (untold if assignment.first_released_at else [])
    )
    sent.update(state=WorkState.QUEUED, faults=0, leases_lost=0, available_at=timezone.now())
    _compare(column.pk)
    record("sent the LMS the scores of", assignment, actor=actor, course=assignment.course)
    leases.announce()


@dataclass(frozen=True)
class Status:
    assignment: Assignment
    sent: int
    waiting: int
    failed: int  # at their latest try
    unseated: int  # students with points whom the LMS has not named
    excused: int


def statuses(assignments: Sequence[Assignment]) -> list[Status]:
    """Of assignments in a connected course."""
    if not assignments:
        return []
    students = assignments[0].course.memberships.students()
    is_done, is_well = Q(state=WorkState.DONE), Q(state__in=UNSETTLED, faults=0)
    own = Passback.objects.filter(column__assignment__in=assignments, seat__membership__in=students)
    sending = own.values_list("column__assignment").annotate(
        sent=Count("pk", filter=is_done & Q(points__isnull=False)),
        waiting=Count("pk", filter=is_well),
        failed=Count("pk", filter=~is_done & ~is_well),
    )
    graded = Grade.objects.filter(assignment__in=assignments, user__in=students.values("user"))
    is_unseated = Q(points__isnull=False, user__in=students.filter(seat=None).values("user"))
    unsent = graded.values_list("assignment").annotate(
        unseated=Count("pk", filter=is_unseated), left_out=Count("pk", filter=Q(excused=True))
    )
    first, second = ({row[0]: row[1:] for row in rows} for rows in (sending, unsent))
    return [
        Status(one, *first.get(one.pk, (0, 0, 0)), *second.get(one.pk, (0, 0)))
        for one in assignments
    ]
