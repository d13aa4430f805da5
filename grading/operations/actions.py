from django.db import transaction
from django.db.models import Q, QuerySet

from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from grading.grades.settling import settle_gradings
from grading.queue import leases
from grading.queue.models import STOPPED, UNSETTLED
from grading.regrades.models import RegradeState
from grading.results.actions import move_on
from grading.results.models import Grading, Hidden, Run
from grading.results.planning import reorder


def stopped_runs(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(state__in=STOPPED).exclude(grading__regrade__state=RegradeState.DISCARDED)


@transaction.atomic
def set_paused(assignment: Assignment, paused: bool, *, actor: User) -> None:
    Assignment.objects.filter(pk=assignment.pk).update(paused=paused)
    action = "paused the grading of" if paused else "resumed the grading of"
    record(action, assignment, actor=actor, course=assignment.course)
    leases.announce()


@transaction.atomic
def cancel_runs(assignment: Assignment, *, actor: User, only: Grading | None = None) -> int:
    """They count against nobody, and their grades are not final until they are retried."""
    runs = (only.runs if only else assignment.runs).filter(state__in=UNSETTLED)
    own = (
        Grading.objects.filter(pk=only.pk)
        if only
        else Grading.objects.filter(team__assignment=assignment)
    )
    unplanned = Q(planned=False, due_at__isnull=False) | Q(hidden=Hidden.WANTED)
    ids = set(own.filter(Q(pk__in=runs.values("grading")) | unplanned).values_list("pk", flat=True))
    (gradings := Grading.objects.filter(pk__in=ids)).update(cancelled=f"{actor} cancelled it.")
    cancelled = leases.cancel(runs, f"{actor} cancelled it.")
    move_on(gradings)
    record("cancelled runs of", assignment, actor=actor, course=assignment.course, runs=cancelled)
    return cancelled


@transaction.atomic
def retry_runs(assignment: Assignment, *, actor: User) -> int:
    stopped = stopped_runs(assignment.runs.all())
    # At once and not by `move_on`, or a regrade could be applied before a worker got to them.
    for public, summary in ((True, "public_summary"), (False, "hidden_summary")):
        Grading.objects.filter(runs__in=stopped.filter(public=public)).update(**{summary: None})
    gradings = set(stopped.values_list("grading", flat=True))
    runs = leases.requeue_held(stopped)
    Grading.objects.filter(team__assignment=assignment).exclude(cancelled="").update(cancelled="")
    reorder(Run.objects.filter(grading__in=gradings))
    settle_gradings(Grading.objects.filter(pk__in=gradings))
    record("retried held runs of", assignment, actor=actor, course=assignment.course, runs=runs)
    return runs
