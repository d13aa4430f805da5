from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agentcore.outcomes import Outcome, Reason
from courses import access
from courses.forms import say_outcome
from courses.rosters.models import Role
from courses.tasksets.actions import drop_task
from grading.health.shown import show_health
from grading.regrades.actions import start_regrade
from grading.results.models import Purpose, Run
from grading.review.queue import counting_gradings, submission_of
from grading.rows import plain_rows
from grading.transcripts.shown import browse, show_run

_PASSES = {reason for reason in Reason if reason.outcome is Outcome.PASS}


def health(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    context = show_health(assignment) | {"viewer": viewer, "assignment": assignment}
    return render(request, "grading/health.html", context)


def task_runs(request: HttpRequest, assignment_id: int, revision_id: int) -> HttpResponse:
    """The class's runs of one task, failures first."""
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    listing = get_object_or_404(
        assignment.listings.select_related("revision"), revision=revision_id
    )
    runs = Run.objects.filter(
        grading__in=counting_gradings(assignment),
        purpose=Purpose.TASK,
        revision=revision_id,
        result__isnull=False,
    )
    found = plain_rows(runs.values_list("pk", "stored_reason"))
    ids = [pk for _, pk in sorted((reason in _PASSES, pk) for pk, reason in found)]
    if not ids:
        messages.info(request, f"No submission that counts has run {listing.revision.name} yet.")
        return redirect("health", assignment_id)
    run, browsing = browse(request, assignment, ids)
    submission = submission_of(run.grading)
    submission.team.assignment = assignment
    context = show_run(request, viewer, submission, run) | {
        "viewer": viewer,
        "assignment": assignment,
        "passed": sum(reason in _PASSES for _, reason in found),
        **browsing,
    }
    return render(request, "grading/task_runs.html", context)


@require_POST
def drop(request: HttpRequest, assignment_id: int, revision_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    listing = get_object_or_404(assignment.listings, revision=revision_id)
    with say_outcome(request), transaction.atomic():
        version = drop_task(listing.version, listing.revision, actor=viewer.user)
        made = start_regrade(
            assignment, actor=viewer.user, version=version, reason="A faulty task was dropped."
        )
        return redirect("regrade", assignment_id, made.pk)
    return redirect("health", assignment_id)
