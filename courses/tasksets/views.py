import io
from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agentcore import examples
from courses import access
from courses.forms import UploadField, act_on, posted
from courses.rosters.models import Role
from courses.tasksets.actions import upload_task_set
from courses.tasksets.models import TaskSetVersion


class TaskSetForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="A name that is in use gets a new version.")
    archive = UploadField(help_text="A .zip or .tar.gz with one folder for each task.")


def task_sets(request: HttpRequest, course_id: int) -> HttpResponse:
    needed = Role.INSTRUCTOR if request.method == "POST" else Role.TA
    viewer = access.member(request, course_id, needed)

    def upload(fields: dict[str, Any]) -> HttpResponse:
        file = fields["archive"]
        version = upload_task_set(
            viewer.course, actor=viewer.user, name=fields["name"], file_name=file.name, stream=file
        )
        return redirect("task-set", course_id, version.pk)

    form = TaskSetForm(**posted(request))
    versions = (
        TaskSetVersion.objects.filter(task_set__course=viewer.course)
        .select_related("task_set")
        .annotate(
            tasks=Count("listings"), public=Count("listings", filter=Q(listings__public=True))
        )
        .order_by("-pk")
    )
    context = {"viewer": viewer, "form": form, "versions": versions}
    return act_on(form, upload) or render(request, "courses/task_sets.html", context)


def task_set(request: HttpRequest, course_id: int, version_id: int) -> HttpResponse:
    viewer, version = access.task_set_version(request, course_id, version_id)
    listings = version.listings.select_related("revision").order_by("-public", "revision__name")
    context = {
        "viewer": viewer,
        "version": version,
        "listings": listings,
        "public": sum(listing.public for listing in listings),
    }
    return render(request, "courses/task_set.html", context)


def example(request: HttpRequest, course_id: int) -> FileResponse:
    access.member(request, course_id, Role.TA)
    return FileResponse(
        io.BytesIO(examples.starter_zip()), as_attachment=True, filename="starter-tasks.zip"
    )
