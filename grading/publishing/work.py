"""Proofs, as a kind of queued work."""

from collections.abc import Coroutine, Sequence
from typing import Any

from django.db.models import QuerySet

from agentcore.audit import find_problems
from grading.publishing.actions import conclude_publishing
from grading.publishing.models import Proof
from grading.queue import leases
from grading.queue.executor import Executor


class Proofs:
    model = Proof

    def ready(self) -> QuerySet[Proof]:
        return Proof.objects.select_related("assignment", "revision")

    def job(self, work: Proof, executor: Executor) -> Coroutine[Any, Any, list[str]]:
        assignment, task = work.assignment, executor.task(work.revision)
        return find_problems(
            executor.sandbox, task, assignment.limits, scripted=assignment.is_scripted
        )

    def save(self, work: Proof, result: list[str]) -> None:
        leases.finish(work, problems=result)

    def save_fault(self, work: Proof, cause: str) -> None:
        leases.fail(work, cause)

    def settle(self, ended: Sequence[Proof]) -> None:
        for assignment in {proof.assignment for proof in ended}:
            conclude_publishing(assignment)

    def sweep(self) -> None:
        """Every proof is queued when publishing starts."""
