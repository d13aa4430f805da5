import argparse
import asyncio
import json
from pathlib import Path

from agentcore.audit import find_problems
from agentcore.cli.options import add_json, busy_jobs
from agentcore.limits import RunLimits, UploadLimits
from agentcore.sandbox import Sandbox
from agentcore.tasks import Task, TaskSet, read_tasks
from agentcore.text import count, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", type=Path, metavar="TASKS", help="a folder or archive")
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    task_set = read_tasks(options.tasks, UploadLimits.from_environment())
    with Sandbox(private=[options.tasks]) as sandbox:
        found = asyncio.run(_audit(sandbox, task_set))
    unsound = {task: problems for task, problems in found.items() if problems}
    if options.json:
        tasks = [{"id": id_, "valid": not bad, "problems": bad} for id_, bad in found.items()]
        print(json.dumps({"tasks": tasks}, indent=2))
    else:
        print(f"{len(found) - len(unsound)} of {count(len(found), 'task')} sound.")
        for task, problems in unsound.items():
            print(printable("\n  ".join([f"\n{task}", *problems])))
    return 1 if unsound else 0


async def _audit(sandbox: Sandbox, task_set: TaskSet) -> dict[str, list[str]]:
    limits = task_set.plan.applied_to(RunLimits.from_environment())
    slots = asyncio.Semaphore(busy_jobs())

    async def audit(task: Task) -> tuple[str, list[str]]:
        async with slots:
            return task.id, await find_problems(sandbox, task, limits)

    return dict(await asyncio.gather(*map(audit, task_set.tasks)))
