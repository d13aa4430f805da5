"""Pure arithmetic on results: scoring again runs nothing."""

from collections.abc import Iterable
from statistics import fmean

from agentcore.reports.report import reduce_trials
from agentcore.reports.runlog import RunLine
from agentcore.tasks.task import NEGATIVE


def share_earned(lines: Iterable[RunLine]) -> float | None:
    """The mean of each task's share of passing runs. None while any run is undecided.

    Doing nothing passes a negative task, so those earn in proportion to the other tasks.
    """
    tasks = reduce_trials(lines).values()
    if not tasks or any(task.decided < task.trials for task in tasks):
        return None
    negative = [task.passed / task.trials for task in tasks if task.kind == NEGATIVE]
    others = [task.passed / task.trials for task in tasks if task.kind != NEGATIVE]
    return (sum(others) + sum(negative) * fmean(others or [1])) / len(tasks)
