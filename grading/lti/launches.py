"""The two halves of a launch: sending the browser to the LMS, and checking what comes back."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from urllib.parse import urlencode
from uuid import UUID

from django.core import signing
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from jwt.types import Options
from pydantic import ValidationError
from pylti1p3.contrib.django.message_launch import DjangoMessageLaunch
from pylti1p3.exception import LtiException, ToolConfException

from agentcore.errors import InputError
from agentcore.text import printable, shorten
from courses.accounts import identities
from courses.accounts.models import User
from grading.lti import tool
from grading.lti.claims import Claims
from grading.lti.models import Launch, Platform, Seat

LIFETIME = timedelta(minutes=30)  # of each half
AGAIN = "Open Thrice from your LMS again."
# The nonce shows that a token is new, so the LMS's clock may be a little ahead of ours.
_CHECKS: Options = {
    "verify_aud": False,
    "verify_iat": False,
    "verify_nbf": False,
    "require": ["exp"],
}


def begin(asked: Mapping[str, str], back_to: str) -> tuple[str, str]:
    """Returns the LMS's address to go to, and the nonce that it must send back."""
    platforms = Platform.objects.filter(issuer=asked.get("iss", ""))
    if client_id := asked.get("client_id"):
        platforms = platforms.filter(client_id=client_id)
    if len(platforms) != 1 or not asked.get("login_hint"):
        raise InputError(
            "This LMS is not registered here. An administrator does that under LMS platforms."
        )
    platform, nonce = platforms[0], secrets.token_hex(24)
    query = {
        **{"scope": "openid", "prompt": "none", "redirect_uri": back_to},
        **{"response_type": "id_token", "response_mode": "form_post"},
        "client_id": platform.client_id,
        "state": signing.dumps([platform.pk, nonce], salt="launch"),
        "nonce": nonce,
        **{name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked},
    }
    return (
        f"{platform.login_url}{'&' if '?' in platform.login_url else '?'}{urlencode(query)}",
        nonce,
    )


def accept(request: HttpRequest) -> Launch:
    """The library checks the token, but would take the same one twice."""
    if refusal := request.POST.get("error"):
        said = request.POST.get("error_description") or refusal
        raise InputError(f"The LMS did not sign you in: {printable(shorten(said, 300))}. {AGAIN}")
    try:
        pk, nonce = signing.loads(request.POST.get("state", ""), salt="launch", max_age=LIFETIME)
        platform = Platform.objects.get(pk=pk)
    except (signing.BadSignature, Platform.DoesNotExist):
        raise InputError(f"This launch is too old, or did not begin here. {AGAIN}") from None
    claims = _verified(request, platform)
    if claims.get("nonce") != nonce:
        raise InputError(f"This launch answers another request. {AGAIN}")
    with transaction.atomic():
        Launch.objects.filter(at__lt=timezone.now() - 2 * LIFETIME).delete()
        fields = {"platform": platform, "stored_claims": claims}
        launch, is_new = Launch.objects.get_or_create(fields, nonce=nonce)
    if not is_new:
        raise InputError(f"This launch has been used already. {AGAIN}")
    return launch


def _verified(request: HttpRequest, platform: Platform) -> dict[str, object]:
    try:
        with tool.Session() as session:
            message = DjangoMessageLaunch(
                request, tool.configuration(platform), requests_session=session
            )
            message.set_auto_validation(False).set_jwt_verify_options(_CHECKS)
            message.validate_jwt_format().validate_registration().validate_jwt_signature()
            claims = dict(message.validate_deployment().validate_message().get_launch_data())
        Claims.model_validate(claims)
    except ValidationError as error:
        names = sorted({str(one["loc"][0]).rpartition("/")[2] for one in error.errors()})
        raise InputError(
            f"This launch has no usable {', '.join(names)}. Open Thrice from within a course."
        ) from None
    # The library takes a token's shape on trust.
    except (LtiException, ToolConfException, AttributeError, LookupError, TypeError) as error:
        why = printable(shorten(str(error), 200)).rstrip(".")
        raise InputError(f"This launch cannot be trusted: {why}. {AGAIN}") from None
    return claims


def pending(key: UUID) -> Launch:
    waiting = Launch.objects.filter(stored_claims__isnull=False, at__gt=timezone.now() - LIFETIME)
    if not (launch := waiting.select_related("platform").filter(key=key).first()):
        raise InputError(f"This launch is too old, or has been used already. {AGAIN}")
    return launch


def claims_of(launch: Launch) -> Claims:
    return Claims.model_validate(launch.stored_claims)


def finish(launch: Launch) -> None:
    Launch.objects.filter(pk=launch.pk).update(stored_claims=None)


def forget(user: User) -> None:
    """What launches that were never finished say of them."""
    subjects = set(identities.of(user).values_list("uid", flat=True))
    subjects.update(Seat.objects.filter(membership__user=user).values_list("subject", flat=True))
    for launch in Launch.objects.filter(stored_claims__isnull=False):
        claims = claims_of(launch)
        if claims.subject in subjects or claims.email.lower() == user.email:
            finish(launch)
