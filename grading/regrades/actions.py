import copy
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.tasksets.models import TaskSetVersion
from grading.grades.models import Grade, Progress
from grading.grades.moves import Impact, impact_of
from grading.grades.settling import settle, settle_gradings, standings_of
from grading.publishing.actions import queue_proofs, soundness_of
from grading.queue.models import WorkState
from grading.regrades.models import Regrade, RegradeState
from grading.results.actions import move_on, successor
from grading.results.models import Grading, Hidden, Run
from grading.rubrics.rubric import require_fit, rubric_of
from grading.submissions.models import Submission

_TERMS = ("task_set_version_id", "stored_materials", "stored_limits", "extra_trials", "edition")
OPEN = (RegradeState.PROVING, RegradeState.PREVIEW)


def under(regrade: Regrade) -> Assignment:
    """The assignment as it would be. It is never saved."""
    assignment = copy.copy(regrade.assignment)
    for name, value in regrade.terms.items():
        setattr(assignment, name, value)
    return assignment


@transaction.atomic
def start_regrade(
    assignment: Assignment,
    *,
    actor: User,
    reason: str,
    version: TaskSetVersion | None = None,
    tests: dict[str, str] | None = None,
    redrawn: Sequence[str] = (),
    extra_trials: int | None = None,
    student: User | None = None,
) -> Regrade:
    """Changed tasks and those in `redrawn` run again. Every other run keeps its result."""
    reread(assignment)
    if not assignment.is_published:
        raise InputError("This assignment is not published, so change it under Edit.")
    if assignment.regrades.filter(state__in=OPEN).exists():
        raise InputError("Apply or discard the regrade that is under way first.")
    old = {name: getattr(assignment, name) for name in _TERMS}
    terms = dict(old)
    if version and version != assignment.task_set_version:
        limits = assignment.limits_under(version.plan).model_dump()
        terms |= {"task_set_version_id": version.pk, "stored_limits": limits}
    if tests:
        terms["stored_materials"] = assignment.stored_materials | {"tests": tests}
    if extra_trials is not None:
        terms["extra_trials"] = extra_trials
    if terms == old and not redrawn:
        raise InputError("Nothing would be run again. Choose a newer version, or what to rerun.")
    if student and not student.submissions.filter(team__assignment=assignment).exists():
        raise InputError(f"{student} has handed nothing in.")
    regrade = assignment.regrades.create(
        student=student,
        reason=reason,
        redrawn=list(redrawn),
        terms=terms,
        old_terms=old,
        actor=actor,
    )
    if not student:
        regrade.terms["edition"] = regrade.pk
        regrade.save()
    require_fit(rubric_of(assignment), under(regrade))
    _record("asked for a", regrade, actor)
    queue_proofs(under(regrade))
    conclude_proving(assignment)
    return regrade


def conclude_proving(assignment: Assignment) -> None:
    for regrade in assignment.regrades.filter(state=RegradeState.PROVING):
        terms = under(regrade)
        if (sound := soundness_of(terms)) is None:
            continue
        regrade.state = RegradeState.PREVIEW if sound else RegradeState.UNSOUND
        regrade.save()
        submissions = Submission.objects.in_play().filter(team__assignment=assignment)
        if regrade.student:
            submissions = submissions.filter(members=regrade.student)
        if sound:
            olds = Grading.objects.filter(pk__in=submissions.values("grading")).order_by("pk")
            Grading.objects.bulk_create(
                successor(
                    old, terms, **_own_terms(old, regrade), regrade=regrade, redrawn=regrade.redrawn
                )
                for old in olds.defer("public_summary", "hidden_summary", "feedback")
            )
            move_on(regrade.gradings.all())


def _own_terms(old: Grading, regrade: Regrade) -> dict[str, Any]:
    """What one student's regrade gave them stays theirs, unless this one changes it."""
    if old.edition != regrade.old_terms["edition"]:
        return {}
    goes_with = {
        "task_set_version_id": ("task_set_version_id", "stored_limits"),
        "stored_materials": ("stored_contents",),
        "extra_trials": ("extra_trials",),
    }
    unchanged = (term for term in goes_with if regrade.terms[term] == regrade.old_terms[term])
    return {name: getattr(old, name) for term in unchanged for name in goes_with[term]}


def unfinished(regrade: Regrade) -> QuerySet[Grading]:
    hidden_waits = Q(hidden_summary__isnull=True) & ~Q(hidden=Hidden.NOT_WANTED)
    return regrade.gradings.filter(Q(public_summary__isnull=True) | hidden_waits)


