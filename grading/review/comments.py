"""Which comments a viewer may read, and those that staff can use again."""

from django.db.models import Count, Max, Q, QuerySet

from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.results.models import Run
from grading.review.models import Comment
from grading.submissions.models import Submission

_MOST_OFFERED = 40


def readable(viewer: Membership, assignment: Assignment) -> QuerySet[Comment]:
    comments = Comment.objects.select_related("author").order_by("pk")
    if viewer.is_staff:
        return comments
    return (
        comments.filter(Q(hidden=False) | Q(shared=True))
        if assignment.released_at
        else comments.none()
    )


def on_submission(viewer: Membership, submission: Submission) -> list[dict[str, object]]:
    """Each text once. A student learns nothing of where one on a hidden run was written."""
    assignment = submission.team.assignment
    runs = Run.objects.filter(grading=submission.grading_id)
    comments = list(
        readable(viewer, assignment).filter(
            Q(attempt__in=runs.values("result")) | Q(upload_digest=submission.digest),
            team=submission.team_id,
        )
    )
    commented = runs.filter(result__in=[one.attempt_id for one in comments if one.attempt_id])
    places = {
        row[0]: row[1:]
        for row in commented.values_list("result", "key", "revision__name", "trial", "public")
    }
    found: dict[str, dict[str, object]] = {}
    for one in comments:
        where: dict[str, object] | None = {"path": one.path, "place": one.place}
        if one.attempt_id:
            key, task, trial, public = places[one.attempt_id]
            where = {"key": key, "task": task, "trial": trial, "place": one.place}
            one.hidden |= not public  # A regrade may have hidden its task since.
        if one.hidden and not viewer.is_staff:
            if not one.shared:
                continue
            where = None
        entry = found.setdefault(one.text, {"text": one.text, "places": [], "hidden": False})
        entry["hidden"] = entry["hidden"] or not where
        if where:
            entry["places"].append(where)  # type: ignore[attr-defined]
    return list(found.values())


def reusable_comments(assignment: Assignment) -> list[dict[str, object]]:
    """The most used first."""
    own = Comment.objects.filter(team__assignment=assignment).values("text")
    counted = own.annotate(
        uses=Count("batch", distinct=True),
        last=Max("pk"),
        secret=Count("pk", filter=Q(hidden=True, shared=False)),
    )
    return [dict(one) for one in counted.order_by("-uses", "-last")[:_MOST_OFFERED]]


def reusable_causes(assignment: Assignment) -> list[str]:
    own = assignment.causes.filter(by_staff=True)
    counted = own.values("line").annotate(uses=Count("pk")).order_by("-uses", "line")
    return [one["line"] for one in counted[:_MOST_OFFERED]]
