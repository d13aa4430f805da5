from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agentcore.gateway.steps import steps_of
from agentcore.outcomes import Outcome
from agentcore.probes import PROBES
from grading import access
from grading.queue.models import UNSETTLED
from grading.results.models import Purpose


def run(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    viewer, assignment, submission = access.submission(request, receipt)
    found = access.run(viewer, submission, run_key)
    # A void attempt says nothing about the agent, and its cause may describe the course's account.
    attempts = found.attempts.order_by("pk")
    attempt = (
        attempts if viewer.is_staff else attempts.exclude(outcome=Outcome.INFRA_ERROR)
    ).last()
    record = attempt.unpack() if attempt else None
    trials = submission.grading.runs.filter(revision=found.revision, public=found.public)
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "submission": {"receipt": receipt, "number": submission.number, "by": submission.uploader},
        "task": found.revision,
        "probe": PROBES[found.revision.name] if found.purpose == Purpose.PROBE else None,
        "trial": found.trial,
        "public": found.public,
        "trials": trials.order_by("trial").values("key", "trial"),
        "waiting": found.state in UNSETTLED,
        "last_fault": found.last_fault if viewer.is_staff else "",
        "record": record,
        "usage": record.usage() if record else None,
        "steps": steps_of(record.transcript) if record else [],
    }
    return render(request, "grading/run.html", context)
