"""The API's answers, made from the records that pages are given."""

from django.urls import reverse

from agentcore.reports.report import ProbeResult, Report, build_report
from agentcore.reports.runlog import RunLine
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.api import schemas
from grading.grades.shown import Place, places_of
from grading.operations.places import uploads_ahead
from grading.queue.models import UNSETTLED
from grading.results.models import Attempt, Purpose, Run
from grading.rubrics.rubric import rubric_of
from grading.spending.ledger import is_paused
from grading.submissions.models import Submission
from grading.submissions.shown import Shown, probe_rows, show


def show_course(place: Membership) -> schemas.Course:
    course = place.course
    return schemas.Course(
        id=course.pk,
        name=course.name,
        role=place.role,
        time_zone=course.time_zone,
        archived=bool(course.archived_at),
    )


def show_assignment(place: Place) -> schemas.Assignment:
    assignment, result = place.assignment, place.result
    return schemas.Assignment(
        id=assignment.pk,
        course=assignment.course_id,
        title=assignment.title,
        points=assignment.points,
        state=assignment.state,
        due_at=place.window.due_at.astimezone(place.window.zone),
        closes_at=place.window.closes_at.astimezone(place.window.zone),
        is_open=place.is_open,
        released=bool(assignment.released_at),
        attempts_left=place.allowance.left,
        attempts_left_today=place.allowance.left_today,
        handed_in=place.handed_in,
        counting=place.counting[1] if place.counting else None,
        grade=result.points if result else None,
        grade_status=result.status if result else None,
    )


def show_submission(
    submission: Submission, viewer: Membership, assignment: Assignment
) -> schemas.Submission:
    shown, grading = show(submission, viewer, assignment, rubric_of(assignment)), submission.grading
    owner = submission.uploader if viewer.is_staff else viewer.user
    (place,) = places_of(owner, [assignment], viewer.is_staff)
    states = list(grading.runs.filter(public=True).values_list("state", flat=True))
    waits = "paused" if not shown.public and is_paused(assignment) else "grading"
    return schemas.Submission(
        **dict(schemas.Receipt.model_validate(shown)),
        assignment=assignment.pk,
        page=reverse("submission", args=[shown.receipt]),
        days_late=place.window.days_late(shown.uploaded_at),
        needs_confirming=place.unconfirmed == (shown.number, shown.receipt),
        state="finished" if shown.public else waits,  # type: ignore[arg-type]
        runs=len(states),
        runs_finished=sum(state not in UNSETTLED for state in states),
        uploads_ahead=None if shown.public else uploads_ahead(grading),
        problems=grading.contents.problems,
        advice=shown.feedback.advice,
        items=list(map(schemas.Item.model_validate, shown.items)),
        report=_public_report(submission, shown) if shown.public and shown.public.tasks else None,
        hidden=schemas.Hidden.model_validate(shown.hidden) if shown.hidden else None,
        points=shown.points,
    )


def _public_report(submission: Submission, shown: Shown) -> Report:
    grading = submission.grading
    runs = grading.runs.filter(public=True, purpose=Purpose.TASK, trial__lte=grading.trials)

    def address(key: object) -> str:
        return reverse("api:run", args=[submission.receipt, key])

    def line(run: Run) -> RunLine:
        told = run.result.unpack().verdict.model_dump() if run.result and run.has_failed else {}
        return RunLine(
            **(told if told.get("reason") is run.reason else {"reason": run.reason}),
            task=run.revision.name,
            kind=run.revision.kind,
            trial=run.trial,
            outcome=run.reason.outcome,
            transcript=address(run.key),
        )

    probes = {
        probe.id: ProbeResult(
            title=probe.title,
            outcome=verdict.outcome,
            detail=verdict.detail,
            advice=verdict.advice,
            transcript=address(cell.key),
        )
        for probe, cell, verdict in probe_rows(grading, shown.feedback)
        if verdict and shown.reached_model
    }
    report = build_report(list(map(line, runs.select_related("revision", "result").iterator(20))))
    versions = {"model": grading.model, **shown.feedback.versions}
    return report.model_copy(update={"probes": probes, "versions": versions})


def show_run(run: Run, attempt: Attempt) -> schemas.Run:
    record = run.as_counted(attempt.unpack())
    return schemas.Run(
        task=run.revision.name,
        goal=run.revision.goal,
        trial=run.trial,
        outcome=run.reason.outcome,
        reason=run.reason,
        detail=record.verdict.detail,
        advice=record.verdict.advice,
        **{name: getattr(record, name) for name in ("transcript", "changes", "checks", "output")},
    )
