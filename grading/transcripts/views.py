from itertools import zip_longest
from typing import Any
from uuid import UUID

from csp.constants import NONE, SELF, UNSAFE_INLINE
from csp.decorators import csp_replace
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_sameorigin

from agentcore.gateway.steps import steps_of
from agentcore.review.claims import false_claim
from agentcore.review.parting import first_parting
from agentcore.text import printable
from courses.access import to_change
from courses.forms import act_on, act_or_say, back, posted
from courses.rosters.models import Role
from grading import access
from grading.review.actions import comment_on_source
from grading.review.forms import CauseForm, ReviewForm, SourceCommentForm
from grading.transcripts.passages import other_passages, search_for, shown_steps
from grading.transcripts.shown import about_submission, attempt_of, show_run
from grading.transcripts.source import chosen_file, files_of, show_source

_SIDE_BY_SIDE = 4


def run(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    viewer, assignment, submission = access.submission(
        request, receipt, to_change(request, Role.TA)
    )
    found = access.run(viewer, submission, run_key)
    form = ReviewForm(**posted(request))

    def save(_: dict[str, Any]) -> HttpResponse:
        form.save([found], viewer.user)
        messages.success(request, "Saved.")
        return redirect("run", receipt, run_key)

    if response := act_on(form, save):
        return response
    context = show_run(request, viewer, submission, found)
    context |= {"viewer": viewer, "assignment": assignment}
    if viewer.is_staff:
        context["form"] = form
    elif found.public and found.has_failed and found.result:
        own = found.result.causes.filter(by_staff=False).values("category", "line").first()
        context["cause_form"] = CauseForm(initial=dict(own or {}))
    tasks = access.runs_beside(viewer, submission, found).order_by("revision__name", "trial")
    keys = list(tasks.values_list("key", flat=True))
    at = keys.index(found.key)
    context |= {"previous_run": keys[at - 1] if at else None, "next_run": [*keys, None][at + 1]}
    return render(request, "grading/run.html", context)


def text(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    """The whole of one passage that a page has folded."""
    viewer, _, submission = access.submission(request, receipt)
    if not (attempt := attempt_of(viewer, access.run(viewer, submission, run_key))):
        raise Http404
    record = attempt.unpack()
    passages = other_passages(record)
    for step in shown_steps(steps_of(record.transcript)):
        passages |= {one.id: one for one in step.passages}
    if not (passage := passages.get(request.GET.get("passage", "output"))):
        raise Http404
    if "plain" in request.GET:
        return HttpResponse(printable(passage.text), "text/plain; charset=utf-8")
    passage.shown = passage.text
    context = {
        "passage": passage,
        "is_unfolded": True,
        "query": search_for(request.GET.get("q", "")),
    }
    return render(request, "parts/passage.html", context)


def trials(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    viewer, assignment, submission = access.submission(request, receipt)
    found = access.run(viewer, submission, run_key)
    runs = access.runs_beside(viewer, submission, found).filter(revision=found.revision)
    every = list(runs.exclude(result=None).order_by("trial"))
    asked = [one for one in every if str(one.trial) in request.GET.getlist("trial")]
    # With more than fit, this one comes first, and then those that ended otherwise.
    usual = sorted(every, key=lambda one: (one != found, one.reason is found.reason))
    chosen = sorted((asked or usual)[:_SIDE_BY_SIDE], key=lambda one: one.trial)
    records = [one.result.unpack() for one in chosen if one.result]
    steps = [steps_of(record.transcript) for record in records]
    columns = list(map(shown_steps, steps))
    for passage in (one for column in columns for step in column for one in step.passages):
        passage.fold(None, 400)
    urls = [reverse("run-text", args=[receipt, one.key]) for one in chosen]
    context = about_submission(viewer, submission) | {
        "viewer": viewer,
        "assignment": assignment,
        "task": found.revision,
        "choices": [(one.trial, one in chosen) for one in every] * (len(every) > _SIDE_BY_SIDE),
        "heads": [
            (one.key, one.trial, one.reason, false_claim(record))
            for one, record in zip(chosen, records, strict=True)
        ],
        "rows": [list(zip(row, urls, strict=True)) for row in zip_longest(*columns)],
        "query": None,
        "parting": first_parting(steps),
    }
    return render(request, "grading/trials.html", context)


def source(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, assignment, submission = access.submission(
        request, receipt, to_change(request, Role.TA)
    )
    if request.method == "POST":

        def save(fields: dict[str, Any]) -> str:
            if not (file := chosen_file(request, files_of(submission))):
                raise Http404
            comment_on_source(submission, actor=viewer.user, path=file.path, **fields)
            return "The comment is saved."

        act_or_say(request, SourceCommentForm(request.POST), save)
        return back(request) or redirect(request.get_full_path())
    context = {"viewer": viewer, "assignment": assignment, **about_submission(viewer, submission)}
    return render(
        request, "grading/source.html", context | show_source(request, viewer, submission)
    )


# Browsers draw a PDF with a plug-in that needs these, and run its scripts apart from the site.
_FOR_A_PDF = {
    "default-src": [NONE],
    "object-src": [SELF],
    "style-src": [UNSAFE_INLINE],
    "frame-ancestors": [SELF],
}


@xframe_options_sameorigin
@csp_replace(_FOR_A_PDF)  # type: ignore[arg-type]
def pdf(request: HttpRequest, receipt: UUID) -> HttpResponse:
    _, _, submission = access.submission(request, receipt)
    if not (file := chosen_file(request, [one for one in files_of(submission) if one.is_pdf])):
        raise Http404
    return HttpResponse(file.data, "application/pdf")
