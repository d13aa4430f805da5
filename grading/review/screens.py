"""The page on which one case is worked."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from agentcore.errors import InputError
from agentcore.outcomes import Reason
from courses import access
from courses.assignments.models import Assignment
from courses.forms import act_on, posted
from courses.rosters.models import Membership, Role
from grading.appeals.actions import answer_appeal
from grading.appeals.forms import AnswerForm
from grading.appeals.shown import show_appeal
from grading.judge.actions import label
from grading.judge.forms import LabelForm
from grading.results.models import Run
from grading.review import actions
from grading.review.dealing import finish_with, hold
from grading.review.forms import ReviewForm
from grading.review.models import Case, CaseKind
from grading.review.queue import live_filings, submission_of
from grading.rubrics.actions import mark_item
from grading.rubrics.forms import MarksForm
from grading.rubrics.rubric import rubric_of
from grading.submissions.models import Submission
from grading.submissions.shown import show
from grading.transcripts.shown import about_submission, browse, run_named, show_run
from grading.transcripts.source import show_source


def case(request: HttpRequest, assignment_id: int, case_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    found = get_object_or_404(assignment.cases, pk=case_id)
    if "take" in request.POST:
        hold(found, viewer.user, take_over=True)
        return redirect(request.get_full_path())
    other = hold(found, viewer.user)
    screen = _SCREENS.get(found.kind, _Runs)(request, viewer, assignment, found)
    if screen.is_empty:
        messages.info(request, "Nothing in that case counts any more.")
        return redirect("review", assignment_id)

    @transaction.atomic
    def save(fields: dict[str, Any]) -> HttpResponse:
        if other:
            raise InputError(
                f"{other} is working on this, so nothing was saved. Take it over first."
            )
        stay = screen.save(fields)
        finish_with(found, viewer.user)
        messages.success(request, "Saved.")
        onward = f"{reverse('next-case', args=[assignment_id])}?after={case_id}"
        return redirect(stay or onward)

    if response := act_on(screen.form, save):
        return response
    context = screen.context() | {"viewer": viewer, "assignment": assignment, "case": found}
    context |= {"form": screen.form, "other": other}
    return render(request, f"grading/cases/{screen.template}.html", context)


@require_POST
def keep_hold(request: HttpRequest, assignment_id: int, case_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    found = get_object_or_404(assignment.cases, pk=case_id)
    context = {"assignment": assignment, "case": found, "other": hold(found, viewer.user)}
    return render(request, "parts/hold.html", context)


class _Screen:
    template: str
    form: forms.Form
    is_empty = False

    def __init__(
        self, request: HttpRequest, viewer: Membership, assignment: Assignment, case: Case
    ) -> None:
        self.request, self.viewer, self.assignment, self.case = request, viewer, assignment, case
        self.prepare()

    def prepare(self) -> None:
        raise NotImplementedError

    def save(self, fields: dict[str, Any]) -> str | None:
        """Returns where to go, if not to the next case."""
        raise NotImplementedError

    def context(self) -> dict[str, Any]:
        raise NotImplementedError

    def _own(self, submission: Submission) -> Submission:
        submission.team.assignment = self.assignment
        return submission


class _Runs(_Screen):
    template = "runs"

    def prepare(self) -> None:
        filings = live_filings(self.assignment).filter(case=self.case)
        self._reviewed = dict(filings.order_by("reviewed", "run").values_list("run", "reviewed"))
        # The judge may have decided it while this person was reading.
        self._shown = run_named(self.assignment, self.request.POST.get("shown", ""))
        self._reviewed |= (
            {self._shown: True} if self._shown and self._shown not in self._reviewed else {}
        )
        self.is_empty = not self._reviewed
        self._claims = filings.filter(claims_success=True)
        self.form = ReviewForm(**posted(self.request))

    def save(self, fields: dict[str, Any]) -> str | None:
        sent = self.request.POST
        runs = list(
            Run.objects.filter(pk__in=self._reviewed).select_related("grading__team", "revision")
        )
        if sent.get("scope") == "all":
            # Only what the page told of: a run that has been filed since stays to be seen.
            among, ticked = set(sent.get("among", "").split()), set(sent.getlist("ticked"))
            listed = set(sent.getlist("listed"))
            runs = [
                run
                for run in runs
                if (str(run.key) in ticked if str(run.key) in listed else str(run.pk) in among)
            ]
        else:
            runs = [run for run in runs if run.pk == self._shown]
            runs += self._twins(runs[0]) if runs and sent.get("scope") == "twins" else []
        if not fields["verdict"] and not all(run.reason.outcome.decided for run in runs):
            raise InputError("Say whether it passes or fails.")
        assert isinstance(self.form, ReviewForm)
        self.form.save(runs, self.viewer.user)
        actions.mark_reviewed(runs)
        return self.request.path if set(self._left()) - {run.pk for run in runs} else None

    def _twins(self, run: Run) -> list[Run]:
        """Undecided runs of the task that said and did just the same, so one reading serves."""
        if self.case.reason is not Reason.NEEDS_REVIEW or not run.result:
            return []
        others = Run.objects.filter(pk__in=self._left(), revision=run.revision_id)
        own = run.result.unpack()
        return [
            one
            for one in others.exclude(pk=run.pk).select_related("grading__team", "result")
            if one.result
            and (other := one.result.unpack()).changes == own.changes
            and other.transcript.messages == own.transcript.messages
        ]

    def _left(self) -> list[int]:
        return [pk for pk, reviewed in self._reviewed.items() if not reviewed]

    def context(self) -> dict[str, Any]:
        run, browsing = browse(self.request, self.assignment, list(self._reviewed))
        submission, left = self._own(submission_of(run.grading)), self._left()
        return (
            show_run(self.request, self.viewer, submission, run)
            | browsing
            | {
                "left": len(left),
                "twins": len(self._twins(run)),
                "claims": self._claims.count(),
                "among": " ".join(map(str, left or self._reviewed)),
                # Whether a sentence holds is a question about each run by itself.
                "one_by_one": self.case.reason is Reason.NEEDS_REVIEW or len(self._reviewed) == 1,
            }
        )


class _Label(_Screen):
    template = "label"

    def prepare(self) -> None:
        self.form = LabelForm(**posted(self.request))

    def save(self, fields: dict[str, Any]) -> None:
        assert self.case.judgement
        label(self.case.judgement, actor=self.viewer.user, holds=fields["holds"])

    def context(self) -> dict[str, Any]:
        judgement = self.case.judgement
        assert judgement
        run = judgement.attempt.run
        submission = self._own(submission_of(run.grading))
        shown = show_run(self.request, self.viewer, submission, run, blind=True)
        return shown | {"sentence": judgement.sentence, "label": judgement.label}


class _Marks(_Screen):
    template = "marks"

    def prepare(self) -> None:
        assert self.case.grading
        self._submission = self._own(submission_of(self.case.grading))
        self._shown = show(
            self._submission, self.viewer, self.assignment, rubric_of(self.assignment)
        )
        self.form = MarksForm(self._shown.items, **posted(self.request))

    def save(self, fields: dict[str, Any]) -> None:
        assert isinstance(self.form, MarksForm)
        for item, points, comment in self.form.changed_marks():
            mark_item(self._submission, item, points, actor=self.viewer.user, comment=comment)

    def context(self) -> dict[str, Any]:
        parts = [getattr(item, "part", "") for item in rubric_of(self.assignment)]
        files = self._submission.grading.contents.files
        first = next((files[part] for part in parts if part in files), "")
        return {
            "shown": self._shown,
            **about_submission(self.viewer, self._submission),
            **show_source(self.request, self.viewer, self._submission, first),
        }


class _Appeal(_Screen):
    template = "appeal"

    def prepare(self) -> None:
        self.form = AnswerForm(**posted(self.request))

    def save(self, fields: dict[str, Any]) -> None:
        assert self.case.appeal
        answer_appeal(self.case.appeal, actor=self.viewer.user, **fields)

    def context(self) -> dict[str, Any]:
        appeal = self.case.appeal
        assert appeal
        submission = self._own(appeal.submission)
        shown = show(submission, self.viewer, self.assignment, rubric_of(self.assignment))
        return {
            "shown": shown,
            "items": [item for item in shown.items if item.id == appeal.item],
            "appeal": show_appeal(appeal, self.viewer, self.assignment),
            **about_submission(self.viewer, submission),
            **show_source(self.request, self.viewer, submission),
        }


_SCREENS: dict[str, type[_Screen]] = {
    CaseKind.LABEL: _Label,
    CaseKind.MARKS: _Marks,
    CaseKind.APPEAL: _Appeal,
}
