from typing import Any
from urllib.parse import urlsplit

from django.db import transaction

from agentcore.errors import InputError
from agentcore.gateway import address
from courses.accounts.models import User
from courses.assignments.actions import require_budgets_still_hold
from courses.auditlog.actions import record
from courses.providers.models import AllowedAddress, Provider
from courses.rosters.models import Course


def _check_address(base_url: str) -> None:
    """An early answer for the plain cases. Workers check where a name really leads."""
    if address.is_private(urlsplit(base_url).hostname or "") and not AllowedAddress.allows(
        base_url
    ):
        raise InputError(f"{address.private_refusal(base_url)} They do so under Private addresses.")


@transaction.atomic
def add_provider(course: Course, *, actor: User, key: str, **fields: Any) -> Provider:
    provider = Provider(course=course, **fields)
    _check_address(provider.base_url)
    provider.seal_key(key)
    provider.save()
    record("added the model", provider, actor=actor, course=course, url=provider.base_url)
    return provider


@transaction.atomic
def change_provider(provider: Provider, *, actor: User, key: str, **fields: Any) -> None:
    """An empty `key` keeps the old one, unless that would send it to a new address."""
    provider.refresh_from_db()
    _check_address(fields["base_url"])
    changed = {name: new for name, new in fields.items() if getattr(provider, name) != new}
    for name, new in changed.items():
        setattr(provider, name, new)
    if key or "base_url" in changed:
        provider.seal_key(key)
        changed["key"] = "replaced" if key else "erased"
    provider.save()
    require_budgets_still_hold(provider.course_id)
    record("changed the model", provider, actor=actor, course=provider.course, **changed)


@transaction.atomic
def allow_address(url: str, *, actor: User) -> None:
    allowed, _ = AllowedAddress.objects.get_or_create(origin=address.origin(url))
    record("allowed the private address", allowed, actor=actor, course=None)


@transaction.atomic
def forbid_address(origin: str, *, actor: User) -> None:
    for allowed in AllowedAddress.objects.filter(origin=origin):
        record("forbade the private address", allowed, actor=actor, course=None)
        allowed.delete()
