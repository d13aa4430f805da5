from typing import Any

from django import forms
from django.conf import settings

from agentcore.archives import read_upload
from courses.assignments.models import Assignment
from courses.forms import UploadField
from courses.materials.actions import read_tests
from courses.rosters.models import Membership
from courses.tasksets.models import TaskSetVersion
from grading.results.planning import EVERYTHING


class RegradeForm(forms.Form):
    version = forms.ModelChoiceField(
        TaskSetVersion.objects.none(),
        label="Tasks",
        required=False,
        empty_label=None,
        help_text="New and changed tasks are proved sound, and then run.",
    )
    tests = UploadField(
        label="New hidden tests", required=False, help_text="With the same file names."
    )
    rerun = forms.ChoiceField(label="Also run again", required=False)
    trials = forms.IntegerField(label="Runs of each graded task", required=False)
    student = forms.ModelChoiceField(
        Membership.objects.none(), label="For", required=False, empty_label="The whole class"
    )
    reason = forms.CharField(
        max_length=2000, help_text="Students read this, so name no hidden task in it."
    )

    def __init__(self, assignment: Assignment, asked: dict[str, Any], **options: Any) -> None:
        super().__init__(**options)
        self._assignment = assignment
        fields: dict[str, Any] = self.fields
        versions = TaskSetVersion.objects.filter(task_set__course=assignment.course)
        fields["version"].queryset = versions.select_related("task_set").order_by("-pk")
        students = assignment.course.memberships.students()
        fields["student"].queryset = students.filter(user__grades__assignment=assignment).by_name()
        names = assignment.listings.order_by("revision__name").values_list("revision__name")
        fields["rerun"].choices = [("", "Nothing else"), (EVERYTHING, "Everything")]
        fields["rerun"].choices += [(name, name) for (name,) in names]
        fields[
            "trials"
        ].help_text = (
            f"More runs sharpen the estimate. A task is still scored on {assignment.trials}."
        )
        if not assignment.task_set_version_id:
            del fields["version"], fields["trials"]
        if not assignment.materials.tests:
            del fields["tests"]
        self.initial = {
            "version": assignment.task_set_version_id,
            "trials": assignment.trials + assignment.extra_trials,
        } | {name: asked[name] for name in fields if name in asked}

    def clean_trials(self) -> int | None:
        trials, least = self.cleaned_data["trials"], self._assignment.trials
        if trials is not None and not least <= trials <= settings.UPLOAD_LIMITS.max_trials:
            raise forms.ValidationError(
                f"Choose from {least} to {settings.UPLOAD_LIMITS.max_trials}."
            )
        return None if trials is None else int(trials - least)

    def asked(self) -> dict[str, Any]:
        """The arguments of `start_regrade`."""
        fields = self.cleaned_data
        file, place = fields.get("tests"), fields["student"]
        return {
            "reason": fields["reason"],
            "version": fields.get("version"),
            "tests": file and read_tests(read_upload(file.name, file, settings.UPLOAD_LIMITS)),
            "redrawn": [fields["rerun"]] if fields["rerun"] else [],
            "extra_trials": fields.get("trials"),
            "student": place.user if place else None,
        }


class RestoreForm(forms.Form):
    grading = forms.IntegerField(min_value=1, max_value=2**62)
    reason = forms.CharField(max_length=2000)
