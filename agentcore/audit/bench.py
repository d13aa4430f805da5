"""Tries a task's checks on endings that no agent had to make."""

from typing import NamedTuple

from agentcore import changes
from agentcore.checks import run_checks
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Verdict
from agentcore.runs.verdicts import judge_folder
from agentcore.sandbox import Runner
from agentcore.tasks import Task
from agentcore.trees import Tree


class Ending(NamedTuple):
    """What an agent leaves behind."""

    folder: Tree
    reply: str


class Bench:
    def __init__(self, runner: Runner, task: Task, limits: RunLimits) -> None:
        self._runner = runner
        self.task = task
        self.limits = limits
        self.seconds = 0.0  # that the checks have taken so far

    async def verdict(self, ending: Ending) -> Verdict:
        """Of the checks that need no transcript and no person, whatever `allowed_changes` says."""
        seen = changes.inspect(self.task, ending.folder).folder
        checks = await run_checks(self._runner, self.task, seen, ending.reply, self.limits)
        self.seconds += sum(check.seconds for check in checks)
        return judge_folder([], [check for check in checks if check.passed is not None])

    async def passes(self, ending: Ending) -> bool:
        return (await self.verdict(ending)).outcome is Outcome.PASS
