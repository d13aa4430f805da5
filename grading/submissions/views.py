import io
from typing import Any
from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access as course_access
from courses.files import open_stored
from courses.forms import act_on, posted
from grading import access
from grading.spending import ledger
from grading.spending.models import Spend
from grading.submissions.actions import submit_agent
from grading.submissions.forms import AgentForm
from grading.submissions.kit import starter_kit
from grading.submissions.shown import grid, probe_rows, show


def assignment_home(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id)

    def upload(fields: dict[str, Any]) -> HttpResponse:
        file = fields["agent"]
        made = submit_agent(
            assignment, actor=viewer.user, file_name=file.name, stream=file, chosen=form.chosen()
        )
        return redirect("submission", made.receipt)

    own = viewer.user.submissions.filter(team__assignment=assignment)
    history = list(own.select_related("uploader", "grading__score").order_by("-uploaded_at", "-pk"))
    form = AgentForm(
        **posted(request), initial=AgentForm.initial_from(history[0].chosen if history else {})
    )
    if response := act_on(form, upload):
        return response
    counting = own.counting().select_related("uploader", "grading__score").first()
    public = assignment.task_set_version.listings.filter(public=True).order_by("revision__name")
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "form": form,
        "history": [show(one, viewer, assignment) for one in history],
        "counting": counting and show(counting, viewer, assignment),
        "attempts": own.attempts().count(),
        "spent": ledger.total(Spend.objects.filter(team__in=own.values("team"))),
        "public_tasks": public.values_list("revision__name", "revision__kind", "revision__goal"),
    }
    return render(request, "grading/assignment.html", context)


def submission(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, assignment, found = access.submission(request, receipt)
    shown = show(found, viewer, assignment)
    siblings = found.team.submissions
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "shown": shown,
        "counting": siblings.counting().values("receipt", "number").get(),
        "others": siblings.exclude(pk=found.pk).order_by("number").values("receipt", "number"),
        "sees_hidden": access.sees_hidden_results(viewer, assignment),
        "public_grid": grid(found.grading, public=True),
        "hidden_grid": grid(found.grading, public=False) if viewer.is_staff else None,
        "probes": probe_rows(found.grading, shown.feedback) if shown.reached_model else [],
        "paused": not shown.public and ledger.is_paused(assignment),
        "made_by": {"model": found.grading.model, "task set": str(found.grading.task_set_version)},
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
