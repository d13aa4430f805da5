import argparse
import asyncio
import json
from pathlib import Path

from agentcore.audit import find_problems
from agentcore.cli.options import add_json, add_no_sandbox, busy_jobs, open_runner
from agentcore.limits import RunLimits, UploadLimits
from agentcore.sandbox import Runner
from agentcore.tasks import Task, TaskSet, read_tasks
from agentcore.text import count, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", type=Path, metavar="TASKS", help="a folder or archive")
    add_no_sandbox(parser)
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    task_set = read_tasks(options.tasks, UploadLimits.from_environment())
    with open_runner(options, options.tasks) as runner:
        found = asyncio.run(_audit(runner, task_set, busy_jobs(options)))
    unsound = {task: problems for task, problems in found.items() if problems}
    if options.json:
        tasks = [{"id": id_, "valid": not bad, "problems": bad} for id_, bad in found.items()]
        print(json.dumps({"tasks": tasks}, indent=2))
    else:
        print(f"{len(found) - len(unsound)} of {count(len(found), 'task')} sound.")
        for task, problems in unsound.items():
            print(printable("\n  ".join([f"\n{task}", *problems])))
    return 1 if unsound else 0


async def _audit(runner: Runner, task_set: TaskSet, at_once: int) -> dict[str, list[str]]:
    limits = task_set.plan.applied_to(RunLimits.from_environment())
    slots = asyncio.Semaphore(at_once)

    async def audit(task: Task) -> tuple[str, list[str]]:
        async with slots:
            return task.id, await find_problems(runner, task, limits)

    return dict(await asyncio.gather(*map(audit, task_set.tasks)))
