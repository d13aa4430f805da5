from django import forms

from courses.forms import PointsField, ProseField
from grading.appeals.models import AppealState


class RequestForm(forms.Form):
    item = forms.CharField(max_length=40)
    text = ProseField(label="What is wrong")


class AnswerForm(forms.Form):
    text = ProseField(
        label="Answer", key="c", help_text="The student reads it once results are released."
    )
    state = forms.ChoiceField(
        label="Outcome",
        choices=[
            (AppealState.DECLINED, "Decline"),
            (AppealState.GRANTED, "Grant"),
            (AppealState.ASKED, "Ask the student"),
        ],
        widget=forms.Select({"data-key": "v"}),
    )
    points = PointsField(
        label="New points for the item",
        required=False,
        help_text="An item that is worked out from runs earns at least this. "
        "Leave it empty if you overturned a verdict.",
    )
