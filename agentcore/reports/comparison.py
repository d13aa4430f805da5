"""Compares two run logs task by task, and gates the newer one."""

from collections.abc import Sequence
from fractions import Fraction

from pydantic import BaseModel

from agentcore import stats
from agentcore.reports.report import TaskResult, reduce_trials
from agentcore.reports.runlog import RunLine
from agentcore.text import count, some

SIGNIFICANCE = 0.05


class Gate(BaseModel, frozen=True):
    passed: bool
    evidence: str


class Comparison(BaseModel, frozen=True):
    failed: list[str]
    better: int
    worse: int
    p_value: float | None
    gates: dict[str, Gate]


def compare(
    old_lines: Sequence[RunLine],
    new_lines: Sequence[RunLine],
    *,
    min_rate: Fraction | None = None,
    max_step_growth: Fraction | None = None,
    must_pass: Sequence[str] = (),
) -> Comparison:
    """The two limits are percentages, and exact, so that a rate on the line is never under it."""
    old, new = reduce_trials(old_lines), reduce_trials(new_lines)
    moves = task_moves(old, new)
    better, worse = ([task for task, move in moves.items() if move * side > 0] for side in (1, -1))
    p_value = stats.sign_test(len(better), len(worse))
    gates = {"complete": _complete(old, new), "same_tasks": _same_tasks(old_lines, new_lines)}
    if min_rate is not None:
        gates["state_rate"] = _state_rate(new, min_rate)
    if max_step_growth is not None:
        gates["steps"] = _steps(old_lines, new_lines, max_step_growth)
    if must_pass:
        gates["must_pass"] = _must_pass(new, must_pass)
    gates["not_worse"] = _not_worse(better, worse, p_value)
    return Comparison(
        failed=[name for name, gate in gates.items() if not gate.passed],
        better=len(better),
        worse=len(worse),
        p_value=p_value,
        gates=gates,
    )


def task_moves(old: dict[str, TaskResult], new: dict[str, TaskResult]) -> dict[str, Fraction]:
    """By how much each task's share of passing runs rose."""
    return {
        task: Fraction(new[task].passed, new[task].decided) - Fraction(was.passed, was.decided)
        for task, was in old.items()
        if task in new and was.decided and new[task].decided
    }


def on_same_tasks(
    old: Sequence[RunLine], new: Sequence[RunLine]
) -> tuple[list[RunLine], list[RunLine]]:
    """Each log's runs of the tasks that both have, unchanged."""
    shared = {(line.task, line.task_hash) for line in old} & {
        (line.task, line.task_hash) for line in new
    }
    return (
        [line for line in old if (line.task, line.task_hash) in shared],
        [line for line in new if (line.task, line.task_hash) in shared],
    )


def in_plain_words(found: Comparison, tasks: int) -> str:
    """Whether this many tasks can tell the two apart, and how many would."""
    these = count(tasks, "task")
    if found.p_value is None:
        return f"No task moved, so {these} cannot tell the two apart. Harder tasks might."
    if found.p_value < SIGNIFICANCE:
        way = "better" if found.better > found.worse else "worse"
        return f"The second is {way}: {these} are enough to tell that from chance."
    unclear = f"{these} cannot tell the two apart: chance alone often gives such a split."
    if not (needed := stats.paired_tasks_needed(found.better, found.worse, tasks)):
        return f"{unclear} As many rose as fell, so more tasks like these would not either."
    return (
        f"{unclear} If the difference is real, about {needed:,} tasks would show it 4 times in 5."
    )


def _unless(problems: dict[str, list[str]], otherwise: str) -> Gate:
    found = [f"{what}: {some(sorted(tasks), 20)}." for what, tasks in problems.items() if tasks]
    return Gate(passed=not found, evidence=" ".join(found) or otherwise)


def _complete(old: dict[str, TaskResult], new: dict[str, TaskResult]) -> Gate:
    problems = {
        f"Undecided runs in the {name} log": [
            id_ for id_, one in log.items() if one.decided < one.trials
        ]
        for name, log in (("old", old), ("new", new))
    }
    # A log that was cut short has no gap to show for it.
    problems["Fewer trials than before"] = [
        task for task in old.keys() & new.keys() if new[task].trials < old[task].trials
    ]
    return _unless(problems, "Every run has a verdict.")


def _same_tasks(old: Sequence[RunLine], new: Sequence[RunLine]) -> Gate:
    before = {line.task: line.task_hash for line in old}
    changed = {
        line.task
        for line in new
        if line.task_hash and before.get(line.task) not in (None, line.task_hash)
    }
    removed = before.keys() - {line.task for line in new}
    return _unless(
        {"Removed": list(removed), "Changed": list(changed)}, "No task was removed or changed."
    )


def _state_rate(new: dict[str, TaskResult], least: Fraction) -> Gate:
    passed, runs = sum(one.passed for one in new.values()), sum(one.decided for one in new.values())
    return Gate(
        passed=bool(runs) and 100 * passed >= least * runs,
        evidence=f"{passed} of {count(runs, 'run')} passed; {float(least):g}% must.",
    )


def _steps(old: Sequence[RunLine], new: Sequence[RunLine], most_growth: Fraction) -> Gate:
    decided = [[line.steps for line in log if line.outcome.decided] for log in (old, new)]
    if not all(decided) or any(None in steps for steps in decided):
        return Gate(passed=False, evidence="Not every run in both logs gives its steps.")
    totals = [sum(filter(None, steps)) for steps in decided]
    before, after = (
        Fraction(total, len(steps)) for total, steps in zip(totals, decided, strict=True)
    )
    return Gate(
        passed=after <= before * (1 + most_growth / 100),
        evidence=f"{totals[1]} steps against {totals[0]}: {float(after):.2f} a run against "
        f"{float(before):.2f}, which may grow by {float(most_growth):g}%.",
    )


def _must_pass(new: dict[str, TaskResult], tasks: Sequence[str]) -> Gate:
    problems = {
        "Did not pass every run": [
            task for task in tasks if task in new and not new[task].passed_all
        ],
        "Not in the new log": [task for task in tasks if task not in new],
    }
    return _unless(problems, f"Passed every run: {some(tasks, 20)}.")


def _not_worse(better: list[str], worse: list[str], p_value: float | None) -> Gate:
    if p_value is None:
        return Gate(passed=True, evidence="No task's share of passing runs moved.")
    named = f" ({some(worse, 20)})" if worse else ""
    return Gate(
        passed=not (len(worse) > len(better) and p_value < SIGNIFICANCE),
        evidence=f"{len(better)} better, {len(worse)} worse{named}; sign test p = {p_value:.3g}.",
    )
