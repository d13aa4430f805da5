"""Runs pytest or unittest files, and counts the tests that report success.

An exit code is no evidence here, since the code under test can exit 0.
"""

import asyncio
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agentcore.checks.disarm import disarmed
from agentcore.checks.jobs import check_job, program
from agentcore.checks.results import CheckResult, how_it_ended
from agentcore.sandbox import Job, Result, Runner
from agentcore.tasks import Task
from agentcore.tasks.checks import TestsCheck
from agentcore.text import count, shorten, some

_DRIVER = "thrice_tests.py"
_MOST_REMEMBERED = 10_000
# By task revision and files: how many tests pass for the reference.
_expected: dict[tuple[str, tuple[str, ...]], int] = {}


@dataclass(frozen=True)
class TestReport:
    collected: int
    passed: int
    failed: list[str]
    finished: bool
    result: Result

    @property
    def clean(self) -> bool:
        return self.finished and bool(self.passed) and not (self.failed or self.result.exceeded)

    @property
    def summary(self) -> str:
        said = f"{self.passed} of {count(self.collected, 'test')} passed."
        if self.failed:
            said += f" Failed: {some(self.failed)}."
        if self.finished and not self.result.exceeded:
            return said
        return f"{said} {how_it_ended('The test run stopped early: it', self.result)}"


async def run_tests(runner: Runner, job: Job, files: Sequence[str]) -> TestReport:
    # The code under test can print too, so our own lines start with a word that it is not given.
    sign = secrets.token_hex(16)
    result = await runner.run(
        replace(
            job,
            command=["python", f"/check/{_DRIVER}", *files],
            folders={
                **job.folders,
                "/check": {**job.folders["/check"], _DRIVER: program("tests.py")},
            },
            stdin=f"{sign}\n".encode(),
        )
    )
    said: dict[str, list[str]] = {}
    shown = []
    for line in result.output.split("\n"):
        before, _, ours = line.partition(sign)
        shown += [before] if before or not ours else []
        with suppress(ValueError, TypeError):
            event, subject = map(str, json.loads(ours))
            said.setdefault(event, []).append(shorten(subject, 200))
    passed = 0 if "rigged" in said else len(said.get("passed", ()))
    collected = said.get("collected", [""])[0]
    return TestReport(
        collected=max(int(collected) if collected.isdecimal() else 0, passed),
        passed=passed,
        failed=said.get("rigged") or said.get("failed", []),
        finished="finished" in said,
        result=replace(result, output="\n".join(shown)),
    )


async def check_tests(runner: Runner, job: Job, task: Task, check: TestsCheck) -> CheckResult:
    report = await run_tests(runner, job, check.files)
    passed, summary, result = report.clean, report.summary, report.result
    if passed and report.passed < (wanted := await _for_reference(runner, job, task, check)):
        passed, summary = False, f"{summary} For the reference, {wanted} do."
    return CheckResult.of(
        check,
        passed,
        summary,
        output=result.output,
        exceeded=result.exceeded,
        seconds=result.seconds,
    )


async def _for_reference(runner: Runner, job: Job, task: Task, check: TestsCheck) -> int:
    if (key := (task.digest, check.files)) in _expected:
        return _expected[key]
    solved = await asyncio.to_thread(disarmed, task, task.solved)
    job = check_job(task, solved, task.solved_reply, job.limits)
    report = await run_tests(runner, job, check.files)
    if report.clean:
        if len(_expected) >= _MOST_REMEMBERED:
            _expected.clear()
        _expected[key] = report.passed
    return report.passed
