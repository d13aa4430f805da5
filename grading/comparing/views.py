from uuid import UUID

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from grading import access
from grading.comparing.sides import side_by_side
from grading.submissions.models import Submission

_MOST_OFFERED = 500


def compare(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, assignment, second = access.submission(request, receipt)
    others = Submission.objects.filter(team__assignment__course=viewer.course).exclude(pk=second.pk)
    if not (assignment.task_set_version_id and assignment.wants_suite):
        others = others.filter(
            Q(team__assignment__wants_suite=True)
            if assignment.wants_suite
            else Q(team__assignment__task_set_version__isnull=False)
        )
    own = Q(members__in=second.members.all() if viewer.is_staff else [viewer.user])
    classmates = Submission.objects.counting().filter(team__assignment=assignment)
    offered = [
        list(
            found.select_related("uploader", "team__assignment")
            .distinct()
            .order_by("-uploaded_at")[:_MOST_OFFERED]
        )
        for found in (others.filter(own), others.filter(pk__in=classmates).exclude(own))[
            : 1 + viewer.is_staff
        ]
    ]
    choices = [one for some in offered for one in some]
    first = next((one for one in offered[0] if one.uploaded_at < second.uploaded_at), None)
    if chosen := request.GET.get("with"):
        try:
            _, its_assignment, first = access.submission(request, UUID(chosen))
        except ValueError:
            raise Http404 from None
        if its_assignment.course_id != viewer.course_id:
            raise Http404
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "first": first and _named(first),
        "second": _named(second),
        "choices": list(map(_named, choices)),
        "sides": first and side_by_side(viewer, first.grading, second.grading),
    }
    return render(request, "grading/compare.html", context)


def _named(submission: Submission) -> dict[str, object]:
    name = f"{submission.team.assignment}, {submission} by {submission.uploader}"
    return {"receipt": submission.receipt, "name": name}
