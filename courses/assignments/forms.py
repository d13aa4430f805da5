from typing import Any

from django import forms
from django.conf import settings

from courses.assignments.actions import GRADING_FIELDS
from courses.assignments.models import Assignment, State
from courses.rosters.models import Course
from courses.tasksets.models import TaskSetVersion


class AssignmentForm(forms.Form):
    """Use it with the course's time zone active."""

    title = forms.CharField(max_length=200)
    instructions = forms.CharField(
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 7}),
        help_text="In Markdown.",
    )
    due_at = forms.DateTimeField(
        label="Due",
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
    )
    points = forms.IntegerField(min_value=0, max_value=100_000, initial=100)

    def __init__(
        self, course: Course, assignment: Assignment | None, version_id: str | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.fields["due_at"].help_text = f"In the course's time zone, {course.time_zone}."
        if not assignment or assignment.state == State.DRAFT:
            fields = _grading_fields(course, version_id)
            self.fields.update(zip(GRADING_FIELDS, fields, strict=True))
        if assignment:
            self.initial = {name: getattr(assignment, name) for name in self.fields}

    def clean_due_at(self) -> Any:
        due_at = self.cleaned_data["due_at"]
        if not 2000 <= due_at.year <= 2200:
            raise forms.ValidationError("Check the year.")
        return due_at


def _grading_fields(course: Course, version_id: str | None) -> list[forms.Field]:
    versions = TaskSetVersion.objects.filter(task_set__course=course).select_related("task_set")
    versions = versions.order_by("-pk")
    chosen = next((one for one in versions if str(one.pk) == version_id), versions[0])
    return [
        forms.ModelChoiceField(versions, label="Task set", empty_label=None, initial=chosen),
        forms.ModelChoiceField(
            course.providers.order_by("pk"),
            label="Model",
            required=False,
            empty_label="Scripted model (no key needed)",
            help_text="The scripted model tests an agent's loop and tools, not its prompt. "
            "On a live model, hidden tasks run once, after the due date.",
        ),
        forms.IntegerField(
            min_value=1,
            max_value=settings.UPLOAD_LIMITS.max_trials,
            initial=chosen.plan.trials,
            help_text="Runs of each task. A task passes when all of them do.",
        ),
    ]
