"""Which queued runs may start now. All workers decide from the same rows, under the same locks."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from courses.budgets.models import Budget
from courses.providers.models import Provider
from grading.queue import leases
from grading.queue.models import UNSETTLED, WorkState
from grading.results.models import LIVE_PURPOSES, Run
from grading.spending.ledger import most_for

_LIVE = Q(purpose__in=LIVE_PURPOSES)


def _teams(**having: object) -> "QuerySet[Run, Any]":
    return Run.objects.filter(**having).values("grading__team")


def in_the_way(held: Sequence[Run]) -> list[Run]:
    """Hidden runs of a team whose public runs are waiting.

    Two programs on one host can always signal to each other, so a team's hidden runs never overlap
    the public ones whose output it reads. Nor may those wait, or their wait would tell how long a
    hidden run chose to take. Only on the scripted model, where starting again gains nothing.
    """
    hidden = [run for run in held if not run.public and not run.live_provider]
    if not hidden:
        return []
    waiting = {
        row["grading__team"] for row in _teams(public=True, state=WorkState.QUEUED).distinct()
    }
    return [run for run in hidden if run.grading.team_id in waiting]


@transaction.atomic
def claim_runs(free: int, held: Sequence[Run]) -> list[Run]:
    runs = Run.objects.select_related("grading__provider", "revision")
    ready = leases.waiting(runs).exclude(
        Q(public=False, grading__team__in=_teams(public=True, state__in=UNSETTLED))
        | Q(public=True, grading__team__in=_teams(public=False, state=WorkState.RUNNING))
    )
    # Some slots are kept from hidden runs, so that a student never waits behind them.
    hidden_room = (
        settings.WORKER_SLOTS - settings.WORKER_SLOTS // 4 - sum(not run.public for run in held)
    )
    gate = _Gate()
    chosen: list[int] = []
    while batch := list(ready.exclude(pk__in=chosen)[: free - len(chosen)]):
        for run in batch:
            if not run.public and hidden_room <= 0:
                ready = ready.filter(public=True)
                break
            if run.live_provider and (kept_out := gate.refusal(run, run.live_provider)):
                ready = ready.exclude(_LIVE, kept_out)
                break
            chosen.append(run.pk)
            hidden_room -= not run.public
    return leases.claim(runs.filter(pk__in=chosen), free) if chosen else []


class _Gate:
    """A run makes one call at a time, so limiting a provider's runs limits its calls."""

    def __init__(self) -> None:
        self._courses: dict[int, tuple[Budget, list[Run]]] = {}

    def refusal(self, run: Run, provider: Provider) -> Q | None:
        """Admits the run, or says which runs must wait with it."""
        if provider.trouble:
            return Q(grading__provider=provider)
        if (course := provider.course_id) not in self._courses:
            budget = Budget.objects.select_for_update().get(course=course)
            running = Run.objects.filter(
                _LIVE, state=WorkState.RUNNING, grading__provider__course=course
            )
            self._courses[course] = budget, list(running.select_related("grading__provider"))
        budget, active = self._courses[course]
        if sum(other.live_provider == provider for other in active) >= provider.concurrency:
            return Q(grading__provider=provider)
        if not budget.cap.covers(budget.spent + most_for([*active, run])):
            return Q(grading__team__assignment=run.grading.team.assignment_id)
        active.append(run)
        return None
