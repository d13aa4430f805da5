from django.db import transaction

from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.providers.models import Provider
from courses.rosters.models import Course


@transaction.atomic
def add_provider(course: Course, *, actor: User, base_url: str, model: str, key: str) -> Provider:
    provider = Provider(course=course, base_url=base_url, model=model)
    provider.seal_key(key)
    provider.save()
    record("added the model", provider, actor=actor, course=course, url=base_url)
    return provider


@transaction.atomic
def change_provider(
    provider: Provider, *, actor: User, base_url: str, model: str, key: str
) -> None:
    """An empty `key` keeps the old one, unless that would send it to a new address."""
    provider.refresh_from_db()
    new_key = bool(key) or base_url != provider.base_url
    if new_key:
        provider.seal_key(key)
    provider.base_url, provider.model = base_url, model
    provider.save()
    fate = "kept" if not new_key else "replaced" if key else "erased"
    record(
        "changed the model", provider, actor=actor, course=provider.course, url=base_url, key=fate
    )
