"""The pages on which administrators and instructors look after an LMS."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from courses import access
from courses.forms import NamesField, act_on, back, posted, say_outcome
from courses.rosters.models import Role
from courses.rosters.views import preview_page
from grading.addresses import is_protected
from grading.gradebook.sheet import published
from grading.lti import admission, connections, roster, scores
from grading.lti.models import Connection, Passback, Platform
from grading.queue.models import WorkState

_MOST_FAULTS = 50


class _UrlField(forms.CharField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, max_length=500)

    def validate(self, value: str) -> None:
        super().validate(value)
        if not is_protected(value):
            raise forms.ValidationError("It must begin with https://")


class PlatformForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="As people know it, such as Canvas.")
    issuer = forms.CharField(max_length=255, help_text="Also called the platform id.")
    client_id = forms.CharField(max_length=255)
    deployments = NamesField(
        label="Deployment ids", max_length=20_000, help_text="With commas between."
    )
    login_url = _UrlField("Authentication request URL")
    token_url = _UrlField("Access token URL")
    keys_url = _UrlField("Public key set URL")
    audience = forms.CharField(
        label="Token audience",
        required=False,
        max_length=500,
        help_text="Only if the LMS gives one apart from the access token URL.",
    )


def platforms(request: HttpRequest, platform_id: int | None = None) -> HttpResponse:
    actor = access.administrator(request)
    old = get_object_or_404(Platform, pk=platform_id) if platform_id else None
    if old and "remove" in request.POST:
        connections.remove_platform(old, actor=actor)
        return redirect("platforms")

    def save(fields: dict[str, Any]) -> HttpResponse:
        connections.save_platform(old or Platform(), actor=actor, **fields)
        messages.success(request, "Saved. Instructors connect a course on its LMS page.")
        return redirect("platforms")

    form = PlatformForm(**posted(request), initial=vars(old) if old else {})
    # Its people's identities are those of this issuer.
    form.fields["issuer"].disabled = bool(old)
    listed = Platform.objects.annotate(courses=Count("connections")).order_by("name")
    context = {"form": form, "platform": old, "platforms": listed}
    return act_on(form, save) or render(request, "administration/platforms.html", context)


def lms(request: HttpRequest, course_id: int) -> HttpResponse:
    role = access.to_change(request, Role.INSTRUCTOR)
    viewer = access.member(request, course_id, role, archived=True)
    connection = Connection.objects.filter(course=viewer.course).first()
    if connection and "disconnect" in request.POST:
        connections.disconnect(connection, actor=viewer.user)
        return redirect("lms", course_id)
    if connection and "unlink" in request.POST:
        with say_outcome(request):
            left = admission.unlink(connection, request.POST["unlink"], actor=viewer.user)
            (messages.warning if left else messages.success)(request, f"Unlinked. {left}")
        return redirect("lms", course_id)
    context: dict[str, Any] = {"viewer": viewer, "connection": connection}
    if not connection:
        context["platforms"] = Platform.objects.order_by("name")
        context["code"] = viewer.is_instructor and connections.connection_code(viewer)
        return render(request, "lti/course.html", context)
    students = viewer.course.memberships.students()
    unsent = Passback.objects.filter(seat__membership__in=students).exclude(state=WorkState.DONE)
    faults = unsent.exclude(last_fault="").select_related(
        "seat__membership__user", "column__assignment"
    )
    context |= {
        "students": students.count(),
        "unseated": [str(one) for one in students.filter(seat=None).by_name()],
        "statuses": scores.statuses(published(viewer.course)),
        "faults": faults.order_by("pk")[:_MOST_FAULTS],
    }
    return render(request, "lti/course.html", context)


@require_POST
def sync(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    connection = get_object_or_404(Connection, course=viewer.course)
    with say_outcome(request):
        members = roster.fetch_members(connection)
        with transaction.atomic():
            plan = roster.plan_sync(connection, members, viewer.user)
            if page := preview_page(request, viewer, plan, Role.STUDENT, whole_class=True):
                return page
            drop = "drop" in request.POST
            done = roster.sync_roster(connection, members, plan, actor=viewer.user, drop=drop)
        messages.success(request, f"{done} They join by opening Thrice from the LMS.")
    return redirect("lms", course_id)


@require_POST
def send(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    connection = get_object_or_404(Connection, course=viewer.course)
    scores.send_again(connection, assignment, actor=viewer.user)
    return back(request) or redirect("lms", viewer.course_id)
