"""What a viewer is shown of a run, on its own page or in a case."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse

from agentcore.gateway.steps import steps_of
from agentcore.probes import PROBES
from agentcore.review.claims import false_claim
from agentcore.runs.records import RunRecord
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.queue.models import UNSETTLED
from grading.results.models import Attempt, Purpose, Run
from grading.review import comments
from grading.review.names import reviewed_as
from grading.submissions.models import Submission
from grading.transcripts.passages import other_passages, search_for, shown_steps

_LISTED = 25


def about_submission(viewer: Membership, submission: Submission) -> dict[str, Any]:
    assignment = submission.team.assignment
    about = {"receipt": submission.receipt, "number": submission.number}
    if not viewer.is_staff:
        return {"submission": about}
    newer = submission.team.submissions.filter(number__gt=submission.number).order_by("number")
    return {
        "submission": about
        | {"by": reviewed_as(assignment, submission.team_id, submission.uploader)},
        "newer": newer.exclude(digest=submission.digest).values("receipt", "number").last(),
        "stands": submission.grades.exists(),
        "reusable": comments.reusable_comments(assignment),
    }


def attempt_of(viewer: Membership, run: Run) -> Attempt | None:
    # A void attempt says nothing about the agent, and its cause may describe the course's account.
    return run.result or (run.attempts.order_by("pk").last() if viewer.is_staff else None)


def show_run(
    request: HttpRequest, viewer: Membership, submission: Submission, run: Run, blind: bool = False
) -> dict[str, Any]:
    """`blind` leaves out all that anyone has concluded about it."""
    attempt = attempt_of(viewer, run)
    trials = run.grading.runs.filter(
        revision=run.revision, purpose=run.purpose, agent_digest=run.agent_digest
    )
    shown = about_submission(viewer, submission) | {
        "task": run.revision,
        "probe": PROBES[run.revision.name] if run.purpose == Purpose.PROBE else None,
        "trial": run.trial,
        "public": run.is_open_to_students,
        "trials": list(trials.order_by("trial").values("key", "trial")),
        "waiting": run.state in UNSETTLED,
        "last_fault": run.last_fault if viewer.is_staff else "",
        "key": run.key,
        "has_agent": run.purpose != Purpose.TESTS,
        "has_result": bool(run.result_id),
        "text_url": reverse("run-text", args=[submission.receipt, run.key]),
    }
    if not attempt:
        return shown
    record = run.as_counted(attempt.unpack())
    shown |= _evidence(record, request.GET.get("q", ""))
    return shown if blind else shown | _conclusions(viewer, submission, run, attempt, shown)


def _evidence(record: RunRecord, words: str) -> dict[str, Any]:
    query = search_for(words)
    steps, others = shown_steps(steps_of(record.transcript)), other_passages(record)
    passages = [*others.values(), *(one for step in steps for one in step.passages)]
    for passage in passages:
        passage.fold(query)
    return {
        "record": record,
        "usage": record.usage(),
        "steps": steps,
        "output": others["output"],
        "checks": [(one, others[f"check-{at}"]) for at, one in enumerate(record.checks)],
        "changes": [(one, others[f"change-{at}"]) for at, one in enumerate(record.changes)],
        "query": query,
        "matches": sum(one.matches for one in passages),
    }


def _conclusions(
    viewer: Membership, submission: Submission, run: Run, attempt: Attempt, shown: dict[str, Any]
) -> dict[str, Any]:
    assignment = submission.team.assignment
    by_call = defaultdict(list)
    for comment in comments.readable(viewer, assignment).filter(attempt=attempt):
        by_call[comment.place].append(comment)
    for step in shown["steps"]:
        step.comments = by_call.pop(step.position, [])
    causes = attempt.causes.all() if viewer.is_staff else attempt.causes.filter(by_staff=False)
    # An answer that staff may yet have to label is kept from them.
    is_open = Q(label__isnull=False) | Q(judge__trusted=True, in_sample=False)
    answers = attempt.judgements.filter(is_open, judge__retired=False).exclude(answer="")
    if not viewer.is_staff:
        answers = answers.filter(label=None)
    checks = shown["record"].checks
    sentences = enumerate(check for check in checks if check.passed is None)
    has_weights = any(check.weight is not None for check in checks)
    return {
        "reason": run.reason,
        "credit": run.credit,
        "has_failed": run.has_failed,
        "claim": false_claim(shown["record"]),
        "decisions": attempt.decisions.select_related("decider").order_by("pk"),
        "answers": answers.select_related("judge").order_by("position"),
        "weighed": [(at, one.summary) for at, one in sentences if has_weights and not one.advisory],
        "causes": causes.order_by("by_staff"),
        "comments": [one for some in by_call.values() for one in some],
        "reusable_causes": comments.reusable_causes(assignment) if viewer.is_staff else [],
    }


def browse(
    request: HttpRequest, assignment: Assignment, ids: list[int]
) -> tuple[Run, dict[str, Any]]:
    """The run that the address names, or else the first, and the way to the others."""
    asked = run_named(assignment, request.GET.get("run", ""))
    at = ids.index(asked) if asked in ids else 0
    page = Paginator(ids, _LISTED).page(at // _LISTED + 1)
    keys = dict(Run.objects.filter(pk__in=ids[max(at - 1, 0) : at + 2]).values_list("pk", "key"))
    return Run.objects.select_related("revision", "grading").get(pk=ids[at]), {
        "listed": _listed(assignment, list(page)),
        "page": page,
        "position": at + 1,
        "runs": len(ids),
        "previous_run": keys[ids[at - 1]] if at else None,
        "next_run": keys[ids[at + 1]] if at + 1 < len(ids) else None,
    }


def run_named(assignment: Assignment, key: str) -> int | None:
    try:
        return assignment.runs.filter(key=key).values_list("pk", flat=True).first()
    except ValidationError:
        return None


def _listed(assignment: Assignment, ids: Sequence[int]) -> list[dict[str, Any]]:
    """Those beside the one that is open, in the order given."""
    rows = Run.objects.filter(pk__in=ids).values(
        *("pk", "key", "trial", "revision__name", "stored_reason", "grading", "grading__team"),
        *("filing__reviewed", "filing__claims_success"),
    )
    found = {row["pk"]: dict(row) for row in rows}
    uploads = Submission.objects.filter(grading__in={row["grading"] for row in found.values()})
    names = {
        grading: name or email
        for grading, name, email in uploads.values_list(
            "grading", "uploader__name", "uploader__email"
        )
    }
    return [
        row
        | {
            "by": reviewed_as(assignment, row["grading__team"], names.get(row["grading"], "")),
            "reason": Run.reason_of(row["stored_reason"]),
        }
        for row in map(found.__getitem__, ids)
    ]
