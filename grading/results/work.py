"""Runs, as a kind of queued work."""

from collections.abc import Coroutine, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from agentcore.gateway.live import LiveModel
from agentcore.outcomes import Outcome
from agentcore.runs.harness import attempt_run
from agentcore.runs.records import RunRecord
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.models import UNSETTLED, WorkState
from grading.results.actions import advance, start_due_hidden_runs
from grading.results.models import Attempt, Run


class Runs:
    model = Run

    def ready(self) -> QuerySet[Run]:
        # Two programs on one host can always signal to each other, if only through its load. So a
        # team's hidden runs never overlap its public ones, whose output the team can read.
        in_public = Run.objects.filter(public=True, state__in=UNSETTLED).values("grading__team")
        in_hidden = Run.objects.filter(public=False, state=WorkState.RUNNING).values(
            "grading__team"
        )
        return Run.objects.select_related("grading__provider", "revision").exclude(
            Q(state=WorkState.QUEUED)
            & (
                Q(public=False, grading__team__in=in_public)
                | Q(public=True, grading__team__in=in_hidden)
            )
        )

    def job(self, work: Run, executor: Executor) -> Coroutine[Any, Any, RunRecord]:
        grading, live = work.grading, None
        if provider := grading.provider:
            live = LiveModel(executor.client, provider.base_url, grading.model, provider.open_key())
        agent, task = executor.agent(work.agent_digest), executor.task(work.revision)
        return attempt_run(executor.sandbox, agent, task, grading.limits, live)

    def save(self, work: Run, result: RunRecord) -> None:
        verdict = result.verdict
        if verdict.outcome is Outcome.INFRA_ERROR:
            still_ours = leases.fail(work, verdict.detail, stored_reason=verdict.reason)
        else:
            still_ours = leases.finish(work, stored_reason=verdict.reason)
        if still_ours:
            Attempt.of(work, result).save()

    def save_fault(self, work: Run, cause: str) -> None:
        self.save(work, RunRecord.void(cause))

    def settle(self, ended: Sequence[Run]) -> None:
        for grading_id in sorted({run.grading_id for run in ended}):
            advance(grading_id)

    def sweep(self) -> None:
        start_due_hidden_runs()
