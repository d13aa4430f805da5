import random
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agentcore.errors import InputError
from agentcore.outcomes import Reason
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment
from courses.auditlog.actions import record, set_fields
from courses.providers.models import Provider
from grading.judge.calibration import calibration_of
from grading.judge.models import Judge, Judgement
from grading.judge.sentences import ask_about, questions
from grading.queue import leases
from grading.queue.models import Priority, WorkState
from grading.results.models import Run
from grading.review.models import Case, CaseKind
from grading.review.queue import counting_gradings, gradings_in_play
from grading.review.verdicts import apply_verdicts


def judge_of(assignment: Assignment) -> Judge | None:
    return assignment.judges.filter(retired=False).select_related("provider").first()


def _required(assignment: Assignment) -> Judge:
    reread(assignment)
    if not (judge := judge_of(assignment)):
        raise InputError("This assignment has no judge.")
    return judge


@transaction.atomic
def set_up_judge(
    assignment: Assignment, *, actor: User, provider: Provider | None, **fields: Any
) -> None:
    """With no provider, people decide."""
    reread(assignment)
    course = assignment.course
    if provider and not course.budget.cap:
        raise InputError("A judge needs a budget for the course, under Models.")
    if provider and course.budget.dollars is not None and provider.input_price is None:
        raise InputError("A budget in dollars needs the model's prices, under Models.")
    changes = set_fields(assignment, course, fields)
    old = judge_of(assignment)
    wanted: dict[str, Any] = {}
    if provider:
        wanted = {"provider": provider, "base_url": provider.base_url, "model": provider.model}
        wanted["prompt"] = assignment.judge_prompt
    is_same = old and wanted and all(getattr(old, name) == wanted[name] for name in wanted)
    # A larger sample would be of answers that staff have seen.
    is_spoilt = (
        old
        and old.judgements.filter(in_sample=False).exists()
        and (
            old.judgements.filter(in_sample=True).count() < assignment.judge_sample
            and "judge sample" in changes
        )
    )
    if old and (is_spoilt or not is_same):
        old.retired = True
        old.save(update_fields=["retired"])
        old.judgements.filter(state=WorkState.QUEUED).update(state=WorkState.CANCELLED)
        changes["retired"] = str(old)
    if wanted and (not old or old.retired):
        changes["judge"] = str(assignment.judges.create(**wanted))
    if changes:
        record("set up the judge of", assignment, actor=actor, course=course, **changes)
    if old:
        reconsider(old)


@transaction.atomic
def draw_sample(assignment: Assignment, *, actor: User) -> int:
    judge = _required(assignment)
    drawn = set(judge.judgements.filter(in_sample=True).values_list("attempt", "position"))
    runs = Run.objects.filter(grading__in=counting_gradings(assignment))
    pool = [one for one in questions(judge, runs) if (one.attempt_id, one.position) not in drawn]
    if (wanted := assignment.judge_sample - len(drawn)) <= 0:
        raise InputError("The sample is full. Make it larger to draw more.")
    if not pool:
        raise InputError(
            "No more runs have passed the code checks of a task with a `rubric` check."
        )
    chosen = random.sample(pool, min(wanted, len(pool)))
    for one in chosen:
        one.in_sample, one.priority = True, Priority.PUBLIC
    Judgement.objects.bulk_create(
        chosen,
        update_conflicts=True,
        unique_fields=["judge", "attempt", "position"],
        update_fields=["in_sample", "priority"],
    )
    new = judge.judgements.filter(in_sample=True, case=None)
    Case.objects.bulk_create(
        Case(assignment=assignment, kind=CaseKind.LABEL, judgement_id=pk, grading_id=grading)
        for pk, grading in new.order_by("?").values_list("pk", "attempt__run__grading")
    )
    leases.announce()
    about = {"answers": len(chosen)}
    record(
        "drew a sample for the judge of", assignment, actor=actor, course=assignment.course, **about
    )
    return len(chosen)


@transaction.atomic
def label(judgement: Judgement, *, actor: User, holds: bool) -> None:
    """A label is a person's verdict too, so nobody has to read that run twice."""
    reread(assignment := judgement.judge.assignment)
    unlabelled = Judgement.objects.filter(pk=judgement.pk, label=None)
    if not unlabelled.update(label=holds, labeller=actor):
        raise InputError(
            "It has a label, and the judge's answer has been open to see since. To change the "
            "verdict, overturn it on the run's page."
        )
    about = {"sentence": judgement.sentence, "holds": holds}
    record("labelled a run in", assignment, actor=actor, course=assignment.course, **about)
    apply_verdicts([judgement.attempt_id], "Staff decided one of its runs.")
    reconsider(judgement.judge)


def reconsider(judge: Judge) -> None:
    """Gives or takes away its trust, and with it the verdicts. Call it in a transaction."""
    judge.refresh_from_db()
    trusted = not (judge.retired or calibration_of(judge).lack)
    if trusted == judge.trusted:
        return
    judge.trusted = trusted
    judge.save(update_fields=["trusted"])
    assignment = judge.assignment
    action = "began to count the judge of" if trusted else "stopped counting the judge of"
    record(action, assignment, actor=None, course=assignment.course, model=judge.model)
    settled = (Reason.NEEDS_REVIEW, Reason.PASSED_BY_JUDGE, Reason.FAILED_BY_JUDGE)
    answered = judge.judgements.exclude(answer="").filter(attempt__runs__stored_reason__in=settled)
    why = "The judge's answers now count." if trusted else "The judge's answers no longer count."
    apply_verdicts(set(answered.values_list("attempt", flat=True)), why)


def _read_class(judge: Judge) -> None:
    ask_about(judge, Run.objects.filter(grading__in=gradings_in_play(judge.assignment)))
    leases.announce()


@transaction.atomic
def judge_now(assignment: Assignment, *, actor: User) -> None:
    if not (judge := _required(assignment)).trusted:
        raise InputError("The judge reads the rest once it is trusted.")
    _read_class(judge)
    record("ran the judge of", assignment, actor=actor, course=assignment.course)


def start_due_judges() -> None:
    """Not while uploads are open, or one student could spend the course's budget on the judge."""
    due: QuerySet[Judge] = Judge.objects.filter(
        trusted=True, reading=False, assignment__due_at__lt=timezone.now()
    )
    for judge in due.select_related("assignment"):
        if not judge.assignment.is_open():
            with transaction.atomic():
                Judge.objects.filter(pk=judge.pk).update(reading=True)
                _read_class(judge)
