from collections import Counter, defaultdict

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from pydantic_core import from_json

from agentcore.outcomes import Outcome, Reason
from agentcore.review.health import FEWEST_AGENTS, task_health
from courses import access
from courses.forms import say_outcome
from courses.rosters.models import Role
from courses.tasksets.actions import drop_task
from courses.tasksets.models import Listing
from grading.regrades.actions import start_regrade
from grading.results.models import Abstract, Purpose, Run
from grading.review.models import Category
from grading.review.queue import counting_gradings, submission_of
from grading.rows import plain_rows
from grading.transcripts.shown import browse, show_run

_MOST_CAUSES = 10
_PASSES = {reason for reason in Reason if reason.outcome is Outcome.PASS}


def health(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    counting = counting_gradings(assignment)
    abstracts = Abstract.objects.filter(grading__in=counting, grading__reached_model=True)
    tallies = (text for (text,) in plain_rows(abstracts.values_list("tallies")))
    agents = [one for one in map(from_json, tallies) if one]
    stands = Run.objects.filter(
        result=OuterRef("attempt"), grading__submissions__grades__isnull=False
    )
    causes = (
        assignment.causes.filter(Exists(stands), attempt__run__purpose=Purpose.TASK)
        .values_list("attempt__run__revision__name", "by_staff", "category", "line")
        .annotate(Count("pk"))
    )
    blamed: Counter[str] = Counter()
    commonest: Counter[tuple[str, str, bool]] = Counter()
    of_tasks: dict[str, Counter[str]] = defaultdict(Counter)
    for task, by_staff, category, line, runs in causes:
        blamed[task] += runs * (by_staff and category == Category.TASK)
        commonest[Category(category).label, line, by_staff] += runs
        of_tasks[task][line] += runs * by_staff
    listed = {
        row[0]: row[1:]
        for row in assignment.listings.values_list("revision__name", "revision", "public")
    }
    version = assignment.task_set_version
    latest = version and version.task_set.versions.latest("number")
    editable = dict(
        Listing.objects.filter(version=latest or 0).values_list("revision__name", "revision")
    )
    found = task_health(sorted(listed), agents, blamed)
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "agents": len(agents),
        "fewest": FEWEST_AGENTS,
        "rows": [
            (one, *listed[one.task], editable.get(one.task), (+of_tasks[one.task]).most_common(1))
            for one in found
        ],
        "flagged": sum(bool(one.findings) for one in found),
        "latest": latest,
        "causes": [(*cause, runs) for cause, runs in commonest.most_common(_MOST_CAUSES)],
    }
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
