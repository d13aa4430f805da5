from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import transaction

from agentcore.text import printable
from courses.accounts.models import User
from courses.assignments.models import Assignment, Split
from courses.forms import ProseField
from courses.rosters.models import Role
from grading.results.models import Run
from grading.review import actions
from grading.review.models import Category


class CauseForm(forms.Form):
    category = forms.ChoiceField(
        label="Cause",
        required=False,
        choices=[("", "None"), *Category.choices],
        widget=forms.Select({"data-key": "w"}),
    )
    line = forms.CharField(
        label="In one line",
        required=False,
        max_length=200,
        widget=forms.TextInput({"list": "causes", "autocomplete": "off"}),
    )

    def clean(self) -> None:
        fields = self.cleaned_data
        fields["line"] = " ".join(printable(fields.get("line", "")).split())[:200]
        if bool(fields["line"]) != bool(fields.get("category")) and not self.errors:
            self.add_error("line", "A cause needs both a category and a line.")


class ReviewForm(CauseForm):
    """All that staff can say about one run, or about several at once."""

    text = ProseField(label="Comment", required=False, key="c")
    call = forms.IntegerField(label="On step", required=False, min_value=1, max_value=10**6)
    shared = forms.BooleanField(
        label="Show this comment to the student, although the run is hidden", required=False
    )
    verdict = forms.ChoiceField(
        required=False,
        choices=[("", "Choose"), ("pass", "It passes"), ("fail", "It fails")],
        widget=forms.Select({"data-key": "v"}),
    )
    reason = forms.CharField(label="Why (a verdict needs it)", required=False, max_length=2000)

    upheld = forms.TypedMultipleChoiceField(
        coerce=int, required=False, choices=[(at, "") for at in range(50)]
    )

    @transaction.atomic
    def save(self, runs: Sequence[Run], actor: User) -> None:
        fields = self.cleaned_data
        if fields["line"]:
            cause = {name: fields[name] for name in ("category", "line")}
            actions.give_cause(runs, actor=actor, by_staff=True, **cause)
        if fields["text"]:
            comment = {name: fields[name] for name in ("text", "call", "shared")}
            actions.comment_on_runs(runs, actor=actor, **comment)
        if fields["verdict"]:
            passed = fields["verdict"] == "pass"
            verdict = {"reason": fields["reason"], "upheld": fields["upheld"] or None}
            actions.decide_runs(runs, actor=actor, passed=passed, **verdict)


class SourceCommentForm(forms.Form):
    text = ProseField(label="Comment", key="c")
    line = forms.IntegerField(label="On line", required=False, min_value=1, max_value=10**8)


class ReviseForm(forms.Form):
    batch = forms.UUIDField()
    change = forms.ChoiceField(choices=[(one, one) for one in ("share", "hide", "delete")])


class ArrangeForm(forms.Form):
    review_split = forms.ChoiceField(label="Split the work", choices=Split.choices)
    reviewers = forms.TypedMultipleChoiceField(
        label="Among", coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    anonymous_review = forms.BooleanField(
        label="Leave students' names out of the review pages", required=False
    )
    takes_appeals = forms.BooleanField(label="Students may request regrades", required=False)

    def __init__(self, assignment: Assignment, **options: Any) -> None:
        initial = {name: getattr(assignment, name) for name in self.base_fields}
        staff = assignment.course.memberships.active().exclude(role=Role.STUDENT).by_name()
        initial["reviewers"] = assignment.reviewers or [
            one.user_id for one in staff if one.role == Role.TA
        ]
        super().__init__(initial=initial, **options)
        fields: dict[str, Any] = self.fields
        fields["reviewers"].choices = [
            (one.user_id, f"{one} ({', '.join(one.sections)})" if one.sections else str(one))
            for one in staff
        ]
