"""Changes to what a grade rests on, other than its runs and its rubric. None reruns anything."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from agentcore.errors import InputError
from agentcore.text import points_text
from courses.accounts.models import User
from courses.assignments.actions import change_assignment, reread
from courses.assignments.models import Assignment, Counts
from courses.auditlog.actions import record
from courses.rosters.actions import change_course
from courses.rosters.models import Course
from grading.grades.settling import settle
from grading.judge.sentences import with_sentences
from grading.results.models import Grading, Run
from grading.results.planning import reorder
from grading.review.verdicts import apply_verdicts
from grading.rubrics.scoring import rescore
from grading.submissions.models import Submission


@transaction.atomic
def edit_assignment(assignment: Assignment, *, actor: User, **fields: Any) -> None:
    counted = Assignment.objects.get(pk=assignment.pk).rubric_checks_count
    change_assignment(assignment, actor=actor, **fields)
    if counted != assignment.rubric_checks_count:
        why = f"The tasks' rubric checks {'no longer' if counted else 'now'} count."
        apply_verdicts(
            set(with_sentences(assignment.runs.all()).values_list("result", flat=True)), why
        )
    if not assignment.is_published:  # A draft's rubric follows its parts and points.
        rescore(Grading.objects.filter(team__assignment=assignment))
    settle(
        assignment.course, why="A deadline, or the rule for late work or for what counts, changed."
    )


@transaction.atomic
def edit_course(course: Course, *, actor: User, **fields: Any) -> None:
    change_course(course, actor=actor, **fields)
    settle(course, why="The course's slip days or time zone changed.")


@transaction.atomic
def grant_extension(
    assignment: Assignment,
    user: User,
    due_at: datetime | None,
    *,
    actor: User,
    reason: str = "",
    despite_release: bool = False,
) -> None:
    """With no date, it ends the student's extension."""
    reread(assignment)
    course = assignment.course
    reopens = assignment.window.extended_to(due_at).closes_at > timezone.now()
    if due_at is None:
        assignment.extensions.filter(user=user).delete()
    elif due_at <= assignment.due_at:
        raise InputError("An extension must end after the due date.")
    elif reopens and assignment.revealed_at:
        raise InputError("The hidden tasks are revealed, so uploads cannot open again.")
    elif reopens and assignment.released_at and not despite_release:
        raise InputError(
            "Results are released, so each new upload would show them its hidden results. An "
            "instructor can tick the box to allow that."
        )
    else:
        assignment.extensions.update_or_create(user=user, defaults={"due_at": due_at})
    details = {
        "to": assignment.title,
        "due": course.clock(due_at),
        "reason": reason or "none given",
    }
    action = "gave an extension to" if due_at else "ended the extension of"
    record(action, user, actor=actor, course=course, **details)
    settle(course, assignment, [user.pk], "An extension changed the deadline.")


@transaction.atomic
def override_grade(
    assignment: Assignment,
    user: User,
    *,
    actor: User,
    reason: str,
    points: float | None = None,
    excused: bool = False,
) -> None:
    """With neither points nor an excuse, the grade is worked out as usual again."""
    if not reason.strip():
        raise InputError("Say why.")
    points = None if excused else points
    assignment.overrides.create(
        user=user, points=points, excused=excused, reason=reason, actor=actor
    )
    result = "excused" if excused else "as worked out" if points is None else points_text(points)
    details = {"in": assignment.title, "grade": result, "reason": reason}
    record("overrode the grade of", user, actor=actor, course=assignment.course, **details)
    settle(assignment.course, assignment, [user.pk], f"Staff decided: {reason}")


def may_pick(assignment: Assignment, submission: Submission, user: User, for_staff: bool) -> bool:
    """A late upload can be confirmed after uploads close, but not once its points are known."""
    if assignment.released_at and not (for_staff or assignment.is_open_for(user)):
        return False
    if assignment.grades.filter(unconfirmed=submission).exists():
        return True
    may_still = for_staff or assignment.is_open_for(user)
    is_other = submission.grading.reached_model and not submission.grades.exists()
    return assignment.counts == Counts.PICK and may_still and is_other


@transaction.atomic
def pick_submission(submission: Submission, *, actor: User, for_staff: bool = False) -> None:
    assignment = submission.team.assignment
    if not may_pick(assignment, submission, actor, for_staff):
        raise InputError("This submission cannot be chosen now.")
    submission.picks.create(actor=actor)
    details = {"by": str(submission.uploader), "in": assignment.title}
    record("chose", submission, actor=actor, course=assignment.course, **details)
    members = list(submission.members.values_list("pk", flat=True))
    settle(assignment.course, assignment, members, f"{str(submission).capitalize()} was chosen.")
    reorder(Run.objects.filter(team=submission.team_id))
