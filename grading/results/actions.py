"""A grading's way forward: public runs, then hidden ones, then its score."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agentcore.runtimes import runtime_name
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.teams.models import Team
from grading.grades.models import Grade, Progress
from grading.grades.settling import settle_gradings
from grading.queue import leases
from grading.queue.models import UNSETTLED, WorkState
from grading.results.feedback import gather_feedback
from grading.results.findings import store_findings
from grading.results.models import Grading, Hidden, Purpose, Run
from grading.results.planning import queue_runs
from grading.results.summaries import summarise
from grading.rubrics.scoring import rescore
from grading.spending.ledger import require_student_budget
from grading.submissions.intake import HandedIn
from grading.submissions.models import Submission


def _terms(assignment: Assignment) -> dict[str, Any]:
    return {
        "task_set_version_id": assignment.task_set_version_id,
        "provider": assignment.provider,
        "model": assignment.model_name,
        "runtime": runtime_name(),
        "trials": assignment.trials,
        "extra_trials": assignment.extra_trials,
        "edition": assignment.edition,
        "stored_limits": assignment.limits.model_dump(),
        "stored_environment": assignment.environment.model_dump(mode="json"),
    }


def _start(grading: Grading, assignment: Assignment) -> Grading:
    queue_runs(grading, public=True, probes=assignment.with_probes)
    advance(grading.pk)
    return grading


def grading_for(team: Team, assignment: Assignment, handed_in: HandedIn) -> Grading:
    """The same team, files and settings reuse their grading, so uploading again is no new draw."""
    files = {"upload_digest": handed_in.digest, "agent_digest": handed_in.agent_digest}
    settings = _terms(assignment) | {
        "stored_contents": handed_in.contents.model_dump(mode="json", exclude_defaults=True),
        "baseline": handed_in.baseline,
    }
    standing = team.gradings.filter(submissions__isnull=False, **files)
    if same := standing.filter(Q(**settings) | Q(replaces__isnull=False)).order_by("pk").last():
        return same
    require_student_budget(team, assignment)
    hidden = Hidden.NOT_WANTED if assignment.defers_hidden else Hidden.WANTED
    return _start(team.gradings.create(**files, **settings, hidden=hidden), assignment)


def grade_again(old: Grading, assignment: Assignment, **fields: Any) -> Grading:
    """A new grading of the same upload, on the assignment's terms. It does not stand yet."""
    tests = {"test_groups": assignment.materials.tests} if assignment.materials.tests else {}
    kept = ("team_id", "upload_digest", "agent_digest", "baseline_id")
    new = Grading.objects.create(
        **{name: getattr(old, name) for name in kept} | _terms(assignment) | fields,
        stored_contents=old.stored_contents | tests,
        hidden=old.hidden if old.hidden == Hidden.NOT_WANTED else Hidden.WANTED,
        replaces=old,
    )
    return _start(new, assignment)


def advance(grading_id: int, why: str = "") -> None:
    """Takes whichever steps have become possible. Call it in a transaction."""
    grading = Grading.objects.select_for_update().get(pk=grading_id)
    unsettled = grading.runs.filter(state__in=UNSETTLED)
    runs = (
        grading.runs.filter(purpose=Purpose.TASK).select_related("revision").defer("revision__goal")
    )
    moved = grading.public_summary is None
    if moved:
        if unsettled.filter(public=True).exists():
            return
        grading.public_summary = summarise(runs.filter(public=True), grading.trials).model_dump(
            mode="json"
        )
        feedback, reached = gather_feedback(grading)
        # An upload that has other parts counts for those, whatever became of its agent.
        grading.reached_model = reached or not grading.team.assignment.wants_only_agent
        grading.feedback = feedback.model_dump(mode="json", exclude_defaults=True)
        grading.save(update_fields=["public_summary", "feedback", "reached_model"])
    if grading.hidden == Hidden.WANTED:
        grading.hidden = Hidden.QUEUED
        grading.save(update_fields=["hidden"])
        queue_runs(grading, public=False)
    if grading.hidden == Hidden.QUEUED and not unsettled.exists():
        grading.hidden_summary = summarise(runs.filter(public=False), grading.trials).model_dump(
            mode="json"
        )
        grading.save(update_fields=["hidden_summary"])
        moved = True
    if moved:
        store_findings(grading)
        rescore(Grading.objects.filter(Q(pk=grading.pk) | Q(baseline=grading)), why)


def sum_up_again(gradings: QuerySet[Grading], why: str) -> None:
    """After verdicts have changed."""
    for grading_id in sorted(set(gradings.values_list("pk", flat=True))):
        Grading.objects.filter(pk=grading_id).update(public_summary=None)
        advance(grading_id, why)


def _want_hidden(submissions: QuerySet[Submission]) -> int:
    waiting = submissions.filter(grading__hidden=Hidden.NOT_WANTED)
    gradings = sorted(set(waiting.values_list("grading", flat=True)))
    for grading_id in gradings:
        with transaction.atomic():
            Grading.objects.filter(pk=grading_id, hidden=Hidden.NOT_WANTED).update(
                hidden=Hidden.WANTED
            )
            advance(grading_id)
            settle_gradings(Grading.objects.filter(pk=grading_id))
    return len(gradings)


def start_due_hidden_runs() -> None:
    due = Grade.objects.filter(progress=Progress.WAITING, closes_at__lt=timezone.now())
    _want_hidden(Submission.objects.filter(grades__in=due))


@transaction.atomic
def run_hidden_now(assignment: Assignment, *, actor: User) -> int:
    started = _want_hidden(Submission.objects.counting().filter(team__assignment=assignment))
    record(
        "ran hidden tasks of", assignment, actor=actor, course=assignment.course, uploads=started
    )
    return started


def held_runs(assignment: Assignment) -> QuerySet[Run]:
    return Run.objects.filter(grading__team__assignment=assignment, state=WorkState.HELD)


@transaction.atomic
def retry_held_runs(assignment: Assignment, *, actor: User) -> int:
    held = held_runs(assignment)
    for public, summary in ((True, "public_summary"), (False, "hidden_summary")):
        Grading.objects.filter(runs__in=held.filter(public=public)).update(**{summary: None})
    gradings = list(held.values_list("grading", flat=True).distinct())
    runs = leases.requeue_held(held)
    settle_gradings(Grading.objects.filter(pk__in=gradings))
    record("retried held runs of", assignment, actor=actor, course=assignment.course, runs=runs)
    return runs
