from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.providers.models import Provider
from grading.providers.models import ModelTest
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState


def queue_test(provider: Provider) -> None:
    ModelTest.objects.get_or_create(provider=provider, defaults={"priority": Priority.PROOF})
    ModelTest.objects.filter(provider=provider).exclude(state__in=UNSETTLED).update(
        state=WorkState.QUEUED, available_at=timezone.now(), faults=0, leases_lost=0
    )
    leases.announce()


@transaction.atomic
def ask_for_test(provider: Provider, *, actor: User) -> None:
    queue_test(provider)
    record("tested the model", provider, actor=actor, course=provider.course)


def suspect(provider: Provider, cause: str) -> None:
    """Its runs wait until a test passes."""
    Provider.objects.filter(pk=provider.pk).update(trouble=cause)
    queue_test(provider)


def retest_if_due(needed: "QuerySet[Any, Any]") -> None:
    """Of the providers that work is waiting for, those that were in trouble a while ago."""
    lately = timezone.now() - timedelta(seconds=settings.RETRY_SECONDS)
    for provider in Provider.objects.exclude(trouble="").exclude(test__ended_at__gt=lately):
        if Provider.objects.filter(pk=provider.pk, pk__in=needed).exists():
            queue_test(provider)
