"""The addresses that an LMS sends a browser to."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from csp.decorators import csp_replace
from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from agentcore.errors import InputError
from courses.accounts import identities
from courses.accounts.models import User
from courses.forms import act_on
from courses.rosters.models import Membership, Role
from courses.site_url import site_url
from grading.addresses import is_protected
from grading.lti import admission, connections, launches, scores, tool
from grading.lti.claims import Claims
from grading.lti.links import deep_links
from grading.lti.models import Connection, Launch

View = Callable[..., Any]


class CodeForm(forms.Form):
    code = forms.CharField(label="Connection code", max_length=200)


def _explaining(view: View) -> View:
    @wraps(view)
    def explained(request: HttpRequest, **arguments: Any) -> Any:
        try:
            return view(request, **arguments)
        except InputError as error:
            return render(request, "lti/refused.html", {"problem": error}, status=400)

    return login_not_required(explained)


def _framable(view: View) -> View:
    """These neither read nor start a session, so a frame or a forged form gains nothing."""
    anywhere: Any = {"frame-ancestors": ["*"], "form-action": ["*"]}
    return csrf_exempt(xframe_options_exempt(csp_replace(anywhere)(_explaining(view))))


@login_not_required
@require_safe
def keys(request: HttpRequest) -> JsonResponse:
    return JsonResponse(tool.key_set())


@_framable
def login(request: HttpRequest) -> HttpResponse:
    asked = request.POST or request.GET
    is_choosing = asked.get("target_link_uri", "").partition("?")[0].endswith(reverse("lti-choose"))
    back_to = site_url(request) + reverse("lti-choose" if is_choosing else "lti-launch")
    url, nonce = launches.begin(asked.dict(), back_to)
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame") and not is_choosing:
        return render(request, "lti/new_tab.html", {"query": asked.urlencode()})
    response = HttpResponseRedirect(url)
    response.set_signed_cookie(
        _cookie(nonce),
        nonce,
        max_age=2 * launches.LIFETIME,
        path="/lti/",
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response


def _cookie(nonce: str) -> str:
    return f"launch-{nonce[:12]}"


@_framable
@require_POST
def launch(request: HttpRequest) -> HttpResponse:
    return _onward(request, launches.accept(request), CodeForm())


@_framable
@require_POST
def connect(request: HttpRequest, key: UUID) -> HttpResponse:
    return _onward(request, launches.pending(key), CodeForm(request.POST))


def _onward(request: HttpRequest, found: Launch, form: CodeForm) -> HttpResponse:
    claims = launches.claims_of(found)

    def join_up(fields: dict[str, Any]) -> HttpResponse:
        connections.connect(found.platform, claims, fields["code"])
        return _onward(request, found, form)

    if connection := connections.connection_of(found.platform, claims):
        if claims.is_deep_link:
            return _choose(request, found, connection, claims)
        # The LMS's form came from another site, and so without our cookies. This request has them.
        return HttpResponseRedirect(reverse("lti-enter", args=[found.key]), status=303)
    if claims.role != Role.INSTRUCTOR:
        raise InputError("Your instructor has not connected this course to Thrice yet.")
    context = {"form": form, "key": found.key, "title": claims.title}
    return act_on(form, join_up) or render(request, "lti/connect.html", context)


def _choose(
    request: HttpRequest, found: Launch, connection: Connection, claims: Claims
) -> HttpResponse:
    launches.finish(found)
    return_url = str(claims.deep_link.get("deep_link_return_url", ""))
    if claims.role not in (Role.INSTRUCTOR, Role.TA):
        raise InputError("Only the course's staff can add links.")
    if not is_protected(return_url):
        raise InputError("The LMS gave no HTTPS address to send the link to.")
    choices = [*connection.course.assignments.order_by("due_at", "pk"), None]
    tokens = deep_links(found.platform, claims, site_url(request) + reverse("lti-launch"), choices)
    context = {
        "course": connection.course,
        "return_url": return_url,
        "choices": list(zip(choices, tokens, strict=True)),
    }
    return render(request, "lti/choose.html", context)


@_explaining
def enter(request: HttpRequest, key: UUID) -> HttpResponse:
    found = launches.pending(key)
    claims = launches.claims_of(found)
    connection = connections.connection_of(found.platform, claims)
    if not connection or request.get_signed_cookie(_cookie(found.nonce), None) != found.nonce:
        raise InputError(
            f"This launch began in another browser, or cookies are off. {launches.AGAIN}"
        )
    if "other" in request.POST:
        auth.logout(request)
        return redirect(request.path)
    user = request.user if isinstance(request.user, User) else None
    # Someone else may have left this browser signed in.
    must_ask = user and not identities.owner_of(found.platform.provider, claims.subject)
    place = None
    if "use" in request.POST or not must_ask:
        place = admission.admit(connection, claims, user)
    if not place:
        email = admission.email_of(connection, claims)
        context = {
            "person": claims.person(found.platform.provider),
            "platform": found.platform,
            "email": email,
            "has_joined": any(one.has_joined for one in User.objects.filter(email=email)),
        }
        return render(request, "lti/whose.html", context)
    launches.finish(found)
    auth.login(request, place.user)
    response = _destination(request, connection, claims, place)
    response.delete_cookie(_cookie(found.nonce), "/lti/")
    return response


def _destination(
    request: HttpRequest, connection: Connection, claims: Claims, place: Membership
) -> HttpResponse:
    assignments = connection.course.assignments.all()
    assignment = next((one for one in assignments if str(one.pk) == claims.assignment), None)
    if assignment and claims.line_item_url:
        is_used = scores.use_line_item(connection, assignment, claims.line_item_url)
        if place.is_staff and not is_used:
            messages.warning(
                request,
                f"The scores of {assignment} go to another column in the LMS, and not to this "
                "link's. To move them here, delete that one, and press “Send again” under LMS.",
            )
    if assignment and (assignment.is_visible or place.is_staff):
        return redirect("assignment", assignment.pk)
    if assignment:
        messages.info(request, "That assignment is not open yet.")
    elif claims.assignment:
        messages.info(request, "That link was made for another course, so staff must add it again.")
    return redirect("course", connection.course_id)
