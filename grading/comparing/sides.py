"""What a viewer may compare of two submissions."""

import json
from dataclasses import dataclass
from statistics import fmean

from agentcore import stats
from agentcore.changes import diff_of
from agentcore.gateway.transcript import Transcript
from agentcore.reports.comparison import (
    Comparison,
    compare,
    in_plain_words,
    on_same_tasks,
    task_moves,
)
from agentcore.reports.report import TaskResult, reduce_trials
from agentcore.reports.runlog import RunLine
from agentcore.text import printable
from courses.rosters.models import Membership
from grading.access import openable_runs
from grading.results.findings import findings_of
from grading.results.models import LIVE_PURPOSES, Grading

_ENOUGH_FOR_A_RATE = 10  # tasks, for the normal approximation


@dataclass(frozen=True)
class TaskRow:
    task: str
    old: TaskResult
    new: TaskResult
    move: int | None  # its sign
    old_steps: float | None
    new_steps: float | None


@dataclass(frozen=True)
class SideBySide:
    found: Comparison
    rows: list[TaskRow]
    words: str
    left_out: list[str]  # tasks that one side lacks, or that changed
    self_reported: bool
    old_steps: float | None
    new_steps: float | None
    unpaired_tasks_needed: int | None
    changes: list[tuple[str, str, str]]  # what, its diff, and a note in place of one

    @property
    def step_growth(self) -> float | None:
        if not self.old_steps or self.new_steps is None:
            return None
        return 100 * (self.new_steps / self.old_steps - 1)


def side_by_side(viewer: Membership, first: Grading, second: Grading) -> SideBySide:
    (all_old, old_claims), (all_new, new_claims) = _runs(viewer, first), _runs(viewer, second)
    old, new = on_same_tasks(all_old, all_new)
    before, after = reduce_trials(old), reduce_trials(new)
    moves, found = task_moves(before, after), compare(old, new)
    old_steps, new_steps = _steps_by_task(old), _steps_by_task(new)
    rows = [
        TaskRow(
            task,
            before[task],
            after[task],
            (moves[task] > 0) - (moves[task] < 0) if task in moves else None,
            _mean(old_steps.get(task)),
            _mean(new_steps.get(task)),
        )
        for task in sorted(before, key=lambda task: (not moves.get(task), moves.get(task, 0), task))
    ]
    rates = [fmean(one.passed_all for one in side.values()) for side in (before, after) if side]
    return SideBySide(
        found,
        rows,
        in_plain_words(found, len(moves)),
        sorted({line.task for line in all_old + all_new} - before.keys()),
        old_claims or new_claims,
        _mean([steps for own in old_steps.values() for steps in own]),
        _mean([steps for own in new_steps.values() for steps in own]),
        stats.tasks_needed(*rates) if len(before) >= _ENOUGH_FOR_A_RATE else None,
        _changes(_first_request(viewer, first), _first_request(viewer, second)),
    )


def _runs(viewer: Membership, grading: Grading) -> tuple[list[RunLine], bool]:
    """Also whether they are only what the student's log says."""
    found, contents = findings_of(grading), grading.contents
    if measured := (found.public or []) + ((found.hidden or []) if viewer.is_staff else []):
        return measured, False
    if found.suite or not contents.log:
        return found.suite, False
    hashes = {task.id: task.digest[:16] for task in contents.suite}
    return [
        one.model_copy(update={"task_hash": hashes[one.task]}) for one in contents.log.runs
    ], True


def _steps_by_task(lines: list[RunLine]) -> dict[str, list[int]]:
    steps: dict[str, list[int]] = {}
    for line in lines:
        if line.outcome.decided and line.steps is not None:
            steps.setdefault(line.task, []).append(line.steps)
    return steps


def _mean(steps: list[int] | None) -> float | None:
    return fmean(steps) if steps else None


def _first_request(viewer: Membership, grading: Grading) -> dict[str, str]:
    runs = openable_runs(viewer, grading).filter(purpose__in=LIVE_PURPOSES, result__steps__gt=0)
    run = runs.select_related("result", "revision").order_by("-public", "revision__name").first()
    if not (run and run.result):
        return {}
    said: Transcript = run.result.unpack().transcript
    tools = [json.dumps(tool.model_dump(exclude_defaults=True), indent=2) for tool in said.tools]
    opening = (said.messages[at].text for at in said.calls[0].sent)
    return {
        "prompt": "\n\n".join(opening).replace(run.revision.goal, "(the goal)"),
        "tools": "\n".join(tools),
    }


def _changes(old: dict[str, str], new: dict[str, str]) -> list[tuple[str, str, str]]:
    changes = []
    for name in (name for name in old if name in new):
        before, after = (printable(side[name]).encode() for side in (old, new))
        diff, note = ("", "nothing") if before == after else diff_of(before, after)
        changes.append((name, diff, note))
    return changes
