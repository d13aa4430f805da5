"""What the worker's machine has to spare, and what it tells the site of that."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import psutil
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from agentcore.limits import MB
from grading.queue.models import Work, Worker

_USUAL_RUN_MB = 100
# More than one for each core, since a run also waits for the worker's own turns.
_BUSY_FOR_A_CORE = 4
BEAT_SECONDS = 10


def free_mb() -> int:
    """In a container or a service, its own limit may be nearer than the host's."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError, IndexError):
        own = Path("/proc/self/cgroup").read_text().split("0::/")[1].strip()
        group = Path("/sys/fs/cgroup", own)
        held = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        used = sum(int(held[name]) for name in ("anon", "shmem"))
        free = min(free, int((group / "memory.max").read_text()) - used)
    return max(free // MB, 0)


def free_slots(started: int) -> int:
    """There is always room for one run to grow to its limit, and an idle worker takes one."""
    by_memory = (free_mb() - settings.RUN_LIMITS.memory_mb) // _USUAL_RUN_MB
    return min(settings.WORKER_SLOTS - started, max(by_memory, not started))


def spare_cores(held: Iterable[Work]) -> int:
    """In runs. Those that wait for a model or sleep want none."""
    wanted = sum(work.demand.cores if work.demand else 1 for work in held)
    return int(_BUSY_FOR_A_CORE * settings.CORES - wanted)


def _own_name() -> str:
    return f"{socket.gethostname()[:180]}:{os.getpid()}"


def report(running: int, starts_cold: bool) -> None:
    now = timezone.now()
    said = {"cores": settings.CORES, "slots": settings.WORKER_SLOTS, "free_mb": free_mb()}
    fields = {"seen_at": now, "running": running, "starts_cold": starts_cold, **said}
    if not Worker.objects.filter(name=_own_name()).update(**fields):
        Worker.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()
        Worker.objects.create(name=_own_name(), **fields)


def sign_off() -> None:
    Worker.objects.filter(name=_own_name()).delete()


def live_workers() -> QuerySet[Worker]:
    silence = timedelta(seconds=BEAT_SECONDS + settings.LEASE_SECONDS)
    return Worker.objects.filter(seen_at__gt=timezone.now() - silence)
