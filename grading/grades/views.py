from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from courses import access as course_access
from courses.deadlines.fields import DeadlineField
from courses.forms import PointsField, act_on, say_outcome
from grading import access
from grading.grades import actions
from grading.grades.models import GradeChange
from grading.grades.shown import places_of, slip_days_left
from grading.rubrics.rubric import rubric_of
from grading.submissions.shown import history_of


class ExtensionForm(forms.Form):
    due_at = DeadlineField(
        label="Due", required=False, help_text="Their cut-off moves too. Empty means no extension."
    )
    reason = forms.CharField(label="Note, for staff", required=False, max_length=2000)
    despite_release = forms.BooleanField(
        label="Let them upload, although they will see each upload's hidden results", required=False
    )


class OverrideForm(forms.Form):
    points = PointsField(
        required=False, help_text="In place of the score and any penalty. Empty means no override."
    )
    excused = forms.BooleanField(required=False)
    reason = forms.CharField(
        max_length=2000, help_text="The student reads it once results are released."
    )


def student(request: HttpRequest, assignment_id: int, membership_id: int) -> HttpResponse:
    viewer, assignment, place = course_access.student(request, assignment_id, membership_id)
    user = place.user

    def saved(message: str) -> HttpResponse:
        messages.success(request, message)
        return redirect("student", assignment_id, membership_id)

    def extend(fields: dict[str, Any]) -> HttpResponse:
        actions.grant_extension(assignment, user, actor=viewer.user, **fields)
        return saved("The deadline is saved, and the grade follows it.")

    def override(fields: dict[str, Any]) -> HttpResponse:
        actions.override_grade(assignment, user, actor=viewer.user, **fields)
        return saved("The grade is saved.")

    def sent(button: str) -> Any:
        return request.POST if button in request.POST else None

    (stands,) = places_of(user, [assignment], as_staff=True)
    overridden = assignment.overrides.filter(user=user).values("points", "excused").last()
    due = {"due_at": stands.window.due_at} if stands.window.extended else {}
    with timezone.override(viewer.course.zone):
        extension = ExtensionForm(sent("extend"), initial=due, prefix="extension")
        if not (assignment.released_at and viewer.is_instructor):
            del extension.fields["despite_release"]
        overriding = OverrideForm(
            sent("override"), initial=dict(overridden or {}), prefix="override"
        )
        changes = GradeChange.objects.filter(grade__assignment=assignment, grade__user=user)
        context = {
            "viewer": viewer,
            "assignment": assignment,
            "student": place,
            "place": stands,
            "grade": assignment.grades.filter(user=user).first(),
            "slip_days_left": slip_days_left(user, viewer.course_id, viewer.course.slip_days),
            "history": history_of(user, viewer, stands, rubric_of(assignment)),
            "changes": changes.order_by("pk"),
            "extension_form": extension,
            "override_form": overriding,
        }
        return (
            act_on(extension, extend)
            or act_on(overriding, override)
            or render(request, "grading/student.html", context)
        )


@require_POST
def pick(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, _, submission = access.submission(request, receipt)
    with say_outcome(request):
        actions.pick_submission(submission, actor=viewer.user, for_staff=viewer.is_staff)
        messages.success(request, f"You chose {submission}.")
    return redirect("submission", receipt)
