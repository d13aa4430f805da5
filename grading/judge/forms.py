from typing import Any

from django import forms

from courses.assignments.models import Assignment
from courses.forms import ProseField
from courses.providers.models import Provider
from grading.judge.models import Judge


class JudgeForm(forms.Form):
    provider = forms.ModelChoiceField(
        Provider.objects.none(),
        label="Model",
        required=False,
        empty_label="None: people decide",
        help_text="Its provider sees the goals of hidden tasks, and the transcripts of their runs.",
    )
    judge_prompt = ProseField(
        label="Guidance for it",
        required=False,
        help_text="A new model or new guidance starts again with a new sample, and takes back the "
        "verdicts that the judge has given.",
    )
    judge_threshold = forms.FloatField(
        label="The kappa that it must reach", min_value=0.1, max_value=1
    )
    judge_sample = forms.IntegerField(
        label="Answers in its sample",
        min_value=10,
        max_value=1000,
        help_text="Raising it starts again too, once the judge has read the class.",
    )

    def __init__(self, assignment: Assignment, judge: Judge | None, **options: Any) -> None:
        initial = {name: getattr(assignment, name) for name in self.base_fields}
        super().__init__(initial=initial | {"provider": judge and judge.provider}, **options)
        fields: dict[str, Any] = self.fields
        fields["provider"].queryset = assignment.course.providers.order_by("pk")


class LabelForm(forms.Form):
    holds = forms.TypedChoiceField(
        choices=[("yes", "yes"), ("no", "no")], coerce=lambda given: given == "yes"
    )
