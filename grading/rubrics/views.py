from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.errors import InputError
from courses import access as course_access
from courses.assignments.models import Assignment
from courses.forms import act_or_say
from courses.rosters.models import Role
from grading import access
from grading.results.models import Grading
from grading.rubrics import actions
from grading.rubrics.forms import MarkForm, RubricEditor
from grading.rubrics.impact import has_student_work, impact_of_rubric
from grading.rubrics.items import Item
from grading.rubrics.offers import offer_of
from grading.rubrics.rubric import out_of, rubric_of, total
from grading.rubrics.scoring import judge, with_evidence
from grading.rubrics.shown import show_items
from grading.submissions.models import Submission

_MOST_SAMPLES = 200


def edit(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id, Role.INSTRUCTOR)
    sent, saved = request.POST if request.method == "POST" else None, rubric_of(assignment)
    editor = RubricEditor(saved, offer_of(assignment), sent)
    rubric, reason = editor.rubric, request.POST.get("reason", "").replace("\0", "")[:2000]
    needs_reason = has_student_work(assignment)
    # Once students have submitted, only a rubric whose effect has been shown is saved.
    was_shown = not needs_reason or request.POST.get("shown") == editor.fingerprint
    if "save" in request.POST and rubric is not None and was_shown:
        try:
            actions.change_rubric(assignment, rubric, actor=viewer.user, reason=reason)
        except InputError as error:
            messages.error(request, " ".join(error.problems))
        else:
            messages.success(request, "The rubric is saved, and every score follows it.")
            return redirect("rubric", assignment_id)
    changed = rubric is not None and rubric != saved
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "editor": editor,
        "out_of": out_of(rubric) if rubric else None,
        "changed": changed,
        "needs_reason": needs_reason,
        "reason": reason,
        "impact": impact_of_rubric(assignment, rubric)
        if rubric and changed and needs_reason
        else None,
        **_preview(assignment, rubric, request.POST.get("sample", "")),
    }
    return render(request, "grading/rubric.html", context)


def _preview(assignment: Assignment, rubric: list[Item] | None, chosen: str) -> dict[str, Any]:
    submissions = Submission.objects.counting().filter(team__assignment=assignment)
    samples = list(submissions.select_related("uploader").order_by("-pk")[:_MOST_SAMPLES])
    sample = next((one for one in samples if str(one.receipt) == chosen), samples and samples[0])
    if not (sample and rubric):
        return {"samples": samples}
    ((_, evidence),) = with_evidence(Grading.objects.filter(pk=sample.grading_id))
    lines = judge(rubric, evidence)
    return {
        "samples": samples,
        "sample": sample,
        "items": show_items(rubric, lines, secrets=True, staff=True),
        "earned": total(rubric, lines),
    }


@require_POST
def mark(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, _, submission = access.submission(request, receipt, Role.TA)

    def save(fields: dict[str, Any]) -> str:
        item, points, comment = fields["item"], fields["points"], fields["comment"]
        actions.mark_item(submission, item, points, actor=viewer.user, comment=comment)
        return "The mark is saved."

    act_or_say(request, MarkForm(request.POST), save)
    return redirect("submission", receipt)
