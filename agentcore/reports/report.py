"""Reduces runs over trials, then sums tasks up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

from agentcore import stats
from agentcore.outcomes import Outcome
from agentcore.reports.runlog import RunLine
from agentcore.text import count, some

_LARGEST_K = 100


@dataclass(frozen=True)
class TaskResult:
    kind: str
    trials: int
    decided: int
    passed: int

    @property
    def passed_all(self) -> bool:
        return self.passed == self.trials

    @property
    def unfinished(self) -> bool:
        """One failed run settles a task, whatever became of the others."""
        return self.passed == self.decided < self.trials


class Tally(BaseModel, frozen=True):
    tasks: int
    tasks_passed: int
    tasks_unfinished: int
    interval: tuple[float, float] | None
    runs: int  # decided ones
    runs_passed: int

    @property
    def passed_text(self) -> str:
        if not self.tasks_unfinished:
            return f"{self.tasks_passed} of {self.tasks}"
        most = self.tasks_passed + self.tasks_unfinished
        return f"between {self.tasks_passed} and {most} of {self.tasks}"


class Failure(BaseModel, frozen=True):
    task: str
    trial: int
    outcome: Outcome
    reason: str | None
    detail: str | None
    advice: str | None
    failed_check: str | None
    cause: str | None
    transcript: str | None


class ProbeResult(BaseModel, frozen=True):
    title: str
    outcome: Outcome
    detail: str | None
    advice: str | None
    transcript: str


class Report(Tally, frozen=True):
    trials: int | None  # None if tasks differ in it
    outcomes: dict[Outcome, int]
    complete: bool
    pass_at_k: dict[int, float]
    pass_hat_k: dict[int, float]
    by_kind: dict[str, Tally]
    failures: list[Failure]
    versions: dict[str, str]
    probes: dict[str, ProbeResult] = {}


def headline(tally: Tally, trials: int | None) -> str:
    runs = {None: " all their runs", 1: ""}.get(trials, f" all {trials} runs")
    sentence = f"{tally.passed_text} task{'s' * (tally.tasks != 1)} passed{runs}"
    if tally.interval:
        return f"{sentence} ({tally.interval[0]:.0%} to {tally.interval[1]:.0%})"
    return f"{sentence.capitalize()}, with {count(tally.tasks_unfinished, 'task')} unfinished"


def reduce_trials(lines: Iterable[RunLine]) -> dict[str, TaskResult]:
    by_task = defaultdict(list)
    for line in lines:
        by_task[line.task].append(line)
    return {
        task: TaskResult(
            kind=next((run.kind for run in runs if run.kind), "task"),
            # A gap in the numbering is a run that has no verdict.
            trials=max(run.trial for run in runs),
            decided=sum(run.outcome.decided for run in runs),
            passed=sum(run.outcome is Outcome.PASS for run in runs),
        )
        for task, runs in by_task.items()
    }


def build_report(lines: Sequence[RunLine]) -> Report:
    """`lines` holds the last attempt at each run."""
    tasks = list(reduce_trials(lines).values())
    tally = _tally(tasks)
    trials = {task.trials for task in tasks}
    return Report(
        **dict(tally),
        trials=trials.pop() if len(trials) == 1 else None,
        outcomes=Counter(line.outcome for line in lines),
        complete=not tally.tasks_unfinished,
        pass_at_k=_by_k(tasks, stats.pass_at_k),
        pass_hat_k=_by_k(tasks, stats.pass_hat_k),
        by_kind={kind: _tally(group) for kind, group in _by_kind(tasks).items()},
        failures=[
            Failure.model_validate(line, from_attributes=True)
            for line in sorted(lines, key=lambda line: (line.task, line.trial))
            if line.outcome is not Outcome.PASS
        ],
        versions=merge_versions(line.versions or {} for line in lines),
    )


def merge_versions(of_runs: Iterable[dict[str, str]]) -> dict[str, str]:
    seen = defaultdict(set)
    for versions in of_runs:
        for name, version in versions.items():
            seen[name].add(version)
    return {name: some(sorted(values)) for name, values in sorted(seen.items())}


def _by_kind(tasks: Sequence[TaskResult]) -> dict[str, list[TaskResult]]:
    groups = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.kind):
        groups[task.kind].append(task)
    return groups


def _tally(tasks: Sequence[TaskResult]) -> Tally:
    passed = sum(task.passed_all for task in tasks)
    unfinished = sum(task.unfinished for task in tasks)
    return Tally(
        tasks=len(tasks),
        tasks_passed=passed,
        tasks_unfinished=unfinished,
        interval=None if unfinished else stats.wilson_interval(passed, len(tasks)),
        runs=sum(task.decided for task in tasks),
        runs_passed=sum(task.passed for task in tasks),
    )


def _by_k(
    tasks: Sequence[TaskResult], estimate: Callable[[int, int, int], float | None]
) -> dict[int, float]:
    fewest = min((task.decided for task in tasks), default=0)
    return {
        k: fmean(estimate(task.passed, task.decided, k) or 0 for task in tasks)
        for k in range(1, min(fewest, _LARGEST_K) + 1)
    }
