from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from agentcore import archives
from agentcore.agents import load_agent
from agentcore.errors import InputError
from agentcore.text import printable
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.files import store_tree
from courses.teams.actions import locked_team
from grading.results.actions import grading_for
from grading.submissions.models import Submission


def submit_agent(
    assignment: Assignment,
    *,
    actor: User,
    file_name: str,
    stream: IO[bytes],
    chosen: dict[str, Any] | None = None,
) -> Submission:
    """Returns once the upload is on the disk. One that is refused leaves no row."""
    uploaded_at = timezone.now()
    if not assignment.is_open(uploaded_at):
        raise InputError("This assignment is closed, so the upload was not accepted.")
    agent = load_agent(archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS), chosen)
    digest = store_tree(agent.files)

    with transaction.atomic():
        team = locked_team(assignment, actor)
        grading = grading_for(team, assignment, digest)
        notes = list(agent.notes)
        if first := grading.submissions.order_by("number").first():
            notes.append(f"These files are the same as in {first}, so its results stand.")
        submission = team.submissions.create(
            number=team.submissions.count() + 1,
            uploader=actor,
            uploaded_at=uploaded_at,
            file_name=printable(file_name)[:255],
            digest=digest,
            chosen=chosen or {},
            notes=notes,
            grading=grading,
        )
        submission.members.set(team.members.values_list("user", flat=True))
        record("uploaded", submission, actor=actor, course=assignment.course, to=assignment.title)
    return submission
