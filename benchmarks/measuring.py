"""CPU, wall time and memory, always of a whole process tree."""

import resource
import statistics
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mb: float
    output: str


def memory_mb(*roots: int) -> float:
    """The proportional set size, in which a page that is shared counts once."""
    total = 0
    for root in map(psutil.Process, roots):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 2**20


def measure(command: Sequence[str | Path], watch_memory: bool = False, **options: Any) -> Cost:
    before, started, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic(), 0.0
    with subprocess.Popen(
        command, text=True, stdout=-1, stderr=subprocess.DEVNULL, **options
    ) as run:
        while True:
            try:
                output = run.communicate(timeout=1 if watch_memory else None)[0]
                break
            except subprocess.TimeoutExpired:
                with suppress(psutil.Error):
                    peak = max(peak, memory_mb(run.pid))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(sum(after[:2]) - sum(before[:2]), time.monotonic() - started, peak, output)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*(statistics.median(cost[at] for cost in costs) for at in range(3)), "")
