"""Where a student stands in the queue."""

from django.db.models import Q

from grading.queue.models import WorkState
from grading.results.models import Grading, Run


def uploads_ahead(grading: Grading) -> int | None:
    """In its own assignment, and None once it has begun. Hidden runs are no part of the count."""
    own = grading.runs.filter(public=True)
    first = own.order_by("pk").first()
    if not first or own.filter(state=WorkState.RUNNING) or first.state != WorkState.QUEUED:
        return None
    earlier = Q(turn__lt=first.turn) | Q(turn=first.turn, pk__lt=first.pk)
    ahead = Run.objects.filter(
        Q(priority__lt=first.priority) | Q(earlier, priority=first.priority),
        state=WorkState.QUEUED,
        assignment=first.assignment_id,
        priority__lte=first.priority,
        public=True,
    )
    return ahead.values("grading").distinct().count()
