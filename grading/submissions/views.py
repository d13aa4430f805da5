from typing import Any
from uuid import UUID

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access as course_access
from courses.files import open_stored
from courses.forms import UploadField, act_on, posted
from grading import access
from grading.submissions.actions import submit_agent
from grading.submissions.shown import grid, show


class AgentForm(forms.Form):
    agent = UploadField(
        label="Your agent",
        help_text="One source file, or a .zip or .tar.gz that starts from agent.py or main.py.",
    )


def assignment_home(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = course_access.assignment(request, assignment_id)

    def upload(fields: dict[str, Any]) -> HttpResponse:
        file = fields["agent"]
        made = submit_agent(assignment, actor=viewer.user, file_name=file.name, stream=file)
        return redirect("submission", made.receipt)

    form = AgentForm(**posted(request))
    if response := act_on(form, upload):
        return response
    own = viewer.user.submissions.filter(team__assignment=assignment)
    own = own.select_related("uploader", "grading__score").order_by("-uploaded_at", "-pk")
    public = assignment.task_set_version.listings.filter(public=True).order_by("revision__name")
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "form": form,
        "history": [show(one, viewer, assignment) for one in own],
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
        "in_progress": not shown.public or (shown.hidden_started and not shown.hidden),
    }
    return render(request, "grading/submission.html", context)


def download(request: HttpRequest, receipt: UUID) -> FileResponse:
    _, _, found = access.submission(request, receipt)
    name = f"submission-{found.number}.zip"
    return FileResponse(open_stored(found.digest), as_attachment=True, filename=name)
