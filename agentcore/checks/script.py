"""Runs a task's check on a final folder, in a jail of its own."""

import asyncio

from pydantic import BaseModel

from agentcore.checks.disarm import disarmed
from agentcore.limits import RunLimits
from agentcore.sandbox import Exceeded, Job, Runner
from agentcore.tasks import Task
from agentcore.trees import Entry, Tree


class CheckResult(BaseModel, frozen=True):
    name: str
    exit_code: int
    output: str
    exceeded: Exceeded | None = None

    @property
    def passed(self) -> bool:
        return self.exit_code == 0 and not self.exceeded


async def run_check(
    runner: Runner, task: Task, folder: Tree, reply: str, limits: RunLimits
) -> CheckResult:
    result = await runner.run(
        Job(
            command=_command(task),
            work=await asyncio.to_thread(disarmed, task, folder),
            folders={
                "/check": task.check_files,
                "/start": task.start,
                "/reply": {"reply.txt": Entry(reply.encode())},
            },
            limits=limits,
            environment={
                "START_DIR": "/start",
                "REPLY_FILE": "/reply/reply.txt",
                # Or a folder that poses as an installed package could add a plugin.
                "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            },
        )
    )
    return CheckResult(
        name=task.facts.check,
        exit_code=result.exit_code,
        output=result.output,
        exceeded=result.exceeded,
    )


def _command(task: Task) -> list[str]:
    name = task.facts.check
    script = f"/check/{name}"
    if name.lower().endswith(".py"):
        return ["python", script]
    self_starting = task.check_files[name].data.startswith((b"#!", b"\x7fELF"))
    return [script] if self_starting else ["bash", script]
