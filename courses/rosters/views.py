from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.errors import InputError
from courses import access
from courses.accounts.links import Invitation
from courses.assignments.models import State
from courses.forms import act_on, posted
from courses.rosters import actions
from courses.rosters.forms import CourseForm, PeopleForm
from courses.rosters.models import Role, Standing
from courses.rosters.pasted import read_people


def home(request: HttpRequest) -> HttpResponse:
    memberships = access.signed_in(request).memberships.enrolled().select_related("course")
    return render(request, "courses/home.html", {"memberships": memberships.order_by("-course")})


def new_course(request: HttpRequest) -> HttpResponse:
    actor = access.course_creator(request)

    def create(fields: dict[str, Any]) -> HttpResponse:
        return redirect("course", actions.create_course(actor=actor, **fields).pk)

    form = CourseForm(**posted(request))
    return act_on(form, create) or render(request, "courses/new.html", {"form": form})


def course_home(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id)
    assignments = viewer.course.assignments.order_by("-due_at")
    if not viewer.is_staff:
        assignments = assignments.filter(state=State.PUBLISHED)
    return render(request, "courses/course.html", {"viewer": viewer, "assignments": assignments})


def people(request: HttpRequest, course_id: int) -> HttpResponse:
    needed = Role.INSTRUCTOR if request.method == "POST" else Role.TA
    viewer = access.member(request, course_id, needed)

    def add(fields: dict[str, Any]) -> HttpResponse:
        named = read_people(fields["people"])
        added = actions.add_people(viewer.course, named, fields["role"], actor=viewer.user)
        already = " The others were in the course already, and keep their role."
        messages.success(request, f"Added {added} of {len(named)}.{already * (added < len(named))}")
        return redirect("people", course_id)

    form = PeopleForm(**posted(request))
    if response := act_on(form, add):
        return response
    places = viewer.course.memberships.enrolled().select_related("user")
    page = Paginator(places.order_by("user__name", "pk"), 500).get_page(request.GET.get("page"))
    invited = Standing.INVITED if viewer.is_instructor else None
    rows = [(one, Invitation(one.user, one) if one.standing == invited else None) for one in page]
    context = {"viewer": viewer, "form": form, "rows": rows, "page": page}
    return render(request, "courses/people.html", context)


@require_POST
def drop(request: HttpRequest, course_id: int, membership_id: int) -> HttpResponse:
    viewer, membership = access.membership(request, course_id, membership_id)
    try:
        actions.drop_person(membership, actor=viewer.user)
        messages.success(request, f"Removed {membership.user}. Their work is kept.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("people", course_id)
