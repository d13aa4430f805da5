"""Grades an agent on this machine, and writes the results to a folder."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from agentcore.errors import InputError
from agentcore.gateway.conversation import Model
from agentcore.outcomes import Outcome
from agentcore.probes import Probe
from agentcore.reports.page import render_page
from agentcore.reports.report import ProbeResult, Report, build_report
from agentcore.reports.runlog import LOG, RunLine
from agentcore.runs.harness import MOST_ATTEMPTS, Harness
from agentcore.runs.records import RunRecord
from agentcore.tasks import Task
from agentcore.tasks.export import file_name


class LocalGrading:
    def __init__(
        self, harness: Harness, folder: Path, versions: dict[str, str], at_once: int
    ) -> None:
        self._harness = harness
        self._folder = folder
        self._versions = versions
        self._slots = asyncio.Semaphore(at_once)
        if (folder / LOG).exists():
            raise InputError(f"{folder} already holds results. Choose another --out, or remove it.")
        try:
            (folder / "transcripts").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot be written: {error.strerror}.") from None

    async def grade(
        self,
        runs: Sequence[tuple[Task, int]],
        probes: Sequence[Probe],
        new_model: Callable[[], Model | None],
        on_finish: Callable[[], object],
    ) -> Report:
        async def attempts(
            task: Task, trial: int, attempt: Callable[[], Awaitable[RunRecord]]
        ) -> list[RunLine]:
            lines: list[RunLine] = []
            async with self._slots:
                for number in range(MOST_ATTEMPTS):
                    lines.append(self._save(task, trial, number, await attempt()))
                    if lines[-1].outcome is not Outcome.INFRA_ERROR:
                        break
            on_finish()
            return lines

        def attempt_task(task: Task) -> Awaitable[RunRecord]:
            return self._harness.attempt(task, new_model())

        logged = await asyncio.gather(
            *(attempts(task, trial, partial(attempt_task, task)) for task, trial in runs),
            *(attempts(probe.task, 1, partial(self._harness.probe, probe)) for probe in probes),
        )
        of_tasks, of_probes = logged[: len(runs)], [lines[-1] for lines in logged[len(runs) :]]
        latest = [lines[-1] for lines in of_tasks]
        results = {
            probe.id: ProbeResult(title=probe.title, **dict(line))
            for probe, line in zip(probes, of_probes, strict=True)
        }
        report = build_report(latest).model_copy(update={"probes": results})
        goals = {task.id: task.facts.goal for task, _ in runs}
        self._write("report.html", render_page(report, latest, goals, self._load))
        self._write("report.json", report.model_dump_json(indent=2))
        # Last, so that an interrupted grading leaves no log that could pass for a whole one.
        self._write(
            LOG, "".join(f"{line.model_dump_json()}\n" for lines in of_tasks for line in lines)
        )
        return report

    def _save(self, task: Task, trial: int, attempt: int, record: RunRecord) -> RunLine:
        label = trial if task.facts.check or task.facts.checks else "probe"
        path = f"transcripts/{file_name(task)}.{label}{f'.retry{attempt}' if attempt else ''}.json"
        self._write(path, record.model_dump_json(indent=1))
        return RunLine(
            task=task.id,
            task_hash=task.digest,
            kind=task.facts.kind,
            trial=trial,
            outcome=record.verdict.outcome,
            transcript=path,
            versions=self._versions | record.versions(task.facts.goal),
            **record.usage(),  # type: ignore[arg-type]
            **record.verdict.model_dump(),
        )

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).write_bytes(text.encode())

    def _load(self, name: str) -> RunRecord:
        return RunRecord.model_validate_json((self._folder / name).read_bytes())
