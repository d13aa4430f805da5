"""What every check's jail holds."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from agentcore.limits import RunLimits
from agentcore.sandbox import Job
from agentcore.tasks import Task
from agentcore.trees import Entry, Tree


@cache
def program(name: str) -> Entry:
    return Entry((Path(__file__).with_name("programs") / name).read_bytes())


def check_job(task: Task, folder: Tree, reply: str, limits: RunLimits) -> Job:
    """For the task's script. Other checks replace its command."""
    return Job(
        command=_command(task) if task.facts.check else (),
        work=folder,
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


def _command(task: Task) -> Sequence[str]:
    name = task.facts.check
    script = f"/check/{name}"
    if name.lower().endswith(".py"):
        return ["python", script]
    self_starting = task.check_files[name].data.startswith((b"#!", b"\x7fELF"))
    return [script] if self_starting else ["bash", script]
