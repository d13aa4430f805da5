"""What a class's results say about its tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import starmap

import numpy as np

from agentcore import stats

Tallies = Mapping[str, Sequence[int]]  # one agent's runs passed and runs decided, by task
FEWEST_AGENTS = 5
_NEARLY_ALL = 0.95


class Finding(Enum):
    """The most pressing first."""

    ALL_FAIL = "Nearly everyone fails it. Suspect the task."
    BACKWARD = "Strong agents fail it more than weak ones. Suspect the task."
    BLAMED = "Staff found the task at fault."
    FLAKY = "It is flaky: one agent both passes and fails it, far more than on other tasks."
    SATURATED = "Nearly everyone passes it, so it tells nobody apart."


@dataclass(frozen=True)
class Health:
    task: str
    agents: int
    rate: float | None  # the mean share of an agent's runs that passed
    separation: float | None  # its correlation with the agent's rate on the other tasks
    mixed: float  # the share of agents that both passed and failed it
    findings: tuple[Finding, ...]


def task_health(
    tasks: Sequence[str], agents: Sequence[Tallies], blamed: Mapping[str, int]
) -> list[Health]:
    """The most pressing first. `blamed` counts the runs in which staff found each at fault."""
    counts = [n for tallies in agents for task in tasks for n in tallies.get(task, (0, 0))]
    passed, decided = np.array(counts, float).reshape(len(agents), len(tasks), 2).T
    ran = decided > 0
    shares = passed / np.maximum(decided, 1)
    rests = (shares.sum(0) - shares) / np.maximum(ran.sum(0) - 1, 1)
    mixed = ((shares > 0) & (shares < 1)).sum(1) / np.maximum(ran.sum(1), 1)
    usual = np.median(mixed) if tasks else 0

    def health(at: int, task: str) -> Health:
        own, rest = shares[at, ran[at]], rests[at, ran[at]]
        n = len(own)
        varies = n and min(np.ptp(own), np.ptp(rest)) > 1e-9
        separation = float(np.corrcoef(own, rest)[0, 1]) if varies else None
        # An agent that passes nothing at all says nothing about how hard this task is.
        working = own[own + rest > 1e-9]
        enough, rate = len(working) >= FEWEST_AGENTS, working.mean() if len(working) else 0
        holds = {
            Finding.ALL_FAIL: n >= FEWEST_AGENTS and rate <= 1 - _NEARLY_ALL,
            Finding.BACKWARD: enough and stats.is_clearly_negative(separation, n),
            Finding.BLAMED: blamed.get(task),
            Finding.FLAKY: enough and mixed[at] >= max(1 / 3, 2 * usual),
            Finding.SATURATED: enough and rate >= _NEARLY_ALL,
        }
        findings = tuple(finding for finding in Finding if holds[finding])
        return Health(
            task, n, float(own.mean()) if n else None, separation, float(mixed[at]), findings
        )

    order = {finding: at for at, finding in enumerate(Finding)}
    return sorted(
        starmap(health, enumerate(tasks)),
        key=lambda one: (min(map(order.__getitem__, one.findings), default=9), one.rate or 0),
    )
