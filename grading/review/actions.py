"""What people decide and write about runs and source."""

import uuid
from collections.abc import Sequence

from django.db import transaction

from agentcore.errors import InputError
from agentcore.outcomes import Outcome
from agentcore.text import count
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import audit_entry, record
from courses.auditlog.models import AuditEntry
from courses.teams.models import TeamMember
from grading.results.models import Run
from grading.review.models import Cause, Comment, Decision, Filing
from grading.review.verdicts import apply_verdicts
from grading.submissions.models import Submission


def _attempts(runs: Sequence[Run]) -> dict[int, Run]:
    if not runs or not all(run.result_id for run in runs):
        raise InputError("This run has no result yet." if runs else "Tick at least one run.")
    return {run.result_id or 0: run for run in runs}


@transaction.atomic
def decide_runs(
    runs: Sequence[Run], *, actor: User, passed: bool, reason: str, upheld: list[int] | None = None
) -> None:
    """Settles undecided runs, or overturns verdicts. They are all of one assignment."""
    attempts = _attempts(runs)
    if not reason.strip():
        raise InputError("Say why the verdict is as you decide.")
    Decision.objects.bulk_create(
        Decision(attempt_id=pk, passed=passed, upheld=upheld, reason=reason, decider=actor)
        for pk in attempts
    )
    assignment = runs[0].grading.team.assignment
    names: dict[int, list[str]] = {run.grading.team_id: [] for run in runs}
    for member in TeamMember.objects.filter(team__in=names).select_related("user"):
        names[member.team_id].append(str(member.user))
    AuditEntry.objects.bulk_create(
        audit_entry(
            "decided a run in",
            assignment,
            actor=actor,
            course=assignment.course,
            run=f"{run.revision.name}, trial {run.trial}",
            of=", ".join(names[run.grading.team_id]),
            verdict=f"{run.reason.outcome} to {Outcome.PASS if passed else Outcome.FAIL}",
            reason=reason,
        )
        for run in attempts.values()
    )
    mark_reviewed(runs)
    apply_verdicts(attempts, "Staff decided one of its runs.")


def mark_reviewed(runs: Sequence[Run]) -> None:
    Filing.objects.filter(run__result__in=_attempts(runs)).update(reviewed=True)


@transaction.atomic
def give_cause(
    runs: Sequence[Run], *, actor: User, by_staff: bool, category: str, line: str
) -> None:
    attempts = _attempts(runs)
    if not by_staff and not all(run.public and run.has_failed for run in runs):
        raise InputError("Causes are for your public runs that did not pass.")
    Cause.objects.bulk_create(
        (
            Cause(
                attempt_id=pk,
                assignment_id=runs[0].assignment_id,
                by_staff=by_staff,
                category=category,
                line=line,
                author=actor,
            )
            for pk in attempts
        ),
        update_conflicts=True,
        unique_fields=["attempt", "by_staff"],
        update_fields=["category", "line", "author", "at"],
    )
    if by_staff:
        Filing.objects.filter(
            run__result__in=[pk for pk, run in attempts.items() if run.has_failed]
        ).update(reviewed=True)


def comment_on_runs(
    runs: Sequence[Run], *, actor: User, text: str, call: int | None = None, shared: bool = False
) -> None:
    batch = uuid.uuid4()
    Comment.objects.bulk_create(
        Comment(
            team_id=run.grading.team_id,
            attempt_id=pk,
            place=call,
            text=text,
            hidden=not run.is_open_to_students,
            shared=shared,
            batch=batch,
            author=actor,
        )
        for pk, run in _attempts(runs).items()
    )


def comment_on_source(
    submission: Submission, *, actor: User, text: str, path: str, line: int | None
) -> None:
    submission.team.comments.create(
        upload_digest=submission.digest, path=path, place=line, text=text, author=actor
    )


@transaction.atomic
def revise_comments(assignment: Assignment, batch: uuid.UUID, change: str, *, actor: User) -> str:
    """Shares, hides or deletes a comment, wherever it was written at the same time."""
    comments = Comment.objects.filter(team__assignment=assignment, batch=batch)
    if not (first := comments.first()):
        raise InputError("That comment has been deleted.")
    if change == "delete":
        done, places = "deleted", comments.delete()[0]
    else:
        done = "shared" if change == "share" else "hid"
        places = comments.update(shared=change == "share")
    about = {"text": first.text, "places": places}
    record(f"{done} a comment in", assignment, actor=actor, course=assignment.course, **about)
    return f"You {done} it in {count(places, 'place')}."
