"""Which queued runs may start now. All workers decide from the same rows, one at a time.

Runs wait in lanes, one for each assignment's scripted runs and one for its live ones, so that a
lane that is paused or short of money is passed over without reading it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from courses.assignments.models import Assignment
from courses.budgets.models import Budget
from courses.providers.models import Provider
from grading.queue import leases, machine
from grading.queue.models import UNSETTLED, Priority, WorkState
from grading.results.models import Run
from grading.spending.ledger import most_for

_LAST_CHANCE = leases.MOST_LOST_LEASES - 1
_WATCHED = Q(public=True, priority__lt=Priority.REGRADE)  # No student sees a regrade's wait.


class _Lane(NamedTuple):
    course: int
    assignment: int
    live: bool


def in_the_way(held: Sequence[Run]) -> list[Run]:
    """Hidden runs of a team whose public runs are waiting.

    Two programs on one host can always signal to each other, so a team's hidden runs never overlap
    the public ones whose output it reads. Nor may those wait, or their wait would tell how long a
    hidden run chose to take. Only on the scripted model, where starting again gains nothing.
    """
    hidden = [run for run in held if not run.public and not run.live]
    if not hidden:
        return []
    own = Run.objects.filter(team__in={run.team_id for run in hidden})
    waiting = set(own.filter(_WATCHED, state=WorkState.QUEUED).values_list("team", flat=True))
    return [run for run in hidden if run.team_id in waiting]


def claim_runs(free: int, held: Sequence[Run]) -> list[Run]:
    room = _Room(free, held)
    if not (room.for_anything and (lanes := _lanes())):
        return []
    with transaction.atomic():
        ready, gate = room.narrowed(_ready()), _Gate()
        heads = {lane: _head(ready, lane, room.for_anything) for lane in lanes}
        courses = {lane.assignment: lane.course for lane in lanes}
        served = Counter(courses.get(run.assignment_id) for run in held)
        chosen = []
        while heads := {lane: runs for lane, runs in heads.items() if runs}:
            lane = min(
                heads,
                key=lambda one: (heads[one][-1].priority, served[one.course], heads[one][-1].pk),
            )
            if not room.fits(run := heads[lane].pop()):
                continue
            if (provider := run.live_provider) and not gate.admits(run, provider):
                del heads[lane]
                continue
            room.take(run)
            served[lane.course] += 1
            chosen.append(run)
        return leases.lease(Run, chosen)


def _lanes() -> list[_Lane]:
    def has(live: bool) -> Exists:
        return Exists(
            Run.objects.filter(state=WorkState.QUEUED, assignment=OuterRef("pk"), live__in=[live])
        )

    rows = Assignment.objects.filter(paused=False).values_list(
        "course", "pk", has(False), has(True)
    )
    return [
        _Lane(course, pk, live)
        for course, pk, *waiting in rows
        for live in (False, True)
        if waiting[live]
    ]


def _ready() -> QuerySet[Run]:
    own = Run.objects.filter(team=OuterRef("team"))
    public_waits = Exists(
        own.filter(_WATCHED | Q(public=True, state=WorkState.RUNNING), state__in=UNSETTLED)
    )
    hidden_runs = Exists(own.filter(state=WorkState.RUNNING, public=False))
    runs = leases.waiting(Run.objects.all())
    return runs.exclude(public_waits, public=False).exclude(hidden_runs, public=True)


def _head(ready: QuerySet[Run], lane: _Lane, most: int) -> list[Run]:
    """Its first runs, the very first last."""
    own = ready.filter(assignment=lane.assignment, live__in=[lane.live])
    related: Any = own.select_related("revision", "grading__provider" if lane.live else "grading")
    return list(related[:most])[::-1]


class _Room:
    """What this worker can take beside what it has."""

    def __init__(self, free: int, held: Sequence[Run]) -> None:
        self._free = free
        # A student never waits behind other work: that neither counts, nor takes every slot.
        self._cores_for_urgent = machine.spare_cores(run for run in held if self._is_urgent(run))
        self._cores = machine.spare_cores(held)
        others = sum(not self._is_urgent(run) for run in held)
        self._others = settings.WORKER_SLOTS - settings.WORKER_SLOTS // 4 - others
        self._of_teams = Counter(run.team_id for run in held)
        self._most_lost = max((run.leases_lost for run in held), default=0)

    @staticmethod
    def _is_urgent(run: Run) -> bool:
        return run.priority <= Priority.PUBLIC

    @property
    def for_anything(self) -> int:
        return max(min(self._free, self._cores_for_urgent), 0)

    def _has_its_share(self, team: int) -> bool:
        return self._of_teams[team] >= max(settings.WORKER_SLOTS // 2, 8)

    def _most_leases_lost(self) -> int:
        """A run on its last lease is kept apart from every other that may have ended a worker."""
        return {0: _LAST_CHANCE, _LAST_CHANCE: 0}.get(self._most_lost, _LAST_CHANCE - 1)

    def narrowed(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        if min(self._cores, self._others) <= 0:
            runs = runs.filter(priority__lte=Priority.PUBLIC)
        if self._most_lost:
            runs = runs.filter(leases_lost__lte=self._most_leases_lost())
        full = list(filter(self._has_its_share, self._of_teams))
        return runs.exclude(team__in=full) if full else runs

    def fits(self, run: Run) -> bool:
        return bool(
            self.for_anything
            and (self._is_urgent(run) or min(self._cores, self._others) > 0)
            and run.leases_lost <= self._most_leases_lost()
            and not self._has_its_share(run.team_id)
        )

    def take(self, run: Run) -> None:
        self._free -= 1
        self._cores -= 1
        self._cores_for_urgent -= self._is_urgent(run)
        self._others -= not self._is_urgent(run)
        self._of_teams[run.team_id] += 1
        self._most_lost = max(self._most_lost, run.leases_lost)


class _Gate:
    """A run makes one call at a time, so limiting a provider's runs limits its calls."""

    def __init__(self) -> None:
        self._budgets: dict[int, Budget] = {}
        self._active: dict[int, list[Run]] = defaultdict(list)

    def admits(self, run: Run, provider: Provider) -> bool:
        if provider.trouble:
            return False
        if (course := provider.course_id) not in self._budgets:
            self._budgets[course] = Budget.objects.get(course=course)
            running = Run.objects.filter(
                state=WorkState.RUNNING, live=True, assignment__course=course
            )
            needed = ("live", "grading__stored_limits", "grading__provider")
            self._active[course] += running.select_related("grading__provider").only(*needed)
        budget, active = self._budgets[course], self._active[course]
        if sum(other.live_provider == provider for other in active) >= provider.concurrency:
            return False
        if not budget.cap.covers(budget.spent + most_for([*active, run])):
            return False
        active.append(run)
        return True
