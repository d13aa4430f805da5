from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.gateway.steps import steps_of
from agentcore.probes import PROBES
from courses.forms import act_or_say
from courses.rosters.models import Role
from grading import access
from grading.queue.models import UNSETTLED
from grading.results.models import Purpose
from grading.review.actions import decide_run


class DecisionForm(forms.Form):
    reason = forms.CharField(max_length=2000, help_text="The student reads it with a public run.")
    verdict = forms.ChoiceField(choices=[("pass", "pass"), ("fail", "fail")])


def run(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    viewer, assignment, submission = access.submission(request, receipt)
    found = access.run(viewer, submission, run_key)
    # A void attempt says nothing about the agent, and its cause may describe the course's account.
    attempt = found.result or (found.attempts.order_by("pk").last() if viewer.is_staff else None)
    record = attempt.unpack() if attempt else None
    trials = found.grading.runs.filter(
        revision=found.revision, purpose=found.purpose, agent_digest=found.agent_digest
    )
    decisions = found.result.decisions.select_related("decider") if found.result else None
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
        "key": run_key,
        "reason": found.reason,
        "decisions": decisions and decisions.order_by("pk"),
        "decision_form": DecisionForm() if viewer.is_staff and found.result else None,
        "has_agent": found.purpose != Purpose.TESTS,
        "record": record,
        "usage": record.usage() if record else None,
        "steps": steps_of(record.transcript) if record else [],
    }
    return render(request, "grading/run.html", context)


@require_POST
def decide(request: HttpRequest, receipt: UUID, run_key: UUID) -> HttpResponse:
    viewer, _, submission = access.submission(request, receipt, Role.TA)
    found = access.run(viewer, submission, run_key)

    def save(fields: dict[str, Any]) -> str:
        passed = fields["verdict"] == "pass"
        decide_run(found, actor=viewer.user, passed=passed, reason=fields["reason"])
        return "The verdict is saved, and the score follows it."

    act_or_say(request, DecisionForm(request.POST), save)
    return redirect("run", receipt, run_key)
