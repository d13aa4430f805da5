from typing import Any

from django.db import transaction
from django.utils import timezone

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.models import Assignment, State, SuiteAgent
from courses.auditlog.actions import record, set_fields
from courses.budgets.amounts import Cap
from courses.rosters.models import Course

GRADING_FIELDS = (
    "task_set_version",
    "wants_suite",
    "suite_agent",
    "earlier",
    "named_files",
    "fixed_command",
    "provider",
    "trials",
    "with_probes",
    "pypi_packages",
    "npm_packages",
    "variables",
    "run_tokens",
    "run_dollars",
)


def reread(assignment: Assignment) -> None:
    """Call it first in a transaction. Those take turns, so nobody else changes it after this."""
    assignment.refresh_from_db()


def require_parts(assignment: Assignment) -> None:
    if not (assignment.wants_code or assignment.wants_suite or assignment.named_files):
        raise InputError(
            "It asks for nothing. Choose a task set, ask for a suite or a file, or add hidden "
            "tests under Materials."
        )
    own = assignment.runs_suite and assignment.suite_agent == SuiteAgent.EARLIER
    if own and not assignment.earlier:
        raise InputError("Choose the earlier assignment whose agent runs the suite, under Edit.")


def require_budgets(assignment: Assignment) -> None:
    if not assignment.provider:
        return
    priced = assignment.provider.input_price is not None
    caps = {
        "a run, under Edit": Cap(assignment.run_tokens, assignment.run_dollars),
        "a student, under Edit": assignment.student_cap,
        "the course, under Models": assignment.course.budget.cap,
    }
    problems = [
        f"A live model needs a budget for {where}." for where, cap in caps.items() if not cap
    ]
    if not priced and any(cap.dollars is not None for cap in caps.values()):
        problems.append("A budget in dollars needs the model's prices, under Models.")
    if problems:
        raise InputError(*problems)


def require_budgets_still_hold(course_id: int) -> None:
    """Call it after changing a course's budget or prices, in the same transaction."""
    for assignment in Assignment.objects.filter(course=course_id).exclude(state=State.DRAFT):
        require_budgets(assignment)


@transaction.atomic
def draft_assignment(course: Course, *, actor: User, **fields: Any) -> Assignment:
    assignment = course.assignments.create(**fields)
    _require_order(assignment)
    record("drafted", assignment, actor=actor, course=course, due=course.clock(assignment.due_at))
    return assignment


@transaction.atomic
def change_assignment(assignment: Assignment, *, actor: User, **fields: Any) -> None:
    reread(assignment)
    changed = {name: new for name, new in fields.items() if getattr(assignment, name) != new}
    if assignment.state != State.DRAFT and changed.keys() & set(GRADING_FIELDS):
        raise InputError("What decides verdicts is fixed once publishing starts.")
    if "points" in changed and assignment.stored_rubric:
        raise InputError("The points are the rubric's total. Change them there.")
    was_open = assignment.anyone_may_upload()
    details = set_fields(assignment, assignment.course, changed)
    _require_order(assignment)
    if assignment.released_at and not was_open and assignment.anyone_may_upload():
        raise InputError("Hidden results are released. Withdraw them before you reopen uploads.")
    if assignment.state != State.DRAFT:
        require_budgets(assignment)
    if details:
        details |= {"instructions": "edited"} if "instructions" in details else {}
        record("changed", assignment, actor=actor, course=assignment.course, **details)


def _require_order(assignment: Assignment) -> None:
    if assignment.opens_at and assignment.opens_at > assignment.due_at:
        raise InputError("It must open before it is due.")
    if assignment.cutoff_at and assignment.cutoff_at < assignment.due_at:
        raise InputError("The cut-off, under Late work, cannot come before the due date.")


@transaction.atomic
def release_results(assignment: Assignment, *, actor: User, while_open: bool = False) -> None:
    reread(assignment)
    if not assignment.is_published:
        raise InputError("This assignment is not published.")
    if assignment.anyone_may_upload() and not while_open:
        raise InputError(
            "Students can still upload, so they could tune their agents to the hidden results. "
            "Wait until the cut-off and every extension have passed, or choose to release anyway."
        )
    assignment.released_at = timezone.now()
    assignment.first_released_at = assignment.first_released_at or assignment.released_at
    assignment.save(update_fields=["released_at", "first_released_at"])
    early = {"uploads": "still open"} if assignment.anyone_may_upload() else {}
    record("released results of", assignment, actor=actor, course=assignment.course, **early)


@transaction.atomic
def reveal_tasks(assignment: Assignment, *, actor: User, understood: bool) -> None:
    reread(assignment)
    if not assignment.released_at or assignment.anyone_may_upload():
        raise InputError("Release the results first, and wait until nobody can upload.")
    hidden = assignment.listings.filter(public=False).values("revision")
    for other in assignment.course.assignments.exclude(pk=assignment.pk):
        shares = other.listings.filter(public=False, revision__in=hidden).exists()
        if shares and (not other.is_published or other.anyone_may_upload()):
            raise InputError(f"{other} has the same hidden tasks, and has not closed.")
    if not understood:
        raise InputError("Tick the box to confirm that these tasks need no longer be secret.")
    assignment.revealed_at = timezone.now()
    assignment.save(update_fields=["revealed_at"])
    record("revealed hidden tasks of", assignment, actor=actor, course=assignment.course)


@transaction.atomic
def withdraw_results(assignment: Assignment, *, actor: User) -> None:
    assignment.released_at = assignment.revealed_at = None
    assignment.save(update_fields=["released_at", "revealed_at"])
    record("withdrew results of", assignment, actor=actor, course=assignment.course)
