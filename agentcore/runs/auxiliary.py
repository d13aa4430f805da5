"""Work that is recorded as a run, and is not an agent's attempt at a task for a grade."""

from dataclasses import replace

from agentcore.audit.examination import examine
from agentcore.checks import CheckResult
from agentcore.checks.jobs import check_job
from agentcore.checks.tests import run_tests
from agentcore.limits import RunLimits
from agentcore.outcomes import Reason, Verdict
from agentcore.runs.harness import Harness
from agentcore.runs.records import RunRecord
from agentcore.runs.verdicts import judge_folder
from agentcore.runtimes import Packages
from agentcore.sandbox import Runner
from agentcore.tasks import Task
from agentcore.tasks.checks import TestsCheck
from agentcore.trees import Tree


async def examine_task(runner: Runner, task: Task, limits: RunLimits) -> RunRecord:
    found = await examine(runner, task, limits)
    reason = Reason.CHECK_FAILED if found.problems else Reason.PASSED
    return RunRecord(verdict=Verdict(reason=reason), examination=found)


async def attempt_flawed(harness: Harness, task: Task) -> RunRecord:
    """Judges only the folder. Any task fails an agent that crashes, so that is no catch."""
    record = await harness.attempt(task)
    if not (record.checks and record.verdict.outcome.decided):
        return record
    forbidden = [change.path for change in record.changes if not change.allowed]
    return record.model_copy(update={"verdict": judge_folder(forbidden, record.checks)})


async def run_hidden_tests(
    runner: Runner, group: Task, code: Tree, limits: RunLimits, packages: Packages
) -> RunRecord:
    (check,) = group.facts.checks
    assert isinstance(check, TestsCheck)
    # Nothing is taken out of the code: the tests import it in any case, and read no settings there.
    job = check_job(group, code, "", limits)
    report = await run_tests(runner, replace(job, packages=packages), check.files)
    passed = report.clean and report.passed == report.collected
    result = CheckResult.of(
        check, passed, report.summary, output=report.result.output, exceeded=report.result.exceeded
    )
    return RunRecord(
        verdict=judge_folder([], [result]),
        checks=[result],
        seconds=round(report.result.seconds, 2),
        tests=(report.passed, report.collected),
    )
