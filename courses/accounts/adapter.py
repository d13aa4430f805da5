from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from courses.accounts.models import User

_DEVICE_COOKIE = "known-device"


def remember_device(response: HttpResponse, user: User) -> HttpResponse:
    response.set_signed_cookie(
        _DEVICE_COOKIE,
        user.email,
        max_age=365 * 86_400,
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response


class InvitationOnlyAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("home")

    def post_login(self, request: HttpRequest, user: User, **details: Any) -> HttpResponse:
        return remember_device(super().post_login(request, user, **details), user)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """A browser that has signed in before counts apart, so nobody else can lock it out."""
        key: str = super()._get_login_attempts_cache_key(request, **credentials)
        known = (
            request.get_signed_cookie(_DEVICE_COOKIE, None) == credentials.get("email", "").lower()
        )
        return f"known {key}" if known else key
