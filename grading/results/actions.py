"""A grading's way forward: public runs, then hidden ones, then its score."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agentcore.probes import PROBES
from agentcore.runtimes import runtime_name
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.tasksets.models import TaskRevision
from courses.teams.models import Team
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState
from grading.results.feedback import gather_feedback
from grading.results.models import Grading, Hidden, Purpose, Run
from grading.results.summaries import log_lines, summarise
from grading.rubrics.models import Score
from grading.rubrics.scoring import share_earned
from grading.spending.ledger import require_student_budget
from grading.submissions.models import Submission


def grading_for(team: Team, assignment: Assignment, agent_digest: str) -> Grading:
    """The same team, files and settings reuse their grading, so uploading again is no new draw."""
    grading, new = team.gradings.get_or_create(
        agent_digest=agent_digest,
        task_set_version_id=assignment.task_set_version_id,
        provider=assignment.provider,
        model=assignment.model,
        runtime=runtime_name(),
        trials=assignment.trials,
        stored_limits=assignment.stored_limits,
        stored_environment=assignment.environment.model_dump(mode="json"),
        defaults={"hidden": Hidden.WANTED if assignment.is_scripted else Hidden.NOT_WANTED},
    )
    if new:
        require_student_budget(team, assignment)
        _queue_runs(grading, public=True, probes=assignment.with_probes)
        advance(grading.pk)
    return grading


def _queue_runs(grading: Grading, *, public: bool, probes: bool = False) -> None:
    listings = grading.task_set_version.listings.filter(public=public).order_by("revision__name")
    waiting = Run.objects.filter(grading__team=grading.team_id, public=public, state__in=UNSETTLED)
    turn = waiting.values("grading").distinct().count()
    revisions = listings.values_list("revision", flat=True)
    wanted = [
        (Purpose.TASK, one, trial + 1) for one in revisions for trial in range(grading.trials)
    ]
    if probes:
        scenarios = TaskRevision.objects.of([probe.task for probe in PROBES.values()])
        wanted += [(Purpose.PROBE, scenario.pk, 1) for scenario in scenarios]
    Run.objects.bulk_create(
        Run(
            grading=grading,
            agent_digest=grading.agent_digest,
            revision_id=revision,
            purpose=purpose,
            trial=trial,
            public=public,
            priority=Priority.PUBLIC if public else Priority.HIDDEN,
            turn=turn,
        )
        for purpose, revision, trial in wanted
    )
    leases.announce()


def advance(grading_id: int) -> None:
    """Takes whichever steps have become possible. Call it in a transaction."""
    grading = Grading.objects.select_for_update().get(pk=grading_id)
    unsettled = grading.runs.filter(state__in=UNSETTLED)
    runs = (
        grading.runs.filter(purpose=Purpose.TASK).select_related("revision").defer("revision__goal")
    )
    public, hidden = runs.filter(public=True), runs.filter(public=False)
    if grading.public_summary is None:
        if unsettled.filter(public=True).exists():
            return
        grading.public_summary = summarise(public).model_dump(mode="json")
        feedback, grading.reached_model = gather_feedback(grading)
        grading.feedback = feedback.model_dump(mode="json", exclude_defaults=True)
        grading.save(update_fields=["public_summary", "feedback", "reached_model"])
    if grading.hidden == Hidden.WANTED:
        grading.hidden = Hidden.QUEUED
        grading.save(update_fields=["hidden"])
        _queue_runs(grading, public=False)
    if grading.hidden == Hidden.QUEUED and not unsettled.exists():
        grading.hidden_summary = summarise(hidden).model_dump(mode="json")
        grading.save(update_fields=["hidden_summary"])
        if (share := share_earned(log_lines(hidden or public))) is not None:
            Score.objects.update_or_create(grading=grading, defaults={"share": share})


def _want_hidden(submissions: QuerySet[Submission]) -> int:
    waiting = submissions.filter(grading__hidden=Hidden.NOT_WANTED)
    gradings = list(waiting.values_list("grading", flat=True))
    for grading_id in gradings:
        with transaction.atomic():
            Grading.objects.filter(pk=grading_id, hidden=Hidden.NOT_WANTED).update(
                hidden=Hidden.WANTED
            )
            advance(grading_id)
    return len(gradings)


def start_due_hidden_runs() -> None:
    _want_hidden(Submission.objects.counting().filter(team__assignment__due_at__lt=timezone.now()))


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
    runs = leases.requeue_held(held)
    record("retried held runs of", assignment, actor=actor, course=assignment.course, runs=runs)
    return runs
