from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses import access
from courses.accounts import actions, links
from courses.accounts.adapter import remember_device
from courses.accounts.forms import (
    AppointForm,
    CodeForm,
    EmailForm,
    FirstAdministratorForm,
    JoinForm,
    NewcomerForm,
    PasswordForm,
)
from courses.accounts.models import User
from courses.forms import act_on, posted
from courses.rosters import joining
from courses.rosters.models import Membership


@login_not_required
def first_administrator(request: HttpRequest, token: str) -> HttpResponse:
    if not links.may_become_first_administrator(token):
        return render(request, "account/spent_link.html", status=404)

    def create(fields: dict[str, Any]) -> HttpResponse:
        return _sign_in(request, actions.create_first_administrator(token, **fields), None)

    form = FirstAdministratorForm(**posted(request))
    return act_on(form, create) or render(request, "account/welcome.html", {"form": form})


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    if not (invitation := links.open_invitation(token)):
        return render(request, "account/spent_link.html", status=404)
    actor = request.user if isinstance(request.user, User) else None
    has_account = invitation.user.has_joined
    if has_account and not actor:
        messages.info(
            request,
            "Your address has an account, so sign in to accept. If you never set its password, "
            "use “Forgot your password?”.",
        )
        return redirect_to_login(request.path)

    def accept(fields: dict[str, Any]) -> HttpResponse:
        user = actions.accept_invitation(token, actor=actor, **fields)
        return _sign_in(request, user, invitation.membership)

    form_class = forms.Form if has_account else JoinForm
    form = form_class(**posted(request), initial={"name": invitation.user.name})
    context = {"form": form, "invitation": invitation}
    return act_on(form, accept) or render(request, "account/join.html", context)


@login_not_required
def join_by_code(request: HttpRequest) -> HttpResponse:
    actor = request.user if isinstance(request.user, User) else None

    def accept(fields: dict[str, Any]) -> HttpResponse:
        place = joining.join_by_code(actor=actor, **fields)
        return _sign_in(request, place.user, place)

    form = (CodeForm if actor else NewcomerForm)(**posted(request))
    return act_on(form, accept) or render(request, "account/join_by_code.html", {"form": form})


@login_not_required
def reset(request: HttpRequest, token: str) -> HttpResponse:
    if not (user := links.open_reset(token)):
        return render(request, "account/spent_link.html", status=404)

    def change(fields: dict[str, Any]) -> HttpResponse:
        return _sign_in(request, actions.reset_password(token, fields["password"]), None)

    form = PasswordForm(**posted(request))
    context = {"form": form, "email": user.email}
    return act_on(form, change) or render(request, "account/reset.html", context)


def reset_links(request: HttpRequest) -> HttpResponse:
    actor = access.administrator(request)

    def issue(fields: dict[str, Any]) -> HttpResponse:
        link = {"path": actions.issue_reset(fields["email"], actor=actor), "user": fields}
        return render(
            request, "administration/reset_links.html", {"form": EmailForm(), "invitation": link}
        )

    form = EmailForm(**posted(request))
    return act_on(form, issue) or render(request, "administration/reset_links.html", {"form": form})


def _sign_in(request: HttpRequest, user: User, place: Membership | None) -> HttpResponse:
    auth.login(request, user)
    return remember_device(redirect("course", place.course_id) if place else redirect("home"), user)


def instructors(request: HttpRequest) -> HttpResponse:
    actor = access.administrator(request)

    if email := request.POST.get("dismiss"):
        actions.dismiss_instructor(get_object_or_404(User, email=email), actor=actor)
        return redirect("instructors")

    def appoint(fields: dict[str, Any]) -> HttpResponse:
        actions.appoint_instructor(actor=actor, **fields)
        return redirect("instructors")

    form = AppointForm(**posted(request))
    people = [
        (user, None if user.has_joined else links.Invitation(user))
        for user in User.objects.filter(is_instructor=True).order_by("name")
    ]
    context = {"form": form, "people": people}
    return act_on(form, appoint) or render(request, "administration/instructors.html", context)
