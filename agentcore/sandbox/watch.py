"""Measures a run's own time and total memory from its /proc.

Own time is the CPU that the run used, plus the time in which it chose to do nothing: no thread
could run and no model call was open. Waiting for a core or a provider is neither, so load on the
host does not change a verdict.
"""

import mmap
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from agentcore.limits import MB, RunLimits
from agentcore.sandbox.job import Exceeded

TICK = 0.1
# Processes that nobody waits for take their CPU time with them, so a run could hide it. One that
# is still wanting a core after this many times its limit is out of time all the same.
_MOST_SLOWDOWN = 60
_OWN_MEMORY = re.compile(rb"^Pss_(?:Anon|Shmem): +(\d+)", re.MULTILINE)


class Demand:
    """Roughly how much of a core some work wants now. Its jobs' watches keep it up to date."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self.resting = 0  # samples in a row

    @property
    def cores(self) -> float:
        """One that spins for minutes counts for little, or a few would keep all others out."""
        return 0 if self.resting > 1 else 1 if time.monotonic() - self._began < 5 else 0.25


DEMAND: ContextVar[Demand] = ContextVar("demand")


def _host_kills() -> bytes:
    """How often the kernel has ended a process for want of memory."""
    with open("/proc/vmstat", "rb") as counters:
        return counters.read().partition(b"\noom_kill ")[2].partition(b"\n")[0]


class Watch:
    def __init__(self, proc: int, limits: RunLimits) -> None:
        self._proc = proc
        self._limits = limits
        self._demand = DEMAND.get(Demand())
        self._sampled_at = time.monotonic()
        self._cpu = self._idle = self._runnable = 0.0
        self._was_over_memory = False
        self._kills = _host_kills()
        self.idle_for = 0.0  # seconds since the run last did anything

    @property
    def seconds(self) -> float:
        return self._cpu + self._idle

    @property
    def host_ran_out(self) -> bool:
        return _host_kills() != self._kills

    def sample(self, waiting_for_us: bool) -> Exceeded | None:
        now = time.monotonic()
        # A late sample says nothing about the time that we ourselves were away.
        elapsed = min(now - self._sampled_at, TICK * 1.5)
        self._sampled_at = now
        ticks, runnable, resident = self._read_processes()
        self._cpu = max(self._cpu, ticks / os.sysconf("SC_CLK_TCK"))
        self._demand.resting = 0 if runnable else self._demand.resting + 1
        idle = not runnable and not waiting_for_us
        self._runnable += elapsed * runnable
        self._idle += elapsed * idle
        self.idle_for = self.idle_for + elapsed if idle else 0

        limit = self._limits.memory_mb * MB
        over = sum(resident.values()) > limit and self._own_memory(resident) > limit
        # Between vfork and exec a child shows all its parent's memory, so one sample is not proof.
        if over and self._was_over_memory:
            return Exceeded.MEMORY
        self._was_over_memory = over
        return self._out_of_time()

    def finish(self, cpu: float, largest_process: int) -> Exceeded | None:
        """The kernel's own totals catch what happened between samples."""
        self._cpu = max(self._cpu, cpu)
        self._demand.resting = 0
        if largest_process > self._limits.memory_mb * MB:
            return Exceeded.MEMORY
        return self._out_of_time()

    def _out_of_time(self) -> Exceeded | None:
        spent = max(self.seconds, self._runnable / _MOST_SLOWDOWN)
        return Exceeded.TIME if spent > self._limits.time_limit else None

    def _read_processes(self) -> tuple[int, bool, dict[str, int]]:
        ticks, runnable, resident = 0, False, {}
        for process in filter(str.isdigit, os.listdir(self._proc)):
            with suppress(OSError, IndexError):  # It has just ended.
                fields = self._status(process)
                # Of process 1, only the children that it has reaped are the program's.
                ticks += sum(map(int, fields[13 if process == "1" else 11 : 15]))
                threads = {process: fields}
                if int(fields[17]) > 1:
                    threads = self._threads(process)
                runnable |= any(status[0] in b"RD" for status in threads.values())
                if process != "1" and threads:
                    # A first thread that has ended shows no memory, though the others hold it.
                    pages, thread = max((int(status[21]), at) for at, status in threads.items())
                    resident[thread] = pages * mmap.PAGESIZE
        return ticks, runnable, resident

    def _threads(self, process: str) -> dict[str, list[bytes]]:
        threads = {}
        with self._open(f"{process}/task") as folder:
            for name in os.listdir(folder):
                with suppress(OSError):
                    threads[f"{process}/task/{name}"] = self._status(f"{process}/task/{name}")
        return threads

    def _own_memory(self, resident: dict[str, int]) -> int:
        """Pages that forks share count once. This is slow, so it is asked only near the limit."""
        total = 0
        for thread, size in resident.items():
            try:
                rollup = self._read(f"{thread}/smaps_rollup")
                total += sum(map(int, _OWN_MEMORY.findall(rollup))) * 1024
            except OSError:
                total += size
        return total

    def _status(self, thread: str) -> list[bytes]:
        """The fields of `stat` after the name, so that the state is at 0."""
        return self._read(f"{thread}/stat").rpartition(b")")[2].split()

    def _read(self, path: str) -> bytes:
        with self._open(path) as descriptor:
            return os.read(descriptor, 4096)

    @contextmanager
    def _open(self, path: str) -> Iterator[int]:
        descriptor = os.open(path, os.O_RDONLY, dir_fd=self._proc)
        try:
            yield descriptor
        finally:
            os.close(descriptor)
