import io
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access as course_access
from courses.files import open_stored
from courses.forms import act_on, posted
from grading import access
from grading.results.models import Purpose
from grading.rubrics.rubric import rubric_of
from grading.spending import ledger
from grading.spending.models import Spend
from grading.submissions.actions import submit
from grading.submissions.forms import UploadForm
from grading.submissions.kit import starter_kit
from grading.submissions.shown import grid, probe_rows, show, staff_grids
from grading.submissions.shown_suite import show_suite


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
            as_sample=viewer.is_staff,
        )
        return redirect("submission", made.receipt)

    own = viewer.user.submissions.filter(team__assignment=assignment)
    history = list(own.select_related("uploader", "grading__score").order_by("-uploaded_at", "-pk"))
    form = UploadForm(
        assignment,
        **posted(request),
        initial=UploadForm.initial_from(history[0].chosen if history else {}),
    )
    if response := act_on(form, upload):
        return response
    counting = own.counting().select_related("uploader", "grading__score").first()
    public = assignment.listings.filter(public=True).order_by("revision__name")
    rubric = rubric_of(assignment)
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "rubric": rubric,
        "suite_runs": settings.UPLOAD_LIMITS.suite_runs,
        "form": form,
        "history": [show(one, viewer, assignment, rubric) for one in history],
        "counting": counting and show(counting, viewer, assignment, rubric),
        "attempts": own.attempts().count(),
        "spent": ledger.total(Spend.objects.filter(team__in=own.values("team"))),
        "public_tasks": public.values_list("revision__name", "revision__kind", "revision__goal"),
    }
    return render(request, "grading/assignment.html", context)


def submission(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, assignment, found = access.submission(request, receipt)
    shown = show(found, viewer, assignment, rubric_of(assignment))
    grading = found.grading
    openable = viewer.is_staff or not grading.contents.private_agent
    siblings = found.team.submissions
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "shown": shown,
        "counting": siblings.counting().values("receipt", "number").get(),
        "others": siblings.exclude(pk=found.pk).order_by("number").values("receipt", "number"),
        "sees_hidden": access.sees_hidden_results(viewer, assignment),
        "problems": grading.contents.problems,
        "suite": show_suite(grading),
        "suite_grid": grid(grading, purpose=Purpose.SUITE, openable=openable),
        "public_grid": grid(grading, purpose=Purpose.TASK, public=True),
        "hidden_grid": grid(grading, purpose=Purpose.TASK, public=False)
        if viewer.is_staff
        else None,
        "staff_grids": staff_grids(grading) if viewer.is_staff else [],
        "probes": probe_rows(grading, shown.feedback) if shown.reached_model else [],
        "paused": not shown.public and ledger.is_paused(assignment),
        "made_by": {"model": grading.model, "task set": str(grading.task_set_version or "")},
        "in_progress": not shown.public or (shown.hidden_started and not shown.hidden),
    }
    return render(request, "grading/submission.html", context)


def download(request: HttpRequest, receipt: UUID) -> FileResponse:
    _, _, found = access.submission(request, receipt)
    name = f"submission-{found.number}.zip"
    return FileResponse(open_stored(found.digest), as_attachment=True, filename=name)


def kit(request: HttpRequest, assignment_id: int) -> FileResponse:
    _, assignment = course_access.assignment(request, assignment_id)
    return FileResponse(
        io.BytesIO(starter_kit(assignment)), as_attachment=True, filename="starter-kit.zip"
    )
