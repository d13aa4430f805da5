import sys
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, InternalError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from agentcore.text import count
from courses import access as course_access
from courses.forms import back
from courses.rosters.models import Role
from grading import access
from grading.operations import actions
from grading.operations.overview import overview
from grading.operations.services import check_services


def queue(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = course_access.member(request, course_id, Role.TA)
    return render(request, "grading/queue.html", overview(viewer.course) | {"viewer": viewer})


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


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    found = check_services()
    return JsonResponse(found, status=200 if found["ok"] else 503)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the error. An outage is one that a retry can get past."""
    from botocore.exceptions import BotoCoreError, ClientError

    outages = (OperationalError, InterfaceError, InternalError, OSError, BotoCoreError, ClientError)
    status = 503 if isinstance(sys.exception(), outages) else 500
    return HttpResponse(render_to_string("500.html"), status=status)
