"""What the buttons on an assignment's gradebook do."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agentcore.text import count
from courses import access
from courses.assignments.actions import release_results, reveal_tasks, withdraw_results
from courses.forms import say_outcome
from courses.rosters.models import Role
from grading.results import actions


@require_POST
def release(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    with say_outcome(request):
        release_results(assignment, actor=viewer.user, while_open="while_open" in request.POST)
        messages.success(request, "Students can now see their hidden results and points.")
    return redirect("gradebook", assignment_id)


@require_POST
def reveal(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    with say_outcome(request):
        reveal_tasks(assignment, actor=viewer.user, understood="understood" in request.POST)
        messages.success(request, "Students can now read their runs of the hidden tasks.")
    return redirect("gradebook", assignment_id)


@require_POST
def withdraw(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    withdraw_results(assignment, actor=viewer.user)
    messages.success(request, "Students no longer see their hidden results or points.")
    return redirect("gradebook", assignment_id)


@require_POST
def run_hidden(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    started = actions.run_hidden_now(assignment, actor=viewer.user)
    messages.success(request, f"Hidden tasks are queued for {count(started, 'submission')}.")
    return redirect("gradebook", assignment_id)
