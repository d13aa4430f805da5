"""Grades an agent on this machine, and writes the results to a folder."""

import asyncio
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from agentcore.agents import Agent
from agentcore.errors import InputError
from agentcore.gateway import scripted
from agentcore.gateway.conversation import Model
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome
from agentcore.reports.report import Report, build_report
from agentcore.reports.runlog import RunLine
from agentcore.runs.harness import MOST_ATTEMPTS, attempt_run
from agentcore.runs.records import RunRecord
from agentcore.runtimes import runtime_name
from agentcore.sandbox import Sandbox
from agentcore.tasks import Task, TaskSet

LOG = "runs.jsonl"


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        if (path / LOG).exists():
            raise InputError(f"{path} already holds results. Choose another --out, or remove it.")
        try:
            (path / "transcripts").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None

    def save(
        self, task: Task, trial: int, attempt: int, record: RunRecord, versions: dict[str, str]
    ) -> RunLine:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", task.id)
        if name != task.id:
            name += f".{task.digest[:8]}"
        transcript = f"transcripts/{name}.{trial}{f'.retry{attempt}' if attempt else ''}.json"
        (self.path / transcript).write_bytes(record.model_dump_json(indent=1).encode())
        return RunLine(
            task=task.id,
            task_hash=task.digest,
            kind=task.facts.kind,
            trial=trial,
            outcome=record.verdict.outcome,
            transcript=transcript,
            versions=versions,
            **record.usage(),  # type: ignore[arg-type]
            **record.verdict.model_dump(),
        )

    def finish(self, lines: list[RunLine], report: Report) -> None:
        """The log appears whole or not at all, so an interrupted grading cannot pass for one."""
        (self.path / "report.json").write_bytes(report.model_dump_json(indent=2).encode())
        (self.path / LOG).write_bytes("".join(f"{x.model_dump_json()}\n" for x in lines).encode())


async def grade_locally(
    sandbox: Sandbox,
    agent: Agent,
    task_set: TaskSet,
    *,
    trials: int | None,
    limits: RunLimits,
    live: Model | None,
    at_once: int,
    results: ResultFolder,
    progress: Callable[[int, int], None],
) -> Report:
    versions = {
        "thrice": version("thrice"),
        "runtime": runtime_name(),
        "model": live.name if live else scripted.NAME,
        "agent": agent.digest[:16],
        "task_set": task_set.digest[:16],
    }
    runs = [
        (task, trial + 1)
        for task in task_set.tasks
        for trial in range(trials or task.facts.trials or task_set.plan.trials)
    ]
    slots = asyncio.Semaphore(at_once)
    finished = 0

    async def run(task: Task, trial: int) -> list[RunLine]:
        nonlocal finished
        lines = []
        async with slots:
            for attempt in range(MOST_ATTEMPTS):
                record = await attempt_run(sandbox, agent, task, limits, live)
                lines.append(results.save(task, trial, attempt, record, versions))
                if record.verdict.outcome is not Outcome.INFRA_ERROR:
                    break
        finished += 1
        progress(finished, len(runs))
        return lines

    attempts = await asyncio.gather(*(run(task, trial) for task, trial in runs))
    report = build_report([lines[-1] for lines in attempts])
    results.finish([line for lines in attempts for line in lines], report)
    return report
