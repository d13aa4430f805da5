"""Turns a Harbor task's solve.sh into a reference like any other: the files that it leaves."""

import asyncio
from dataclasses import replace

from agentcore import changes, trees
from agentcore.checks.harbor import SOLVE, solution_job
from agentcore.checks.results import how_it_ended
from agentcore.limits import RunLimits
from agentcore.sandbox import Runner
from agentcore.tasks import Task
from agentcore.text import last_line, printable
from agentcore.trees import Kind, Tree

_MOST_REMEMBERED = 32
_solved: dict[tuple[str, RunLimits], Task] = {}


async def with_reference(runner: Runner, task: Task, limits: RunLimits) -> tuple[Task, str]:
    """The task with its reference, or as it was with the reason why it has none."""
    harbor = task.facts.harbor
    if not harbor or (task.negative and SOLVE not in task.source):
        return task, ""
    if SOLVE not in task.source:
        return task, f"It has no reference solution. Add {SOLVE}."
    if known := _solved.get(key := (task.digest, limits)):
        return known, ""
    result = await runner.run(solution_job(task, harbor, limits))
    if result.exit_code or result.exceeded or result.work is None:
        return task, f"{how_it_ended(SOLVE, result)} {last_line(result.output)}".strip()
    solved = await asyncio.to_thread(_leaving, task, result.work)
    if any(printable(path) != path for path in solved.reference):
        return task, f"{SOLVE} makes a file whose name cannot be read. Rename it."
    if not task.negative and solved.solved == task.start:
        return task, f"{SOLVE} changes no file. Make it solve the task."
    if len(_solved) >= _MOST_REMEMBERED:
        del _solved[next(iter(_solved))]
    _solved[key] = solved
    return solved, ""


def _leaving(task: Task, final: Tree) -> Task:
    reference = {
        path: entry
        for path, entry in changes.inspect(task, final).folder.items()
        if entry != task.start.get(path) and entry.kind is not Kind.SPECIAL
    }
    gone = trees.all_paths(task.start) - trees.all_paths(final)
    deletes = sorted(path for path in gone if gone.isdisjoint(trees.ancestors(path)))
    facts = task.facts.model_copy(update={"reference_deletes": tuple(deletes)})
    return replace(task, facts=facts, reference=reference)
