"""Every change of a piece of work's state. Only a lease's holder can end it with a result."""

import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from agentcore.runs.harness import MOST_ATTEMPTS
from grading.queue.models import STOPPED, UNSETTLED, Work, WorkState

MOST_LOST_LEASES = 3
W = TypeVar("W", bound=Work)
_NO_LEASE = {"lease": None, "lease_expires_at": None}


def announce() -> None:
    """Wakes a worker once the transaction commits. If that fails, a sweep finds the work."""
    from grading.site.celery import wake

    transaction.on_commit(lambda: wake.apply_async(retry=False), robust=True)


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def waiting(rows: QuerySet[W]) -> QuerySet[W]:
    due = rows.filter(state=WorkState.QUEUED, available_at__lte=timezone.now())
    return due.order_by("priority", "turn", "pk")


def claim(ready: QuerySet[W], most: int) -> list[W]:
    # An idle worker asks often, and a transaction would hold up every other write.
    if most <= 0 or not waiting(ready).exists():
        return []
    with transaction.atomic():
        return lease(ready.model, list(waiting(ready)[:most]))


def lease(model: type[W], chosen: list[W]) -> list[W]:
    """For rows that were read in this transaction, and so that no other worker has."""
    fields = {"state": WorkState.RUNNING, "lease": uuid.uuid4(), "lease_expires_at": _expiry()}
    model._default_manager.filter(pk__in=[work.pk for work in chosen]).update(**fields)
    for work in chosen:
        vars(work).update(fields)
    return chosen


def _leased(model: type[W], leases: Collection[uuid.UUID | None]) -> QuerySet[W]:
    return model._default_manager.filter(state=WorkState.RUNNING, lease__in=leases)


def renew(model: type[W], held: Collection[W]) -> list[W]:
    """Returns those that are no longer this worker's."""
    rows = _leased(model, {work.lease for work in held}).filter(pk__in=[work.pk for work in held])
    if rows.update(lease_expires_at=_expiry()) == len(held):
        return []
    kept = set(rows.values_list("pk", "lease"))
    return [work for work in held if (work.pk, work.lease) not in kept]


def _end(work: Work, **fields: Any) -> bool:
    """False if the lease has passed on, and then the caller must write nothing."""
    return bool(_leased(type(work), [work.lease]).filter(pk=work.pk).update(**_NO_LEASE, **fields))


def finish(work: Work, **result: Any) -> bool:
    return _end(work, state=WorkState.DONE, **result)


def fail(work: Work, cause: str, **result: Any) -> bool:
    faults = work.faults + 1
    return _end(
        work,
        state=WorkState.QUEUED if faults < MOST_ATTEMPTS else WorkState.HELD,
        faults=faults,
        last_fault=cause,
        available_at=timezone.now() + timedelta(seconds=settings.RETRY_SECONDS * faults**2),
        **result,
    )


def give_back(work: Work) -> None:
    _end(work, state=WorkState.QUEUED)


def lapsed(model: type[W]) -> QuerySet[W]:
    rows = model._default_manager
    return rows.filter(state=WorkState.RUNNING, lease_expires_at__lt=timezone.now())


def expire(model: type[W]) -> list[W]:
    """Takes work back from workers that fell silent, and returns it."""
    expired = lapsed(model)
    if not (found := list(expired)):
        return []
    lost = {**_NO_LEASE, "leases_lost": F("leases_lost") + 1}
    expired = expired.filter(pk__in=[work.pk for work in found])
    expired.filter(leases_lost__gte=MOST_LOST_LEASES - 1).update(
        state=WorkState.HELD, last_fault=f"{MOST_LOST_LEASES} workers stopped while on it.", **lost
    )
    expired.update(state=WorkState.QUEUED, **lost)
    return found


def cancel(rows: QuerySet[W], cause: str) -> int:
    """A worker that has one finds out when it next renews its lease."""
    unsettled = rows.filter(state__in=UNSETTLED)
    return unsettled.update(state=WorkState.CANCELLED, last_fault=cause, **_NO_LEASE)


def requeue_held(rows: QuerySet[W]) -> int:
    announce()
    return rows.filter(state__in=STOPPED).update(
        state=WorkState.QUEUED, faults=0, leases_lost=0, available_at=timezone.now()
    )
