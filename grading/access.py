"""The rules of `courses.access`, carried on to submissions and runs."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from courses import access
from courses.assignments.models import Assignment
from courses.rosters.models import Membership, Role
from grading.results.models import Grading, Purpose, Run
from grading.submissions.models import Submission


def submission(
    request: HttpRequest, receipt: UUID, at_least: Role = Role.STUDENT
) -> tuple[Membership, Assignment, Submission]:
    submissions = Submission.objects.select_related("team", "uploader", "grading__score")
    found = get_object_or_404(submissions, receipt=receipt)
    viewer, assignment = access.assignment(request, found.team.assignment_id, at_least)
    if not viewer.is_staff and not found.members.contains(viewer.user):
        raise PermissionDenied("This submission is someone else's. Only they and staff can see it.")
    found.team.assignment = assignment
    return viewer, assignment, found


def openable_runs(viewer: Membership, grading: Grading, revealed: bool = False) -> QuerySet[Run]:
    """A student's task could make the course's agent print its own source."""
    runs = grading.runs.exclude(purpose=Purpose.AUDIT)
    if viewer.is_staff:
        return runs
    runs = runs.filter(Q(public=True) | Q(purpose=Purpose.TASK) if revealed else Q(public=True))
    return runs.exclude(purpose=Purpose.SUITE) if grading.contents.private_agent else runs


def run(viewer: Membership, of: Submission, key: UUID) -> Run:
    """To a student, a hidden run does not exist until the tasks are revealed."""
    grading = of.grading
    if viewer.is_staff:
        grading = of.other_gradings(with_previews=True).filter(runs__key=key).first() or grading
    runs = openable_runs(viewer, grading, of.team.assignment.revealed_at is not None)
    return get_object_or_404(runs.select_related("revision"), key=key)


def sees_hidden_results(viewer: Membership, assignment: Assignment) -> bool:
    return viewer.is_staff or assignment.released_at is not None


def runs_beside(viewer: Membership, of: Submission, run: Run) -> QuerySet[Run]:
    """Those of the same agent and purpose that the viewer may open, with `run` among them."""
    runs = openable_runs(viewer, run.grading, of.team.assignment.revealed_at is not None)
    return runs.filter(purpose=run.purpose, agent_digest=run.agent_digest)
