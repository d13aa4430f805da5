"""The whole class's standing, whichever page of it is shown."""

from typing import Any

from django.db.models import Avg, Count, Q

from agentcore.outcomes import Reason
from courses.assignments.models import Assignment
from courses.rosters.models import Role, Standing
from grading.results.models import Hidden, Purpose, Run
from grading.submissions.models import Submission


def class_totals(assignment: Assignment) -> dict[str, Any]:
    deferred = Q(grading__hidden=Hidden.NOT_WANTED)
    counting = Submission.objects.counting().filter(
        team__assignment=assignment,
        members__memberships__course=assignment.course,
        members__memberships__role=Role.STUDENT,
        members__memberships__standing__in=(Standing.INVITED, Standing.ACTIVE),
    )
    totals = counting.aggregate(
        submitted=Count("pk"),
        scored=Count("grading__score"),
        mean=Avg("grading__score__share") * assignment.points,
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
