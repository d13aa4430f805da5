"""What a class's results say about its tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import fmean, median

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
    shares: dict[str, list[float]] = {task: [] for task in tasks}
    rests: dict[str, list[float]] = {task: [] for task in tasks}
    for tallies in agents:
        own = {task: n[0] / n[1] for task, n in tallies.items() if n[1] and task in shares}
        total, others = sum(own.values()), max(len(own) - 1, 1)
        for task, share in own.items():
            shares[task].append(share)
            rests[task].append((total - share) / others)
    mixed = {task: fmean([0 < one < 1 for one in shares[task]] or [0]) for task in tasks}
    usual = median(mixed.values()) if tasks else 0

    def health(task: str) -> Health:
        n, rate = len(shares[task]), fmean(shares[task] or [0])
        separation = stats.correlation(shares[task], rests[task])
        # An agent that passes nothing else says nothing about whether this task is easy.
        working = [one for one, rest in zip(shares[task], rests[task], strict=True) if one or rest]
        enough = len(working) >= FEWEST_AGENTS
        holds = {
            Finding.ALL_FAIL: n >= FEWEST_AGENTS and fmean(working or [0]) <= 1 - _NEARLY_ALL,
            Finding.BACKWARD: enough and stats.is_clearly_negative(separation, n),
            Finding.BLAMED: blamed.get(task),
            Finding.FLAKY: enough and mixed[task] >= max(1 / 3, 2 * usual),
            Finding.SATURATED: enough and fmean(working) >= _NEARLY_ALL,
        }
        findings = tuple(finding for finding in Finding if holds[finding])
        return Health(task, n, rate if n else None, separation, mixed[task], findings)

    order = {finding: at for at, finding in enumerate(Finding)}
    return sorted(
        map(health, tasks),
        key=lambda one: (min(map(order.__getitem__, one.findings), default=9), one.rate or 0),
    )
