"""Proofs, as a kind of queued work."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

from agentcore import runtimes
from agentcore.audit.soundness import find_problems
from agentcore.errors import InfraError
from agentcore.limits import RunLimits
from agentcore.runtimes import Packages
from agentcore.text import printable
from courses.assignments.models import Assignment
from grading.publishing.actions import conclude_publishing
from grading.publishing.models import Proof
from grading.queue import leases, machine
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.regrades.actions import conclude_proving

Result = list[str] | Packages  # problems, or the packages as they were installed


async def _install(packages: Packages) -> Result:
    try:
        return await asyncio.to_thread(runtimes.prepare, packages)
    except InfraError as error:
        return [printable(str(error))]


class Proofs(Kind[Proof, Result]):
    model = Proof

    def claim(self, free: int, held: Sequence[Proof]) -> list[Proof]:
        room = max(min(free, machine.spare_cores(held)), 0)
        return leases.claim(Proof.objects.select_related("assignment", "revision"), room)

    def job(self, work: Proof, executor: Executor) -> Coroutine[Any, Any, Result]:
        assignment = work.assignment
        if not work.revision:
            return _install(assignment.environment.packages)
        task = executor.task(work.revision)
        return find_problems(
            executor.sandbox,
            task,
            RunLimits.model_validate(work.stored_limits),
            scripted=assignment.is_scripted,
        )

    def save(self, work: Proof, result: Result) -> None:
        if isinstance(result, list):
            leases.finish(work, problems=result)
        elif leases.finish(work):
            pins = result.model_dump(include={"pypi_pins", "npm_pins"})
            Assignment.objects.filter(pk=work.assignment_id).update(package_pins=pins)

    def save_fault(self, work: Proof, cause: str) -> None:
        leases.fail(work, cause)

    def settle(self, ended: Sequence[Proof]) -> None:
        for assignment in {proof.assignment for proof in ended}:
            conclude_publishing(assignment)
            conclude_proving(assignment)
