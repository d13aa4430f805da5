"""Sign-in through the campus's OpenID Connect provider."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views as allauth
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from requests import RequestException

from agentcore.errors import InputError
from courses.accounts import identities
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.rosters.models import Standing
from courses.sheets.people import is_email


@login_not_required
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = allauth.login(request, provider_id)
    except RequestException:
        return _back(request, f"{settings.CAMPUS.name} cannot be reached. Try again shortly.")
    return response


def _back(request: HttpRequest, problem: str) -> HttpResponse:
    messages.error(request, problem)
    return redirect("account" if request.user.is_authenticated else "account_login")


class CampusAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, login: SocialLogin) -> None:
        try:
            if login.state.get("process") == "connect" and isinstance(request.user, User):
                _link(request.user, login)
                messages.success(request, f"You can now sign in with {settings.CAMPUS.name}.")
                raise ImmediateHttpResponse(redirect("account"))
            login.user = _admit(login)
        except InputError as error:
            raise ImmediateHttpResponse(_back(request, str(error))) from None

    def on_authentication_error(self, request: HttpRequest, *_: Any, **__: Any) -> NoReturn:
        problem = f"Signing in with {settings.CAMPUS.name} did not finish. Try again."
        raise ImmediateHttpResponse(_back(request, problem))


def _link(user: User, login: SocialLogin) -> None:
    if login.is_existing and login.user != user:
        raise InputError(f"That sign-in belongs to another account here, {login.user.email}.")
    identities.attach(user, login.account.provider, login.account.uid)


def _vouched_address(claims: dict[str, Any]) -> str:
    """Some providers never say whether an address is verified. Their domains say so instead."""
    email, domains = str(claims.get("email", "")).lower(), settings.CAMPUS.domains
    is_verified = str(claims.get("email_verified", bool(domains))).lower() == "true"
    is_own = not domains or email.rpartition("@")[2] in domains
    return email if is_email(email) and is_verified and is_own else ""


@transaction.atomic
def _admit(login: SocialLogin) -> User:
    found, campus = login.account, settings.CAMPUS.name
    claims = found.extra_data.get("id_token", {}) | found.extra_data.get("userinfo", {})
    email = _vouched_address(claims)
    if not (user := identities.owner_of(found.provider, found.uid)):
        if not email:
            raise InputError(f"{campus} gave no verified address that this site accepts.")
        name = str(claims.get("name", ""))
        user = identities.open_account(email, name, found.provider, found.uid, None)
    if not user:
        # No other way of joining verifies an address, so the account may be someone else's.
        raise InputError(
            f"{email} has an account here already. Sign in with its password or from your LMS, "
            f"and then link {campus} under Account. If it is not yours, use “Forgot your password?”"
        )
    if user.email == email and not user.joined_through_id:
        for place in user.memberships.filter(standing=Standing.INVITED):
            place.standing = Standing.ACTIVE
            place.save(update_fields=["standing"])
            record("joined", user, actor=user, course=place.course)
    return user
