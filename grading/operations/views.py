import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.db import InterfaceError, InternalError, OperationalError, connection
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from agentcore.text import count
from courses import access as course_access
from courses.forms import back
from courses.rosters.models import Role
from grading import access
from grading.operations import actions
from grading.queue.machine import live_workers
from grading.queue.models import UNSETTLED, Priority, Worker, WorkState
from grading.results.models import Run
from grading.site.celery import app
from grading.spending import ledger
from grading.spending.models import Spend

_COLUMNS = {
    Priority.PUBLIC: "public",
    Priority.HIDDEN: "hidden",
    Priority.SUPERSEDED_PUBLIC: "superseded",
    Priority.SUPERSEDED_HIDDEN: "superseded",
    Priority.REGRADE: "regrade",
}


def queue(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = course_access.member(request, course_id, Role.TA)
    assignments = list(
        viewer.course.assignments.order_by("-due_at").only("title", "paused", "course")
    )
    runs = Run.objects.filter(assignment__in=[one.pk for one in assignments])
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    unsettled = runs.filter(state__in=UNSETTLED).values_list("assignment", "state", "priority")
    for assignment, state, priority, number in unsettled.annotate(Count("pk")):
        counts[assignment][
            _COLUMNS[Priority(priority)] if state == WorkState.QUEUED else state
        ] += number
    waiting = sum(one.total() for one in counts.values())
    stopped = actions.stopped_runs(runs)
    for assignment, number in stopped.values_list("assignment").annotate(Count("pk")):
        counts[assignment]["stopped"] = number
    faulty = runs.filter(state=WorkState.QUEUED, faults__gt=0) | stopped
    lately = Spend.objects.filter(
        provider__course=viewer.course, at__gt=timezone.now() - timedelta(hours=1)
    )
    live = set(live_workers().values_list("pk", flat=True))
    context = {
        "viewer": viewer,
        "rows": [(one, dict(counts[one.pk])) for one in assignments],
        "waiting": waiting,
        "workers": [(one, one.pk in live) for one in Worker.objects.order_by("name")],
        "live_workers": len(live),
        "faults": faulty.values("last_fault").annotate(runs=Count("pk")).order_by("-runs")[:10],
        "providers": viewer.course.providers.order_by("pk"),
        "budget": viewer.course.budget,
        "spent_lately": ledger.total(lately),
    }
    return render(request, "grading/queue.html", context)


@require_POST
def control(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id, Role.TA)
    if "cancel" in request.POST:
        runs = actions.cancel_runs(assignment, actor=viewer.user)
        messages.success(request, f"Cancelled {count(runs, 'run')}. Retry brings them back.")
    elif "retry" in request.POST:
        runs = actions.retry_runs(assignment, actor=viewer.user)
        messages.success(request, f"Queued {count(runs, 'run')} again.")
    elif request.POST.keys() & {"pause", "resume"}:
        actions.set_paused(assignment, "pause" in request.POST, actor=viewer.user)
    return back(request) or redirect("queue", viewer.course_id)


@require_POST
def cancel(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, assignment, submission = access.submission(request, receipt, Role.TA)
    runs = actions.cancel_runs(assignment, actor=viewer.user, only=submission.grading)
    messages.success(request, f"Cancelled {count(runs, 'run')}. Retry them from the gradebook.")
    return redirect("submission", receipt)


def _works(probe: Callable[[], object]) -> bool:
    try:
        return probe() is not False
    except Exception:  # Each service's client raises its own.
        return False


def _reach_broker() -> None:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0).channel().close()


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Without the broker, grading only starts a moment later, so that alone is no failure."""
    found = {
        "database": _works(lambda: connection.cursor().execute("SELECT 1")),
        "storage": _works(lambda: [default_storage.exists("health")]),
        "workers": _works(live_workers().exists),
    }
    is_well = all(found.values())
    found |= {"broker": _works(_reach_broker), "ok": is_well}
    return JsonResponse(found, status=200 if is_well else 503)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the error. An outage is one that a retry can get past."""
    from botocore.exceptions import BotoCoreError, ClientError

    outages = (OperationalError, InterfaceError, InternalError, OSError, BotoCoreError, ClientError)
    status = 503 if isinstance(sys.exception(), outages) else 500
    return HttpResponse(render_to_string("500.html"), status=status)
