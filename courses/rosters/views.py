import secrets
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from courses import access
from courses.accounts.links import Invitation
from courses.downloads import csv_response
from courses.forms import act_on, posted, say_outcome
from courses.rosters import actions, importing, joining
from courses.rosters.forms import ImportForm, PlaceForm
from courses.rosters.models import Membership, Role, Standing
from courses.sheets.people import Person, Roster
from courses.site_url import site_url

_PAGE, _MOST_SHOWN = 200, 500


def people(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, access.to_change(request, Role.INSTRUCTOR))

    def preview(fields: dict[str, Any]) -> HttpResponse:
        roster, role, domain = form.roster(), fields["role"], fields["domain"]
        importing.plan_import(viewer.course, roster, role, domain)
        request.session["roster"] = {
            "key": (key := secrets.token_hex(8)),
            "course": course_id,
            "roster": vars(roster),
            "role": role,
            "domain": domain,
            "whole_class": bool(fields["file"]),
        }
        return redirect("roster-preview", course_id, key)

    form = ImportForm(**posted(request))
    if response := act_on(form, preview):
        return response
    places = viewer.course.memberships.enrolled().searched(request.GET.get("q", ""))
    page = Paginator(places.by_name(), _PAGE).get_page(request.GET.get("page"))
    invited = Standing.INVITED if viewer.is_instructor else None
    context = {
        "viewer": viewer,
        "form": form,
        "rows": [
            (one, Invitation(one.user, one) if one.standing == invited else None) for one in page
        ],
        "page": page,
        "students": viewer.course.memberships.students().count(),
        "invited": viewer.course.memberships.filter(standing=Standing.INVITED).count(),
        "sends_email": settings.SENDS_EMAIL,
    }
    return render(request, "courses/people.html", context)


def roster_preview(request: HttpRequest, course_id: int, key: str) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    held = request.session.get("roster", {})
    if (held.get("key"), held.get("course")) != (key, course_id):
        messages.info(request, "That list has been imported, or replaced by another.")
        return redirect("people", course_id)
    listed = [Person._make([*row[:4], tuple(row[4])]) for row in held["roster"]["people"]]
    roster, role = Roster(**held["roster"] | {"people": listed}), Role(held["role"])
    with say_outcome(request), transaction.atomic():
        plan = importing.plan_import(viewer.course, roster, role, held["domain"])
        if page := preview_page(request, viewer, plan, role, held["whole_class"]):
            return page
        drop = "drop" in request.POST
        done = importing.import_roster(viewer.course, plan, role, actor=viewer.user, drop=drop)
        messages.success(request, done)
    del request.session["roster"]
    return redirect("people", course_id)


def preview_page(
    request: HttpRequest, viewer: Membership, plan: importing.Plan, role: Role, whole_class: bool
) -> HttpResponse | None:
    """None once the instructor has seen this very plan, and agreed to it."""
    if request.POST.get("shown") == plan.fingerprint:
        return None
    context = {"viewer": viewer, "plan": plan, "role": role, "most": _MOST_SHOWN}
    context |= {"whole_class": whole_class, "stale": "shown" in request.POST}
    return render(request, "courses/roster_preview.html", context)


def invitations(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    site = site_url(request)
    invited = viewer.course.memberships.filter(standing=Standing.INVITED).by_name()
    rows = [(str(one), one.user.email, site + Invitation(one.user, one).path) for one in invited]
    return csv_response("invitations", [("Name", "Email", "Link"), *rows])


@require_POST
def join_code(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    joining.set_join_code(viewer.course, actor=viewer.user, on="off" not in request.POST)
    return redirect("people", course_id)


def person(request: HttpRequest, course_id: int, membership_id: int) -> HttpResponse:
    viewer, place = access.membership(request, course_id, membership_id)

    def save(fields: dict[str, Any]) -> HttpResponse:
        actions.change_person(place, actor=viewer.user, **fields)
        messages.success(request, f"Saved {place}.")
        return redirect("people", course_id)

    initial = place.person._asdict() | {"role": place.role}
    form = PlaceForm(**posted(request), initial=initial)
    context = {"viewer": viewer, "place": place, "form": form}
    return act_on(form, save) or render(request, "courses/person.html", context)


@require_POST
def drop(request: HttpRequest, course_id: int, membership_id: int) -> HttpResponse:
    viewer, membership = access.membership(request, course_id, membership_id)
    with say_outcome(request):
        actions.drop_person(membership, actor=viewer.user)
        messages.success(request, f"Removed {membership}. Their work is kept.")
    return redirect("people", course_id)
