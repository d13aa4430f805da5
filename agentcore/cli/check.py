import argparse
import asyncio
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentcore.audit.examination import Examination, examine
from agentcore.audit.suite import SuiteAudit, list_tasks
from agentcore.cli.options import add_json
from agentcore.cli.runners import add_no_sandbox, busy_jobs, open_runner
from agentcore.kit import read_assignment
from agentcore.limits import RunLimits, UploadLimits
from agentcore.outcomes import Outcome
from agentcore.sandbox import Runner
from agentcore.tasks import Task, TaskSet, read_tasks
from agentcore.text import count, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", type=Path, metavar="TASKS", help="a folder or archive")
    parser.add_argument(
        "--flaws", action="store_true", help="also try flawed agents and harmless variations"
    )
    add_no_sandbox(parser)
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    task_set = read_tasks(options.tasks, UploadLimits.from_environment())
    fixed = read_assignment(options.tasks).limits
    plan = task_set.plan
    limits = plan.within(fixed) if fixed else plan.applied_to(RunLimits.from_environment())
    with open_runner(options, options.tasks) as runner:
        found = asyncio.run(_examine(runner, task_set, limits, options))
    audit = SuiteAudit(list_tasks(task_set), found)
    if options.json:
        print(json.dumps(_document(audit, options.flaws), indent=2))
    else:
        print(printable("\n".join(_lines(audit, options.flaws))))
    return int(any(one.problems for one in found.values()))


async def _examine(
    runner: Runner, task_set: TaskSet, limits: RunLimits, options: argparse.Namespace
) -> dict[str, Examination]:
    slots = asyncio.Semaphore(busy_jobs(options))

    async def one(task: Task) -> tuple[str, Examination]:
        async with slots:
            return task.id, await examine(runner, task, limits, deep=options.flaws)

    return dict(await asyncio.gather(*map(one, task_set.tasks)))


def _document(audit: SuiteAudit, with_flaws: bool) -> dict[str, Any]:
    tasks = [
        {
            "id": one.task.id,
            "valid": not one.found.problems,
            "problems": [problem.text for problem in one.found.problems],
        }
        for one in audit.tasks
    ]
    flaws = {
        result.id: {
            name: getattr(result, name)
            for name in ("caught", "by_check", "by_allowed_changes", "slipped")
        }
        for result in audit.flaws
    }
    document = {
        "tasks": tasks,
        "repeats": {one.task.id: one.repeats for one in audit.tasks if one.repeats},
        "near": {one.task.id: one.task.near for one in audit.near_matches},
    }
    variations = {one.task.id: one.found.variations for one in audit.counted}
    return document | ({"flaws": flaws, "variations": variations} if with_flaws else {})


def _lines(audit: SuiteAudit, with_flaws: bool) -> Iterator[str]:
    sound = sum(not one.found.problems for one in audit.tasks)
    yield f"{sound} of {count(len(audit.tasks), 'task')} sound."
    yield from ("\n  ".join([f"\n{one.task.id}", *one.notes]) for one in audit.tasks if one.notes)
    if not with_flaws:
        return
    yield f"\n{audit.caught} of {len(audit.flaws)} flawed agents caught."
    for result in audit.flaws:
        yield f"  {(Outcome.PASS if result.caught else Outcome.FAIL).mark[0]} {result.flaw.title}"
        yield from (f"      {note}" for note in result.notes)
