from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from agentcore import archives
from agentcore.agents import settings_named_in
from agentcore.errors import InputError
from agentcore.text import printable
from agentcore.trees import Tree
from courses.accounts.models import User
from courses.assignments.actions import require_budgets, require_parts
from courses.assignments.models import Assignment, Counts
from courses.auditlog.actions import record
from courses.teams.actions import team_of
from grading.grades.settling import settle
from grading.results.actions import grading_for
from grading.results.models import Grading, Run
from grading.results.planning import reorder
from grading.submissions.allowance import require_attempt
from grading.submissions.intake import take_in
from grading.submissions.models import Submission


def submit(
    assignment: Assignment,
    *,
    actor: User,
    file_name: str,
    stream: IO[bytes],
    chosen: dict[str, Any] | None = None,
    confirmed: bool = False,
    as_sample: bool = False,
) -> Submission:
    """Returns once the upload is on the disk. One that is refused leaves no row.

    `chosen` is from the upload form. Without the form, it is what was last chosen there
    and is not in the upload's agent.yaml.
    `confirmed` lets a late upload replace an earlier one.
    Staff upload samples, which a draft or a closed assignment takes too.
    """
    uploaded_at = timezone.now()
    if not (as_sample or assignment.is_open_for(actor, uploaded_at)):
        raise InputError("This assignment is closed, so the upload was not accepted.")
    if not assignment.is_published:
        require_parts(assignment)
        require_budgets(assignment)
    upload = archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS)
    notes: list[str] = []
    if chosen is None:
        chosen, notes = _carried_over(assignment, actor, upload)
    handed_in = take_in(assignment, upload, chosen, _earlier_grading(assignment, actor))

    with transaction.atomic():
        if User.objects.filter(erased_at__gte=uploaded_at).exists():
            # If they had the same files, those may have been deleted since they were stored.
            earlier = _earlier_grading(assignment, actor)
            handed_in = take_in(assignment, upload, chosen, earlier)
        team = team_of(assignment, actor)
        if not as_sample:
            files = handed_in.digest, handed_in.agent_digest
            require_attempt(team, assignment, files, uploaded_at)
        grading = grading_for(team, assignment, handed_in)
        notes += handed_in.notes
        if first := grading.submissions.order_by("number").first():
            notes.append(f"These files are the same as in {first}, so its results stand.")
        submission = team.submissions.create(
            number=team.submissions.aggregate(last=Max("number", default=0))["last"] + 1,
            uploader=actor,
            uploaded_at=uploaded_at,
            file_name=printable(file_name)[:255],
            digest=handed_in.digest,
            chosen=chosen,
            notes=notes,
            grading=grading,
        )
        submission.members.set(members := list(team.members.values_list("user", flat=True)))
        if confirmed or as_sample:
            submission.picks.create(actor=actor, at=uploaded_at)
        settle(assignment.course, assignment, members)
        if submission.number > 1:
            reorder(Run.objects.filter(team=team))
        record("uploaded", submission, actor=actor, course=assignment.course, to=assignment.title)
    return submission


def last_chosen(assignment: Assignment, user: User) -> dict[str, Any]:
    own = user.submissions.filter(team__assignment=assignment).order_by("uploaded_at")
    return own.values_list("chosen", flat=True).last() or {}


def _carried_over(
    assignment: Assignment, user: User, upload: Tree
) -> tuple[dict[str, Any], list[str]]:
    """The settings that an upload keeps from the form, and the note that says so."""
    last = last_chosen(assignment, user)
    in_file = settings_named_in(upload) if last else set()
    if not (kept := {name: value for name, value in last.items() if name not in in_file}):
        return {}, []
    return kept, [
        f"This keeps what you last chose on the assignment's page for: {', '.join(kept)}. "
        "To change that, upload there or set it in agent.yaml."
    ]


def _earlier_grading(assignment: Assignment, user: User) -> Grading | None:
    if not (earlier := assignment.earlier):
        return None
    own = user.submissions.filter(team__assignment=earlier).order_by("uploaded_at", "pk")
    if earlier.counts == Counts.BEST and not earlier.released_at:
        # Which is the best rests on hidden tasks.
        found = own.attempts().last()
    else:
        found = own.filter(grades__user=user).last()
    return found.grading if found else None
