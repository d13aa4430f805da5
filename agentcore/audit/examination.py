"""Examines one task: whether it is sound, which flaws it catches, and whether it is fair."""

import asyncio
from collections.abc import Sequence
from enum import StrEnum
from itertools import islice

from pydantic import BaseModel

from agentcore import changes
from agentcore.audit.bench import Bench, Ending
from agentcore.audit.flaws import FLAWS, changed_paths
from agentcore.audit.soundness import Problem, prove
from agentcore.audit.variations import variations
from agentcore.limits import RunLimits
from agentcore.references import with_reference
from agentcore.sandbox import Runner
from agentcore.tasks import Task
from agentcore.text import printable, shorten
from agentcore.trees import Entry, Kind

_MOST_ENDINGS = 4
# A check runs some thirty times. Once it has had this many time limits, the rest is not tried.
_TIME_LIMITS = 5


class Catch(StrEnum):
    CHECK = "check"
    ALLOWED_CHANGES = "allowed_changes"  # and not by the check alone
    SLIPPED = "slipped"


class Examination(BaseModel, frozen=True):
    problems: list[Problem] = []
    flaws: dict[str, Catch] = {}  # those that it exercises
    slips: dict[str, str] = {}  # for each that slipped, how what passed differs from the solution
    variations: dict[str, bool] = {}  # whether each was accepted
    cut_short: bool = False
    files_changed: int | None = None  # by a reference that had to be run to tell


async def examine(runner: Runner, task: Task, limits: RunLimits, deep: bool = True) -> Examination:
    task, unsolved = await with_reference(runner, task, limits)
    if unsolved:
        return Examination(problems=[Problem(text=unsolved, brief="{} has no working solution")])
    bench = Bench(runner, task, limits)
    changed = len(changed_paths(task)) if task.facts.harbor else None
    if (problems := await prove(bench)) or not deep:
        return Examination(problems=problems, files_changed=changed)
    harmless, flawed = await asyncio.to_thread(_endings, task)
    accepted = {name: await bench.passes(ending) for name, ending in harmless.items()}
    caught, slips = {}, {}
    for name, endings in flawed.items():
        if bench.seconds > _TIME_LIMITS * limits.time_limit:
            break
        caught[name], passed = await _catch(bench, endings)
        if passed:
            slips[name] = await asyncio.to_thread(_difference, task, passed)
    return Examination(
        flaws=caught,
        slips=slips,
        variations=accepted,
        cut_short=len(caught) < len(flawed),
        files_changed=changed,
    )


def _endings(task: Task) -> tuple[dict[str, Ending], dict[str, list[Ending]]]:
    flawed = {name: list(islice(flaw.endings(task), _MOST_ENDINGS)) for name, flaw in FLAWS.items()}
    return variations(task), {name: endings for name, endings in flawed.items() if endings}


async def _catch(bench: Bench, endings: Sequence[Ending]) -> tuple[Catch, Ending | None]:
    """With the ending that slipped through, if one did."""
    catch = Catch.CHECK
    for ending in endings:
        # A failure that does not repeat is chance.
        if await bench.passes(ending) or await bench.passes(ending):
            if not changes.inspect(bench.task, ending.folder).forbidden:
                return Catch.SLIPPED, ending
            catch = Catch.ALLOWED_CHANGES
    return catch, None


def _difference(task: Task, ending: Ending) -> str:
    said = f"The reply: {ending.reply}"
    for path in sorted(task.solved.keys() | ending.folder.keys()):
        right, wrong = task.solved.get(path, Entry()), ending.folder.get(path)
        if right != wrong and right.kind is Kind.FILE:
            diff, note = changes.diff_of(right.data, wrong.data) if wrong else ("", "not there")
            lines = [line for line in diff.splitlines() if line.startswith(("+", "-"))]
            said = "\n".join([f"{path}: {note}" if note else path, *lines[:8]])
            break
    return printable(shorten(said, 300))
