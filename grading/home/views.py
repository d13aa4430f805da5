from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from courses import access
from courses.assignments.models import Assignment
from courses.copying import copy_course
from courses.forms import act_on, posted, say_outcome
from courses.rosters.actions import create_course
from courses.rosters.forms import CopyForm, CourseForm, SettingsForm
from courses.rosters.models import Role, Standing
from grading.grades.actions import edit_course
from grading.grades.shown import places_of, slip_days_left
from grading.home.actions import archive_course, reopen_course


def home(request: HttpRequest) -> HttpResponse:
    user = access.signed_in(request)
    memberships = list(user.memberships.enrolled().select_related("course").order_by("-course"))
    taking = [
        one.course for one in memberships if one.standing == Standing.ACTIVE and not one.is_staff
    ]
    assignments = Assignment.objects.visible().filter(course__in=taking).select_related("course")
    places = [one for one in places_of(user, list(assignments)) if one.is_open]
    context = {
        "memberships": [
            (
                one,
                one.course in taking and slip_days_left(user, one.course_id, one.course.slip_days),
            )
            for one in memberships
            if not one.course.archived_at
        ],
        "archived": [one.course for one in memberships if one.course.archived_at],
        "places": sorted(places, key=lambda place: place.window.due_at),
        "takes_courses": bool(taking),
    }
    return render(request, "grading/home.html", context)


def new_course(request: HttpRequest) -> HttpResponse:
    actor = access.course_creator(request)

    def create(fields: dict[str, Any]) -> HttpResponse:
        return redirect("course", create_course(actor=actor, **fields).pk)

    form = CourseForm(**posted(request))
    return act_on(form, create) or render(request, "courses/new.html", {"form": form})


def course_home(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id)
    assignments = viewer.course.assignments.order_by("-due_at")
    if viewer.is_staff:
        return render(
            request, "courses/course.html", {"viewer": viewer, "assignments": assignments}
        )
    context = {
        "viewer": viewer,
        "places": places_of(viewer.user, list(assignments.visible())),
        "slip_days_left": slip_days_left(viewer.user, course_id, viewer.course.slip_days),
    }
    return render(request, "grading/course.html", context)


def course_settings(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)

    def save(fields: dict[str, Any]) -> HttpResponse:
        edit_course(viewer.course, actor=viewer.user, **fields)
        messages.success(request, "The settings are saved.")
        return redirect("course-settings", course_id)

    initial = {name: getattr(viewer.course, name) for name in SettingsForm.base_fields}
    form = SettingsForm(**posted(request), initial=initial)
    context = {"viewer": viewer, "form": form}
    return act_on(form, save) or render(request, "courses/settings.html", context)


@require_POST
def archive(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR, archived=True)
    with say_outcome(request):
        change = reopen_course if "reopen" in request.POST else archive_course
        change(viewer.course, actor=viewer.user)
    return redirect("course-settings", course_id)


def copy(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR, archived=True)
    actor = access.course_creator(request)

    def make(fields: dict[str, Any]) -> HttpResponse:
        course = copy_course(viewer.course, actor=actor, **fields)
        keys = " Enter each model's key again, under Models." * course.providers.exists()
        messages.success(request, f"This is the copy. Its assignments are drafts.{keys}")
        return redirect("course", course.pk)

    first = viewer.course.assignments.order_by("due_at").first()
    form = CopyForm(**posted(request))
    context = {"viewer": viewer, "form": form, "first": first}
    return act_on(form, make) or render(request, "courses/copy.html", context)


@require_POST
def view_as(request: HttpRequest, course_id: int) -> HttpResponse:
    """Turns the student's view on or off."""
    was_on = request.session.pop(access.AS_STUDENT, None) == course_id
    access.member(request, course_id, Role.TA, archived=True)
    if not was_on:
        request.session[access.AS_STUDENT] = course_id
    return redirect("course", course_id)