def preview(regrade: Regrade) -> Impact:
    new = standings_of(regrade.gradings.all(), as_current=True)
    swaps = {old: new[pk] for pk, old in regrade.gradings.values_list("pk", "replaces") if old}
    return impact_of(regrade.assignment, lambda now: now | swaps, regrade.assignment.points)


@transaction.atomic
def apply_regrade(regrade: Regrade, *, actor: User) -> None:
    _take(regrade, [RegradeState.PREVIEW], RegradeState.APPLIED)
    if unfinished(regrade).exists():
        raise InputError("Wait until its runs have finished.")
    if regrade.gradings.exclude(cancelled="").exists():
        raise InputError("Some of its runs were cancelled. Retry them under Queue, or discard it.")
    require_fit(rubric_of(regrade.assignment), under(regrade))
    effect = preview(regrade).summary
    for new in regrade.gradings.all():
        Submission.objects.filter(grading=new.replaces_id or 0).update(grading=new)
    _adopt(regrade, regrade.terms, f"Regraded: {regrade.reason}")
    _record("applied a", regrade, actor, effect=effect)


@transaction.atomic
def discard_regrade(regrade: Regrade, *, actor: User) -> None:
    _take(regrade, OPEN, RegradeState.DISCARDED)
    regrade.gradings.filter(hidden=Hidden.WANTED).update(hidden=Hidden.NOT_WANTED)
    regrade.gradings.update(due_at=None)
    waiting = Run.objects.filter(state__in=(WorkState.QUEUED, WorkState.HELD))
    waiting.filter(grading__regrade=regrade).update(state=WorkState.CANCELLED)
    _record("discarded a", regrade, actor)


@transaction.atomic
def undo_regrade(regrade: Regrade, *, actor: User) -> None:
    _take(regrade, [RegradeState.APPLIED], RegradeState.UNDONE)
    later = regrade.assignment.regrades.filter(pk__gt=regrade.pk)
    if later.filter(state__in=(*OPEN, RegradeState.APPLIED)).exists():
        raise InputError("Undo or discard the later regrades first.")
    for new in regrade.gradings.all():
        Submission.objects.filter(grading=new).update(grading=new.replaces_id)
    # One that was restored by itself took the regrade's edition.
    restored = Grading.objects.filter(replacements__regrade=regrade)
    restored.update(edition=regrade.old_terms["edition"])
    _adopt(
        regrade, regrade.old_terms, f"A regrade was undone. It had been for this: {regrade.reason}"
    )
    _record("undid a", regrade, actor)


@transaction.atomic
def restore_grading(submission: Submission, other: Grading, *, actor: User, reason: str) -> None:
    """Makes another grading of the same files stand, whatever its tasks were."""
    assignment = submission.team.assignment
    reread(assignment)
    if not submission.other_gradings().filter(pk=other.pk).exists():
        raise InputError("That grading cannot be restored.")
    Grading.objects.filter(pk=other.pk).update(edition=assignment.edition)
    Submission.objects.filter(grading=submission.grading_id).update(grading=other)
    settle_gradings(Grading.objects.filter(pk=other.pk), f"Another grading was restored: {reason}")
    details = {"by": str(submission.uploader), "in": assignment.title, "reason": reason}
    record("restored a grading of", submission, actor=actor, course=assignment.course, **details)


def renew_outdated() -> None:
    """Catches up a submission that has come to count since a regrade, or came in during one."""
    for grade in Grade.objects.filter(progress=Progress.OUTDATED).select_related("assignment")[:20]:
        with transaction.atomic():
            reread(assignment := grade.assignment)
            own = Submission.objects.in_play().filter(
                team__assignment=assignment, members=grade.user_id
            )
            gradings = Grading.objects.filter(pk__in=own.values("grading"))
            for old in gradings.exclude(edition=assignment.edition):
                (new := successor(old, assignment)).save()
                Submission.objects.filter(grading=old).update(grading=new)
                move_on(Grading.objects.filter(pk=new.pk))
            settle(assignment.course, assignment, [grade.user_id])


def _take(regrade: Regrade, wanted: Sequence[RegradeState], new: RegradeState) -> None:
    reread(regrade.assignment)
    if not Regrade.objects.filter(pk=regrade.pk, state__in=wanted).update(state=new):
        raise InputError("This regrade has moved on since you opened the page.")


def _adopt(regrade: Regrade, terms: dict[str, Any], why: str) -> None:
    if not regrade.student:
        Assignment.objects.filter(pk=regrade.assignment_id).update(**terms)
    settle(regrade.assignment.course, regrade.assignment, why=why)


def _record(action: str, regrade: Regrade, actor: User, **details: str) -> None:
    details |= {"for": str(regrade.student or "the class"), "reason": regrade.reason}
    record(action, regrade, actor=actor, course=regrade.assignment.course, **details)
