"""The rules of `courses.access`, carried on to submissions and runs."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from courses import access
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.results.models import Run
from grading.submissions.models import Submission


def submission(request: HttpRequest, receipt: UUID) -> tuple[Membership, Assignment, Submission]:
    submissions = Submission.objects.select_related("team", "uploader", "grading__score")
    found = get_object_or_404(submissions, receipt=receipt)
    viewer, assignment = access.assignment(request, found.team.assignment_id)
    if not viewer.is_staff and not found.members.contains(viewer.user):
        raise PermissionDenied("This submission is someone else's. Only they and staff can see it.")
    return viewer, assignment, found


def run(viewer: Membership, of: Submission, key: UUID) -> Run:
    """To a student, a hidden run does not exist."""
    runs = of.grading.runs.select_related("revision")
    return get_object_or_404(runs if viewer.is_staff else runs.filter(public=True), key=key)


def sees_hidden_results(viewer: Membership, assignment: Assignment) -> bool:
    return viewer.is_staff or assignment.released_at is not None
