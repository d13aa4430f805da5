from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from courses import access as course_access
from courses.forms import act_on, act_or_say, posted, say_outcome
from courses.rosters.models import Role
from grading import access
from grading.grades.models import GradeChange
from grading.publishing.actions import proofs_of
from grading.queue.models import UNSETTLED, WorkState
from grading.regrades import actions
from grading.regrades.forms import RegradeForm, RestoreForm
from grading.regrades.models import RegradeState
from grading.results.models import Run

_BUTTONS = {
    "apply": (actions.apply_regrade, "The regrade is applied."),
    "discard": (actions.discard_regrade, "The regrade is discarded. No grade changed."),
    "undo": (actions.undo_regrade, "The earlier gradings are restored."),
}


def regrades(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id, Role.INSTRUCTOR)

    def start(_: dict[str, Any]) -> HttpResponse:
        made = actions.start_regrade(assignment, actor=viewer.user, **form.asked())
        return redirect("regrade", assignment_id, made.pk)

    form = RegradeForm(assignment, request.GET.dict(), **posted(request))
    past = assignment.regrades.select_related("student", "actor").order_by("-pk")
    context = {"viewer": viewer, "assignment": assignment, "form": form, "regrades": past}
    return act_on(form, start) or render(request, "grading/regrades.html", context)


def regrade(request: HttpRequest, assignment_id: int, regrade_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id, Role.INSTRUCTOR)
    found = get_object_or_404(assignment.regrades, pk=regrade_id)
    for button in _BUTTONS.keys() & request.POST.keys():
        with say_outcome(request):
            _BUTTONS[button][0](found, actor=viewer.user)
            messages.success(request, _BUTTONS[button][1])
        return redirect("regrade", assignment_id, regrade_id)
    terms = actions.under(found)
    running = found.state == RegradeState.PREVIEW and actions.unfinished(found).count()
    is_ready = found.state == RegradeState.PREVIEW and not running
    changes = GradeChange.objects.filter(grade__assignment=assignment, at__gte=found.at)
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "regrade": found,
        "terms": terms,
        "gradings": found.gradings.count(),
        "running": running,
        "runs": Run.objects.filter(grading__regrade=found).aggregate(
            waiting=Count("pk", filter=Q(state__in=UNSETTLED)),
            held=Count("pk", filter=Q(state=WorkState.HELD)),
        ),
        "unsound": proofs_of(terms)
        .exclude(problems=[], state=WorkState.DONE)
        .select_related("revision"),
        "impact": actions.preview(found) if is_ready else None,
        "changes": changes.filter(why=f"Regraded: {found.reason}").select_related("grade__user"),
    }
    return render(request, "grading/regrade.html", context)


@require_POST
def restore(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, _, submission = access.submission(request, receipt, Role.INSTRUCTOR)

    def save(fields: dict[str, Any]) -> str:
        other = get_object_or_404(submission.other_gradings(), pk=fields["grading"])
        actions.restore_grading(submission, other, actor=viewer.user, reason=fields["reason"])
        return "That grading stands now."

    act_or_say(request, RestoreForm(request.POST), save)
    return redirect("submission", receipt)
