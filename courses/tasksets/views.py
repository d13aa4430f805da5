from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from agentcore import archives
from courses import access
from courses.assignments.models import State
from courses.downloads import download
from courses.forms import UploadField, act_on, posted, say_outcome
from courses.rosters.models import Membership, Role
from courses.tasksets import actions, folders
from courses.tasksets.models import TaskSetVersion


class TaskSetForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="A name that is in use gets a new version.")
    archive = UploadField(help_text="A .zip or .tar.gz with one folder for each task.")


def task_sets(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, access.to_change(request, Role.INSTRUCTOR))

    def upload(fields: dict[str, Any]) -> HttpResponse:
        file = fields["archive"]
        version = actions.upload_task_set(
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


@require_POST
def draw(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    version = actions.draw_starter_set(viewer.course, actor=viewer.user)
    messages.success(request, "These hidden tasks were drawn for this course alone.")
    return redirect("task-set", course_id, version.pk)


def _about(viewer: Membership, version: TaskSetVersion) -> dict[str, Any]:
    versions = list(version.task_set.versions.order_by("number"))
    return {
        "viewer": viewer,
        "version": version,
        "latest": versions[-1],
        "earlier": [one for one in versions if one.number < version.number][::-1],
        "may_edit": viewer.is_instructor and version == versions[-1],
    }


def task_set(request: HttpRequest, course_id: int, version_id: int) -> HttpResponse:
    viewer, version = access.task_set_version(
        request, course_id, version_id, access.to_change(request, Role.INSTRUCTOR)
    )
    if "save" in request.POST:
        with say_outcome(request):
            public = set(request.POST.getlist("public"))
            version = actions.set_visibility(version, public, actor=viewer.user)
        return redirect("task-set", course_id, version.pk)
    listings = version.listings.select_related("revision").order_by("-public", "revision__name")
    behind = viewer.course.assignments.filter(
        task_set_version__task_set=version.task_set, task_set_version__number__lt=version.number
    )
    context = {
        "listings": listings,
        "public": sum(listing.public for listing in listings),
        "behind": behind.exclude(state=State.PROVING).select_related("task_set_version"),
    }
    return render(request, "courses/task_set.html", _about(viewer, version) | context)


def task(request: HttpRequest, course_id: int, version_id: int, revision_id: int) -> HttpResponse:
    viewer, version = access.task_set_version(
        request, course_id, version_id, access.to_change(request, Role.INSTRUCTOR)
    )
    listing = get_object_or_404(version.listings, revision=revision_id)
    folder, sent = folders.folder_of(listing), request.POST.dict()
    with say_outcome(request):
        new = None
        if "drop" in sent:
            new = actions.drop_task(version, listing.revision, actor=viewer.user)
        elif "save" in sent:
            changed = folders.edited(folder, sent)
            new = actions.fix_task(version, listing.revision, changed, actor=viewer.user)
        if new:
            messages.success(request, "Nothing changed." if new == version else f"Saved as {new}.")
            return _onward(request, viewer, new)
    files = [
        (file, sent.get(f"text:{file.path}", file.text), f"delete:{file.path}" in sent)
        for file in folders.files_of(folder)
    ]
    context = {"listing": listing, "files": files, "sent": sent}
    return render(request, "courses/task.html", _about(viewer, version) | context)


def _onward(request: HttpRequest, viewer: Membership, new: TaskSetVersion) -> HttpResponse:
    """To a regrade, if it was an assignment's task health that led here."""
    for pk in viewer.course.assignments.values_list("pk", flat=True):
        if str(pk) == request.GET.get("regrade"):
            asked = {"version": new.pk, "reason": "A faulty task was fixed."}
            return redirect(reverse("regrades", args=[pk], query=asked))
    return redirect("task-set", viewer.course_id, new.pk)


def compare(request: HttpRequest, course_id: int, version_id: int, other_id: int) -> HttpResponse:
    viewer, version = access.task_set_version(request, course_id, version_id)
    _, other = access.task_set_version(request, course_id, other_id)
    context = {"other": other, "differences": list(folders.differences(other, version))}
    return render(request, "courses/task_set_changes.html", _about(viewer, version) | context)


def archive(request: HttpRequest, course_id: int, version_id: int) -> FileResponse:
    _, version = access.task_set_version(request, course_id, version_id)
    return download(str(version), "zip", archives.pack(folders.whole_set(version)))
