"""Tests of a model, as a kind of queued work."""

from collections.abc import Coroutine, Sequence
from typing import Any

from django.conf import settings
from django.utils import timezone

from agentcore.gateway.live import LiveModel
from agentcore.gateway.meter import Spent
from courses.providers.models import Provider
from grading.providers.actions import retest_if_due
from grading.providers.models import ModelTest
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.queue.models import WorkState
from grading.results.models import Run
from grading.spending.ledger import bill


class ModelTests(Kind[ModelTest, tuple[bool, Spent]]):
    model = ModelTest

    def claim(self, free: int, held: Sequence[ModelTest]) -> list[ModelTest]:
        return leases.claim(ModelTest.objects.select_related("provider"), free)

    def job(self, work: ModelTest, executor: Executor) -> Coroutine[Any, Any, tuple[bool, Spent]]:
        endpoint = work.provider.endpoint(work.provider.model)
        return LiveModel(executor.client, endpoint, settings.RUN_LIMITS.call_tokens).test()

    def save(self, work: ModelTest, result: tuple[bool, Spent]) -> None:
        called_tool, spent = result
        bill(work.provider, spent)
        finding = "It answered, and called the tool that it was asked to."
        if not called_tool:
            finding = "It answered, but did not call the tool that it was asked to."
        self._end(work, finding, trouble="")

    def save_fault(self, work: ModelTest, cause: str) -> None:
        self._end(work, "", trouble=cause)
        # The provider is down for everyone, so no run is nearer to being held for it.
        Run.objects.filter(grading__provider=work.provider, state=WorkState.QUEUED).update(faults=0)

    def _end(self, work: ModelTest, finding: str, trouble: str) -> None:
        if leases.finish(work, finding=finding, ended_at=timezone.now()):
            Provider.objects.filter(pk=work.provider_id).update(trouble=trouble)

    def sweep(self) -> None:
        waiting = Run.objects.filter(state=WorkState.QUEUED, live=True)
        retest_if_due(waiting.values("grading__provider"))
