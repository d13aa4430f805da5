"""A grading's way forward: public runs, then hidden ones, then its score."""

import logging
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agentcore.runtimes import runtime_name
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.teams.models import Team
from grading.grades.models import Grade, Progress
from grading.grades.settling import settle_gradings
from grading.judge.sentences import ask_if_reading
from grading.queue import leases
from grading.queue.models import UNSETTLED
from grading.results.feedback import gather_feedback
from grading.results.findings import runs_of, store_findings
from grading.results.models import Grading, Hidden, Purpose
from grading.results.planning import queue_runs
from grading.results.summaries import summarise
from grading.review.filing import file_runs
from grading.rubrics.scoring import rescore
from grading.spending.ledger import require_student_budget
from grading.submissions.intake import HandedIn
from grading.submissions.models import Submission

logger = logging.getLogger(__name__)
_AT_ONCE, _MOST_AT_A_TIME, _SECONDS_AT_A_TIME = 5, 50, 0.05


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


def grading_for(team: Team, assignment: Assignment, handed_in: HandedIn) -> Grading:
    """The same team, files and settings reuse their grading, so uploading again is no new draw."""
    files = {"upload_digest": handed_in.digest, "agent_digest": handed_in.agent_digest}
    terms = _terms(assignment) | {
        "stored_contents": handed_in.contents.model_dump(mode="json", exclude_defaults=True),
        "baseline": handed_in.baseline,
    }
    standing = team.gradings.filter(submissions__isnull=False, **files)
    if same := standing.filter(Q(**terms) | Q(replaces__isnull=False)).order_by("pk").last():
        return same
    require_student_budget(team, assignment)
    hidden = Hidden.NOT_WANTED if assignment.defers_hidden else Hidden.WANTED
    made = team.gradings.create(**files, **terms, hidden=hidden, planned=False)
    advance(made.pk)
    return made


def successor(old: Grading, assignment: Assignment, **fields: Any) -> Grading:
    """An unsaved grading of the same upload, on the assignment's terms. `move_on` starts it."""
    tests = {"test_groups": assignment.materials.tests} if assignment.materials.tests else {}
    kept = ("team_id", "upload_digest", "agent_digest", "baseline_id")
    own = {name: getattr(old, name) for name in kept} | {
        "stored_contents": old.stored_contents | tests,
        "hidden": old.hidden if old.hidden == Hidden.NOT_WANTED else Hidden.WANTED,
    }
    return Grading(**own | _terms(assignment) | fields, replaces=old, planned=False)


def move_on(gradings: QuerySet[Grading], why: str = "") -> None:
    """Sums each up afresh. Many are left to a worker, as they would hold up every other write."""
    ids = sorted(set(gradings.values_list("pk", flat=True)))
    gradings = Grading.objects.filter(pk__in=ids)
    gradings.update(due_at=timezone.now(), due_why=why)
    if len(ids) <= _AT_ONCE:
        for grading_id in ids:
            advance(grading_id)
    else:
        settle_gradings(gradings)
        leases.announce()


def advance_some_due() -> bool:
    """Whether more may be waiting."""
    began = time.monotonic()
    due = Grading.objects.filter(due_at__lte=timezone.now()).order_by("due_at", "pk")
    for pk in due.values_list("pk", flat=True)[:_MOST_AT_A_TIME]:
        with transaction.atomic():
            advance_or_defer(pk)
        if time.monotonic() - began > _SECONDS_AT_A_TIME:
            break
    return due.exists()


def advance_or_defer(grading_id: int) -> None:
    """One that cannot move on is tried again later, and holds up no other."""
    try:
        with transaction.atomic():
            advance(grading_id)
    except OperationalError:
        raise
    except Exception:
        logger.exception("Grading %s cannot move on, and will be tried again", grading_id)
        later = timezone.now() + timedelta(seconds=settings.RETRY_SECONDS + 1)
        Grading.objects.filter(pk=grading_id).update(due_at=later)


def advance(grading_id: int) -> None:
    """Takes whichever steps have become possible. Call it in a transaction."""
    grading = Grading.objects.get(pk=grading_id)
    why = grading.due_why
    if not grading.planned:
        queue_runs(grading, public=True, probes=grading.team.assignment.with_probes)
    if grading.due_at or not grading.planned:
        grading.planned, grading.due_at, grading.due_why = True, None, ""
        grading.public_summary = None
        grading.save(update_fields=["planned", "due_at", "due_why", "public_summary"])
    unsettled = grading.runs.filter(state__in=UNSETTLED)
    moved = grading.public_summary is None
    if moved:
        if unsettled.filter(public=True).exists():
            return
        _sum_up_public(grading)
    if grading.hidden == Hidden.WANTED:
        grading.hidden = Hidden.QUEUED
        grading.save(update_fields=["hidden"])
        queue_runs(grading, public=False)
    if grading.hidden == Hidden.QUEUED and not unsettled.exists():
        grading.hidden_summary = _summary(grading, public=False)
        grading.save(update_fields=["hidden_summary"])
        moved = True
    if moved:
        every = runs_of(grading)
        store_findings(grading, every)
        file_runs(grading, [run for run in every if run.result_id])
        ask_if_reading(grading)
        rescore(Grading.objects.filter(Q(pk=grading.pk) | Q(baseline=grading)), why)


def _sum_up_public(grading: Grading) -> None:
    grading.public_summary = _summary(grading, public=True)
    feedback, reached = gather_feedback(grading)
    # An upload that has other parts counts for those, whatever became of its agent.
    grading.reached_model = reached or not grading.team.assignment.wants_only_agent
    grading.feedback = feedback.model_dump(mode="json", exclude_defaults=True)
    grading.save(update_fields=["public_summary", "feedback", "reached_model"])


def _summary(grading: Grading, *, public: bool) -> dict[str, Any]:
    runs = grading.runs.filter(purpose=Purpose.TASK, public=public).select_related("revision")
    return summarise(runs.defer("revision__goal"), grading.trials).model_dump(mode="json")


def _want_hidden(submissions: QuerySet[Submission]) -> int:
    waiting = submissions.filter(grading__hidden=Hidden.NOT_WANTED)
    gradings = sorted(set(waiting.values_list("grading", flat=True)))
    if gradings:
        with transaction.atomic():
            wanted = Grading.objects.filter(pk__in=gradings)
            wanted.filter(hidden=Hidden.NOT_WANTED).update(hidden=Hidden.WANTED)
            move_on(wanted)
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
