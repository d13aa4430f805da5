"""The whole class's standing, whichever page of it is shown."""

from typing import Any

from django.db.models import Avg, Count, Q

from agentcore.outcomes import Reason
from courses.assignments.models import Assignment
from grading.results.models import Hidden, Purpose, Run
from grading.submissions.models import Submission


def class_totals(assignment: Assignment) -> dict[str, Any]:
    deferred = Q(grading__hidden=Hidden.NOT_WANTED)
    counting = Submission.objects.of_students(assignment).counting()
    totals = counting.aggregate(
        submitted=Count("pk"),
        scored=Count("grading__score__points"),
        mean=Avg("grading__score__points"),
        deferred=Count("pk", filter=deferred),
        grading=Count(
            "pk",
            filter=Q(grading__public_summary__isnull=True)
            | Q(~deferred, grading__hidden_summary__isnull=True),
        ),
    )
    undriven = Run.objects.filter(
        grading__submissions__in=counting, purpose=Purpose.TASK, stored_reason=Reason.MISSING_TOOL
    )
    return totals | {"undriven": undriven.values("grading").distinct().count()}
