from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from courses import access
from courses.assignments.actions import draft_assignment
from courses.assignments.forms import AssignmentForm
from courses.assignments.models import Assignment
from courses.forms import act_on, posted, say_outcome
from courses.rosters.models import Membership, Role
from courses.tasksets.actions import draw_starter_set
from grading.grades import actions as grades
from grading.judge.actions import judge_of
from grading.judge.sentences import workload
from grading.publishing.actions import delete_draft, proofs_of, publish_assignment
from grading.queue.models import UNSETTLED, WorkState
from grading.spending.estimate import estimate


def new_assignment(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    return _form_page(request, viewer, None)


def edit_assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    return _form_page(request, *access.assignment(request, assignment_id, Role.INSTRUCTOR))


def _form_page(request: HttpRequest, viewer: Membership, old: Assignment | None) -> HttpResponse:
    def save(fields: dict[str, Any]) -> HttpResponse:
        with transaction.atomic():
            if fields.pop("starter_set", False):
                fields["task_set_version"] = draw_starter_set(viewer.course, actor=viewer.user)
            if old:
                grades.edit_assignment(old, actor=viewer.user, **fields)
            assignment = old or draft_assignment(viewer.course, actor=viewer.user, **fields)
        if "publish" not in request.POST:
            return redirect("assignment", assignment.pk)
        load = workload(assignment)
        # Otherwise the next page first says what it will cost, in money or in reviews.
        if assignment.is_scripted and not (load.tasks or load.for_a_person):
            return publish(request, assignment.pk)
        return redirect("publishing", assignment.pk)

    with timezone.override(viewer.course.zone):
        form = AssignmentForm(viewer.course, old, request.GET.get("tasks"), **posted(request))
        context = {"viewer": viewer, "assignment": old, "form": form}
        return act_on(form, save) or render(request, "grading/assignment_form.html", context)


@require_POST
def publish(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    with say_outcome(request):
        publish_assignment(assignment, actor=viewer.user)
    return redirect("publishing", assignment_id)


@require_POST
def delete(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    with say_outcome(request):
        delete_draft(assignment, actor=viewer.user)
        messages.success(request, f"Deleted the draft {assignment}.")
    return redirect("course", viewer.course_id)


def progress(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    of_tasks = proofs_of(assignment).exclude(revision=None).select_related("revision")
    proofs = list(of_tasks.order_by("revision__name"))
    unsound = {proof for proof in proofs if proof.problems or proof.state == WorkState.HELD}
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "proofs": sorted(proofs, key=lambda proof: proof not in unsound),
        "packages": assignment.proofs.filter(revision=None).first(),
        "estimate": assignment.provider and estimate(assignment, assignment.provider),
        "workload": workload(assignment),
        "judge": judge_of(assignment),
        "unsound": len(unsound),
        "settled": sum(proof.state not in UNSETTLED for proof in proofs),
    }
    return render(request, "grading/publishing.html", context)
