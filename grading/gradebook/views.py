from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import CharField, Count, Value
from django.db.models.functions import Coalesce, Lower, NullIf
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.errors import InputError
from agentcore.text import count
from courses import access
from courses.assignments.actions import release_results, withdraw_results
from courses.rosters.models import Role
from grading.gradebook.table import build_table
from grading.gradebook.totals import class_totals
from grading.results import actions
from grading.spending import ledger
from grading.spending.models import Spend

_PAGE = 100


def gradebook(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    students = viewer.course.memberships.enrolled().filter(role=Role.STUDENT)
    by_name = Lower(
        Coalesce(NullIf("user__name", Value("")), "user__email", output_field=CharField())
    )
    ordered = students.select_related("user").order_by(by_name, "pk")
    page = Paginator(ordered, _PAGE).get_page(request.GET.get("page"))
    held = actions.held_runs(assignment)
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "page": page,
        "table": build_table(assignment, viewer, (place.user for place in page)),
        "totals": class_totals(assignment),
        "spent": ledger.total(Spend.objects.filter(run__grading__team__assignment=assignment)),
        "budget_spent": assignment.is_published and ledger.course_budget_is_spent(assignment),
        "held": held.values("last_fault").annotate(runs=Count("pk")).order_by("-runs")[:5],
    }
    return render(request, "grading/gradebook.html", context)


@require_POST
def release(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    try:
        release_results(assignment, actor=viewer.user, while_open="while_open" in request.POST)
        messages.success(request, "Students can now see their hidden results and points.")
    except InputError as error:
        messages.error(request, str(error))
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


@require_POST
def retry(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    runs = actions.retry_held_runs(assignment, actor=viewer.user)
    messages.success(request, f"Queued {count(runs, 'run')} again.")
    return redirect("gradebook", assignment_id)
