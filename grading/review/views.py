"""The queue's page, and what is written from a run's own page."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.errors import InputError
from courses import access as course_access
from courses.forms import act_on, act_or_say, back, posted
from courses.rosters.models import Role
from grading import access
from grading.review import actions
from grading.review.dealing import arrange_review, dealt_entries
from grading.review.forms import ArrangeForm, CauseForm, ReviseForm
from grading.review.models import Case, CaseKind
from grading.review.names import reviewed_as
from grading.review.queue import next_for, progress_by_person
from grading.submissions.models import Submission

_PAGE = 50


def queue(request: HttpRequest, assignment_id: int) -> HttpResponse:
    role = course_access.to_change(request, Role.INSTRUCTOR)
    viewer, assignment = course_access.assignment(request, assignment_id, role)

    def arrange(fields: dict[str, Any]) -> HttpResponse:
        arrange_review(assignment, actor=viewer.user, **fields)
        return redirect("review", assignment_id)

    form = ArrangeForm(assignment, **posted(request)) if viewer.is_instructor else None
    if form and (response := act_on(form, arrange)):
        return response
    entries = dealt_entries(assignment)
    staff = viewer.course.memberships.exclude(role=Role.STUDENT).by_name()
    names = {one.user_id: str(one) for one in staff}
    kind, show = request.GET.get("kind"), request.GET.get("show", "")
    chosen = [
        one
        for one in entries
        if kind in (None, "", one.kind)
        and bool(one.left) != (show == "done")
        and (show or one.assignee in (None, viewer.user_id))
    ]
    page = Paginator(chosen, _PAGE).get_page(request.GET.get("page"))
    cases = (
        Case.objects.select_related("revision", "appeal", "judgement")
        .defer("likeness", "revision__goal")
        .in_bulk([one.id for one in page])
    )
    uploads = Submission.objects.filter(team__gradings__in=[one.grading or 0 for one in page])
    owners = {
        grading: reviewed_as(assignment, team, name or email)
        for grading, team, name, email in uploads.values_list(
            "team__gradings", "team", "uploader__name", "uploader__email"
        )
    }
    left = Counter(one.kind for one in entries if one.left)
    progress = progress_by_person(entries)
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "form": form,
        "page": page,
        "rows": [
            (
                one,
                cases[one.id],
                owners.get(one.grading or 0),
                names.get(one.assignee or 0),
                names.get(one.holder or 0),
            )
            for one in page
        ],
        "cases": len(entries),
        "left": left.total(),
        "kinds": [(one, left[one]) for one in CaseKind if left[one]],
        "first": next_for(viewer.user_id, entries),
        "progress": [(names[user], *progress[user]) for user in names if user in progress],
        "undealt": progress.get(None),
    }
    return render(request, "grading/review.html", context)


@require_POST
def own_cause(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    viewer, _, submission = access.submission(request, receipt)
    found = access.run(viewer, submission, run_key)

    def save(fields: dict[str, Any]) -> str:
        if not fields["line"]:
            raise InputError("Choose a category, and say in one line what went wrong.")
        actions.give_cause([found], actor=viewer.user, by_staff=viewer.is_staff, **fields)
        return "The cause is saved."

    act_or_say(request, CauseForm(request.POST), save)
    return redirect("run", receipt, run_key)


@require_POST
def revise_comment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id, Role.TA)

    def save(fields: dict[str, Any]) -> str:
        return actions.revise_comments(assignment, actor=viewer.user, **fields)

    act_or_say(request, ReviseForm(request.POST), save)
    return back(request) or redirect("review", assignment_id)


def next_case(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id, Role.TA)
    after = request.GET.get("after", "")
    after_id = int(after) if after.isdecimal() and len(after) < 19 else None
    if found := next_for(viewer.user_id, dealt_entries(assignment), after_id):
        return redirect("case", assignment_id, found.id)
    Case.objects.filter(holder=viewer.user).update(holder=None)
    messages.success(request, "Nothing else is waiting for you.")
    return redirect("review", assignment_id)
