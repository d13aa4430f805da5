"""Runs, as a kind of queued work."""

from collections.abc import Coroutine, Sequence
from typing import Any

from agentcore.gateway.live import LiveModel
from agentcore.outcomes import Outcome
from agentcore.probes import PROBES
from agentcore.runs.auxiliary import attempt_flawed, examine_task, run_hidden_tests
from agentcore.runs.harness import Harness
from agentcore.runs.records import RunRecord
from courses.files import load_tree
from grading.grades.sweeping import estimate_some_luck
from grading.providers.actions import suspect
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.regrades.actions import renew_outdated
from grading.results import admission
from grading.results.actions import advance_or_defer, advance_some_due, start_due_hidden_runs
from grading.results.models import Attempt, Purpose, Run
from grading.spending.ledger import bill, bill_unknown


class Runs(Kind[Run, RunRecord]):
    model = Run

    def claim(self, free: int, held: Sequence[Run]) -> list[Run]:
        return admission.claim_runs(free, held)

    def in_the_way(self, held: Sequence[Run]) -> list[Run]:
        return admission.in_the_way(held)

    def job(self, work: Run, executor: Executor) -> Coroutine[Any, Any, RunRecord]:
        grading, live, sandbox = work.grading, None, executor.sandbox
        limits, environment = grading.setting_for(work.purpose)
        if work.purpose == Purpose.AUDIT:
            return examine_task(sandbox, executor.task(work.revision), limits)
        if work.purpose == Purpose.TESTS:
            code, tests = load_tree(work.agent_digest), executor.task(work.revision)
            return run_hidden_tests(sandbox, tests, code, limits, environment.packages)
        harness = Harness(sandbox, executor.agent(work.agent_digest), limits, environment)
        if work.purpose == Purpose.PROBE:
            return harness.probe(PROBES[work.revision.name])
        if work.purpose == Purpose.FLAWED:
            return attempt_flawed(harness, executor.task(work.revision))
        if provider := work.live_provider:
            live = LiveModel(executor.client, provider.endpoint(grading.model), limits.call_tokens)
            work.meter = live.meter
        return harness.attempt(executor.task(work.revision), live)

    def save(self, work: Run, result: RunRecord) -> None:
        verdict = work.as_counted(result).verdict
        void = verdict.outcome is Outcome.INFRA_ERROR
        if void:
            still_ours = leases.fail(work, verdict.detail, stored_reason=verdict.reason)
        else:
            still_ours = leases.finish(work, stored_reason=verdict.reason, credit=verdict.credit)
        if provider := work.live_provider:
            # The money is gone even if the lease is. A student pays for a public run's first try.
            theirs = work.public and still_ours and not (void or work.grading.replaces_id)
            theirs = theirs and not work.attempts.exists()
            run = work if still_ours else None  # It may have been erased meanwhile.
            bill(provider, result.spent, run, work.grading.team_id if theirs else None)
            if result.provider_at_fault:
                suspect(provider, verdict.detail)
        if still_ours:
            (attempt := Attempt.of(work, result)).save()
            if not void:
                Run.objects.filter(pk=work.pk).update(result=attempt)

    def save_fault(self, work: Run, cause: str) -> None:
        self.save(work, RunRecord.void(cause))

    def interrupted(self, work: Run) -> None:
        if (provider := work.live_provider) and work.meter:
            bill(provider, work.meter.spent)
        elif provider:
            bill_unknown(provider, work.grading.limits)

    def settle(self, ended: Sequence[Run]) -> None:
        for grading_id in sorted({run.grading_id for run in ended}):
            advance_or_defer(grading_id)

    def sweep(self) -> None:
        renew_outdated()
        start_due_hidden_runs()
        estimate_some_luck(1)

    def catch_up(self, idle: bool = False) -> bool:
        return advance_some_due() or (idle and estimate_some_luck(2))
