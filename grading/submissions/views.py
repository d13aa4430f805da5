from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access as course_access
from courses import downloads
from courses.files import open_stored
from courses.forms import act_on, posted
from courses.rosters.models import Membership
from grading import access
from grading.appeals.actions import disputable
from grading.appeals.shown import show_appeal
from grading.grades.actions import may_pick
from grading.grades.shown import changes_since_release, places_of, slip_days_left
from grading.operations.places import uploads_ahead
from grading.results.models import Purpose
from grading.review.comments import on_submission
from grading.rubrics.rubric import rubric_of
from grading.spending import ledger
from grading.spending.models import Spend
from grading.submissions.actions import last_chosen, submit
from grading.submissions.forms import UploadForm
from grading.submissions.kit import starter_kit
from grading.submissions.models import Submission
from grading.submissions.shown import grid, history_of, probe_rows, show, staff_grids
from grading.submissions.shown_suite import show_suite
from grading.transcripts.shown import about_submission


def assignment_home(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id)

    def upload(fields: dict[str, Any]) -> HttpResponse:
        file = fields["agent"]
        made = submit(
            assignment,
            actor=viewer.user,
            file_name=file.name,
            stream=file,
            chosen=form.chosen(),
            confirmed=fields.get("confirm", False),
            as_sample=viewer.is_staff,
        )
        return redirect("submission", made.receipt)

    user = viewer.user
    (place,) = places_of(user, [assignment], viewer.is_staff)
    is_late = place.handed_in and bool(place.days_late_now) and not viewer.is_staff
    initial = last_chosen(assignment, user)
    form = UploadForm(assignment, is_late, **posted(request), initial=initial)
    if response := act_on(form, upload):
        return response
    rubric = rubric_of(assignment)
    team = assignment.teams.filter(members__user=user).first()
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "place": place,
        "rubric": rubric,
        "suite_runs": settings.UPLOAD_LIMITS.suite_runs,
        "form": form,
        "history": history_of(user, viewer, place, rubric),
        "changes": changes_since_release(user, assignment),
        "slip_days_left": slip_days_left(user, viewer.course_id, viewer.course.slip_days),
        "team": team
        and {
            "code": team.code,
            "members": [str(one.user) for one in team.members.select_related("user")],
        },
        "spent": ledger.total(Spend.objects.filter(team=team.pk if team else 0)),
        "public_tasks": assignment.public_tasks,
    }
    return render(request, "grading/assignment.html", context)


def submission(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, assignment, found = access.submission(request, receipt)
    siblings = found.team.submissions.exclude(pk=found.pk).order_by("number")
    (place,) = places_of(
        found.uploader if viewer.is_staff else viewer.user, [assignment], viewer.is_staff
    )
    for_staff = _for_staff(request, viewer, found) if viewer.is_staff else {}
    shown, grading = show(found, viewer, assignment, rubric_of(assignment)), found.grading
    openable = viewer.is_staff or not grading.contents.private_agent
    sees_runs = viewer.is_staff or assignment.revealed_at
    context = for_staff | {
        "viewer": viewer,
        "assignment": assignment,
        "shown": shown,
        "place": place,
        "days_late": place.window.days_late(found.uploaded_at),
        "may_pick": may_pick(assignment, found, viewer.user, viewer.is_staff),
        "regraded_for": grading.regrade.reason if grading.regrade else "",
        "others": (siblings if viewer.is_staff else siblings.filter(members=viewer.user)).values(
            "receipt", "number"
        ),
        "sees_hidden": access.sees_hidden_results(viewer, assignment),
        "problems": grading.contents.problems,
        "suite": show_suite(grading),
        "suite_grid": grid(grading, purpose=Purpose.SUITE, openable=openable),
        "public_grid": grid(grading, purpose=Purpose.TASK, public=True),
        "hidden_grid": grid(grading, purpose=Purpose.TASK, public=False) if sees_runs else None,
        "probes": probe_rows(grading, shown.feedback) if shown.reached_model else [],
        "comments": on_submission(viewer, found),
        "appeals": [show_appeal(one, viewer, assignment) for one in found.appeals.order_by("pk")],
        "disputable": [] if viewer.is_staff or not shown.public else disputable(assignment),
        "cancelled": grading.cancelled
        and (viewer.is_staff or grading.runs.filter(public=True, state="cancelled").exists()),
        "ahead": None if shown.public else uploads_ahead(grading),
        "paused": not shown.public and ledger.is_paused(assignment),
        "made_by": {"model": grading.model, "task set": str(grading.task_set_version or "")},
        "in_progress": not shown.public or (shown.hidden_started and not shown.hidden),
    }
    return render(request, "grading/submission.html", context)


def _for_staff(request: HttpRequest, viewer: Membership, found: Submission) -> dict[str, Any]:
    """Also turns `found`, unsaved, to another of its gradings if the address names one."""
    others = list(
        found.other_gradings(with_previews=True).select_related("score", "regrade").order_by("pk")
    )
    other = next((one for one in others if str(one.pk) == request.GET.get("grading")), None)
    restorable = other and found.other_gradings().filter(pk=other.pk).exists()
    found.grading = other or found.grading
    return {
        **about_submission(viewer, found),
        "gradings": others,
        "other_grading": other,
        "may_restore": restorable and viewer.is_instructor,
        "students": viewer.course.memberships.students()
        .filter(user__in=found.members.all())
        .by_name(),
        "staff_grids": staff_grids(found.grading),
    }


def download(request: HttpRequest, receipt: UUID) -> FileResponse:
    _, _, found = access.submission(request, receipt)
    name = f"submission-{found.number}.zip"
    return FileResponse(open_stored(found.digest), as_attachment=True, filename=name)


def kit(request: HttpRequest, assignment_id: int) -> FileResponse:
    _, assignment = course_access.assignment(request, assignment_id)
    return downloads.download("starter kit", "zip", starter_kit(assignment))
