from django.db import transaction
from django.utils import timezone

from agentcore.errors import InputError
from agentcore.text import some
from courses.accounts.models import User
from courses.assignments.models import State
from courses.auditlog.actions import record
from courses.rosters.models import Course
from grading.grades.models import Grade, Progress
from grading.queue.models import UNSETTLED
from grading.results.models import Run


@transaction.atomic
def archive_course(course: Course, *, actor: User) -> None:
    """Nothing is deleted. It waits until nothing in it would change by itself."""
    started = course.assignments.exclude(state=State.DRAFT)
    if still := [one.title for one in started if one.anyone_may_upload()]:
        raise InputError(f"Students can still upload to {some(still)}. Close it under Edit first.")
    coming = (Progress.QUEUED, Progress.WAITING, Progress.OUTDATED)
    if (
        Run.objects.filter(assignment__course=course, state__in=UNSETTLED).exists()
        or Grade.objects.filter(assignment__course=course, progress__in=coming).exists()
    ):
        raise InputError("Some work is still being graded. Wait until its queue is empty.")
    course.archived_at, course.join_code = timezone.now(), None
    course.save(update_fields=["archived_at", "join_code"])
    record("archived", course, actor=actor, course=course)


@transaction.atomic
def reopen_course(course: Course, *, actor: User) -> None:
    course.archived_at = None
    course.save(update_fields=["archived_at"])
    record("reopened", course, actor=actor, course=course)
