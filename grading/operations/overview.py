"""A course's waiting work, and the workers, faults and spending that bear on it."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from courses.rosters.models import Course
from grading.operations.actions import stopped_runs
from grading.queue.machine import live_workers
from grading.queue.models import UNSETTLED, Priority, Worker, WorkState
from grading.results.models import Run
from grading.spending import ledger
from grading.spending.models import Spend

_COLUMNS = {
    Priority.PUBLIC: "public",
    Priority.HIDDEN: "hidden",
    Priority.SUPERSEDED_PUBLIC: "superseded",
    Priority.SUPERSEDED_HIDDEN: "superseded",
    Priority.REGRADE: "regrade",
}


def overview(course: Course) -> dict[str, Any]:
    assignments = list(course.assignments.order_by("-due_at").only("title", "paused", "course"))
    runs = Run.objects.filter(assignment__in=[one.pk for one in assignments])
    counts = _unsettled_by_assignment(runs)
    waiting = sum(one.total() for one in counts.values())
    stopped = stopped_runs(runs)
    for assignment, number in stopped.values_list("assignment").annotate(Count("pk")):
        counts[assignment]["stopped"] = number
    faulty = runs.filter(state=WorkState.QUEUED, faults__gt=0) | stopped
    an_hour_ago = timezone.now() - timedelta(hours=1)
    lately = Spend.objects.filter(provider__course=course, at__gt=an_hour_ago)
    live = set(live_workers().values_list("pk", flat=True))
    return {
        "rows": [(one, dict(counts[one.pk])) for one in assignments],
        "waiting": waiting,
        "workers": [(one, one.pk in live) for one in Worker.objects.order_by("name")],
        "live_workers": len(live),
        "faults": faulty.values("last_fault").annotate(runs=Count("pk")).order_by("-runs")[:10],
        "providers": course.providers.order_by("pk"),
        "budget": course.budget,
        "spent_lately": ledger.total(lately),
    }


def _unsettled_by_assignment(runs: QuerySet[Run]) -> defaultdict[int, Counter[str]]:
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    unsettled = runs.filter(state__in=UNSETTLED).values_list("assignment", "state", "priority")
    for assignment, state, priority, number in unsettled.annotate(Count("pk")):
        column = _COLUMNS[Priority(priority)] if state == WorkState.QUEUED else state
        counts[assignment][column] += number
    return counts
