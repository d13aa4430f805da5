"""Registering platforms, and connecting their courses to ours."""

from datetime import timedelta
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.core import signing
from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.rosters.models import Membership, Role
from grading.lti.claims import Claims
from grading.lti.models import Connection, Platform

_CODE_LASTS = timedelta(hours=1)


@transaction.atomic
def save_platform(platform: Platform, *, actor: User, **fields: Any) -> None:
    vars(platform).update(fields)
    twins = Platform.objects.filter(issuer=platform.issuer, client_id=platform.client_id)
    if twins.exclude(pk=platform.pk).exists():
        raise InputError("This issuer and client id are registered already.")
    platform.save()
    record("registered the platform", platform, actor=actor, course=None, **fields)


@transaction.atomic
def remove_platform(platform: Platform, *, actor: User) -> None:
    for connection in platform.connections.all():
        disconnect(connection, actor=actor)
    SocialAccount.objects.filter(provider=platform.provider).delete()
    record("removed the platform", platform, actor=actor, course=None)
    platform.delete()


def connection_code(instructor: Membership) -> str:
    """Typed into a launch, it shows that both courses' instructors agree, with no session."""
    return signing.TimestampSigner(salt="connect").sign(str(instructor.pk))


@transaction.atomic
def connect(platform: Platform, claims: Claims, code: str) -> None:
    if claims.role != Role.INSTRUCTOR:
        raise InputError("Only an instructor of the course in the LMS can connect it.")
    try:
        pk = signing.TimestampSigner(salt="connect").unsign(code, _CODE_LASTS)
        place = Membership.objects.active().get(pk=int(pk), role=Role.INSTRUCTOR)
    except (signing.BadSignature, Membership.DoesNotExist):
        raise InputError("This code is wrong, or over an hour old. Copy it again.") from None
    if Connection.objects.filter(course=place.course).exists():
        raise InputError(f"{place.course} is connected to an LMS already. Disconnect it first.")
    if place.course.archived_at:
        raise InputError(f"{place.course} is archived.")
    fields = {"course": place.course, "title": claims.title or claims.context}
    made, is_new = platform.connections.get_or_create(defaults=fields, context=claims.context)
    if is_new:
        record("connected", made, actor=place.user, course=place.course)


def connection_of(platform: Platform, claims: Claims) -> Connection | None:
    """With the addresses of the LMS's services kept up to date."""
    found = platform.connections.select_related("course").filter(context=claims.context).first()
    if found:
        given = {name: getattr(claims, name) for name in ("title", "members_url", "line_items_url")}
        # A launch that has no line item of its own may list fewer.
        given["scopes"] = sorted({*claims.scopes, *found.scopes})
        if new := {name: one for name, one in given.items() if one and one != getattr(found, name)}:
            Connection.objects.filter(pk=found.pk).update(**new)
    return found


@transaction.atomic
def disconnect(connection: Connection, *, actor: User) -> None:
    """People keep their places here, and the LMS keeps the scores that it was sent."""
    record("disconnected", connection, actor=actor, course=connection.course)
    connection.delete()
