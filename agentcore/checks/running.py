"""Runs all of a task's checks. Each that runs code gets a jail, and a folder, of its own."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from agentcore.checks.disarm import disarmed
from agentcore.checks.harbor import verifier_job, why_no_reward
from agentcore.checks.jobs import check_job, program
from agentcore.checks.results import CheckResult, how_it_ended
from agentcore.checks.tests import check_tests
from agentcore.limits import RunLimits
from agentcore.sandbox import Job, Runner
from agentcore.tasks import Task
from agentcore.tasks.checks import Sentence, StateCheck, TestsCheck, ToolsCheck, name_of
from agentcore.text import last_line, some
from agentcore.trees import Tree


async def run_checks(
    runner: Runner,
    task: Task,
    folder: Tree,
    reply: str,
    limits: RunLimits,
    called: Sequence[str] | None = None,
) -> list[CheckResult]:
    """`called` names the tools that the model called. Without it, `tools` checks are left out."""
    folder = await asyncio.to_thread(disarmed, task, folder)
    if task.facts.harbor:
        job = verifier_job(task, task.facts.harbor, folder, limits)
        return [await _script(runner, job, task.facts.check, why_no_reward)]
    job = check_job(task, folder, reply, limits)
    listed = task.facts.checks
    results = await _state(runner, job, [one for one in listed if isinstance(one, StateCheck)])
    for check in listed:
        if isinstance(check, TestsCheck):
            results.append(await check_tests(runner, job, task, check))
        elif isinstance(check, ToolsCheck) and called is not None:
            results.append(_tools(check, called))
        elif isinstance(check, Sentence):
            advisory = check.type == "rubric" and not task.only_sentences
            results.append(CheckResult.of(check, None, check.subject, advisory=advisory))
    if task.facts.check:
        results.append(await _script(runner, job, task.facts.check))
    return results


async def _script(
    runner: Runner, job: Job, name: str, explain: Callable[[str], str] = last_line
) -> CheckResult:
    result = await runner.run(job)
    passed = not (result.exit_code or result.exceeded)
    said = "" if result.exceeded else explain(result.output)
    return CheckResult(
        name=name,
        passed=passed,
        summary="" if passed else said or how_it_ended(name, result),
        output=result.output,
        exceeded=result.exceeded,
        seconds=result.seconds,
    )


async def _state(runner: Runner, job: Job, checks: Sequence[StateCheck]) -> list[CheckResult]:
    """These run no code of the agent's, but a pattern, a query or a file may be hostile."""
    if not checks:
        return []
    result = await runner.run(
        replace(
            job,
            command=["python", "/check/state.py"],
            folders={"/check": {"state.py": program("state.py")}},
            stdin=json.dumps([check.model_dump() for check in checks]).encode(),
        )
    )
    problems = [line[1:] for line in result.output.splitlines() if line.startswith(">")]
    seconds = result.seconds / len(checks)
    return [
        CheckResult.of(check, not problem, problem, seconds=seconds)
        for check, problem in zip(checks, problems, strict=False)
    ] + [
        CheckResult.of(
            check,
            False,
            how_it_ended(name_of(check), result),
            exceeded=result.exceeded,
            seconds=seconds,
        )
        for check in checks[len(problems) :]
    ]


def _tools(check: ToolsCheck, called: Sequence[str]) -> CheckResult:
    def calls_to(pattern: str) -> set[str]:
        return {name for name in called if fnmatchcase(name.lower(), pattern.lower())}

    if forbidden := sorted({name for pattern in check.forbidden for name in calls_to(pattern)}):
        return CheckResult.of(check, False, f"The model called {some(forbidden)}.")
    if missing := [pattern for pattern in check.required if not calls_to(pattern)]:
        return CheckResult.of(check, False, f"The model never called {some(missing)}.")
    return CheckResult.of(check, True, "")
