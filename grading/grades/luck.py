"""How far a rerun would move a score, from how a student's runs of each task vary.

Each task's runs are drawn again from a Pólya urn of its own runs (the Bayesian bootstrap), which
allows for how little three runs say about a task. The rubric then scores each draw.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import sqrt
from statistics import fmean

from pydantic import BaseModel

from agentcore.reports.runlog import RunLine
from grading.rubrics.evidence import Evidence
from grading.rubrics.items import Item

LIKELY = 0.25
_DRAWS, _FEWEST_DRAWS, _MOST_RUNS_DRAWN = 200, 20, 100_000


class Luck(BaseModel, frozen=True):
    move: float = 0  # the root mean square, in points
    # A quarter of reruns change the score by at most `low`, and a quarter by at least `high`.
    low: float = 0
    high: float = 0
    flips: str = ""  # an all-or-nothing item that is as likely as that to go the other way

    def crossing(self, points: float, kept: float, out_of: float, lines: Sequence[float]) -> str:
        """The threshold that a rerun is likely to cross. `kept` is what lateness leaves."""
        low, high = (round((points + change) * kept, 2) for change in (self.low, self.high))
        now = round(points * kept, 2)
        for line in sorted(lines, key=lambda line: abs(line * out_of / 100 - now)):
            if min(low, now) < round(line * out_of / 100, 2) <= max(high, now):
                return f"the {line:g}% line"
        return self.flips and f"“{self.flips}”"


def varies(evidence: Evidence) -> bool:
    found = evidence.findings
    return any(map(_differ, _by_task([*(found.public or ()), *(found.hidden or ())])))


def estimate_luck(rubric: Sequence[Item], evidence: Evidence) -> Luck:
    items = [item for item in rubric if item.rests_on_runs and item.points]
    shares = [item.line(evidence).share or 0 for item in items]
    found, chance = evidence.findings, random.Random(0)
    redraws = {name: _redraw(getattr(found, name) or [], chance) for name in ("public", "hidden")}
    runs = len(found.public or ()) + len(found.hidden or ())
    changes, flips = [], [0] * len(items)
    for _ in range(draws := max(min(_DRAWS, _MOST_RUNS_DRAWN // max(runs, 1)), _FEWEST_DRAWS)):
        drawn = found.model_copy(update={name: redraw() for name, redraw in redraws.items()})
        again = replace(evidence, findings=drawn)
        moved = [
            (item.line(again).share or 0) - was for item, was in zip(items, shares, strict=True)
        ]
        changes.append(sum(item.points * move for item, move in zip(items, moved, strict=True)))
        flips = [times + (abs(move) == 1) for times, move in zip(flips, moved, strict=True)]
    changes.sort()
    edge = int(LIKELY * draws) - 1
    flipping = (item for item, times in zip(items, flips, strict=True) if times >= LIKELY * draws)
    return Luck(
        move=sqrt(fmean(change**2 for change in changes)),
        low=changes[edge],
        high=changes[~edge],
        flips=str(next(flipping, "")),
    )


def _by_task(lines: Sequence[RunLine]) -> list[list[RunLine]]:
    tasks = defaultdict(list)
    for line in lines:
        tasks[line.task].append(line)
    return list(tasks.values())


def _differ(runs: Sequence[RunLine]) -> bool:
    return len({(run.outcome, run.credit, run.steps) for run in runs}) > 1


def _redraw(lines: Sequence[RunLine], chance: random.Random) -> Callable[[], list[RunLine]]:
    steady = [run for runs in _by_task(lines) if not _differ(runs) for run in runs]
    # For each task, each of its runs as each of its trials.
    varying = [
        [[run.model_copy(update={"trial": place.trial}) for run in runs] for place in runs]
        for runs in _by_task(lines)
        if _differ(runs)
    ]

    def redraw() -> list[RunLine]:
        drawn = list(steady)
        for trials in varying:
            urn = list(range(len(trials)))
            for choices in trials:
                urn.append(chance.choice(urn))
                drawn.append(choices[urn[-1]])
        return drawn

    return redraw
