from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agentcore.errors import InputError
from courses.forms import act_or_say
from grading import access
from grading.appeals.actions import request_regrade
from grading.appeals.forms import RequestForm


@require_POST
def appeal(request: HttpRequest, receipt: UUID) -> HttpResponse:
    viewer, _, submission = access.submission(request, receipt)

    def save(fields: dict[str, Any]) -> str:
        if viewer.is_staff:
            raise InputError("Staff answer requests in the review queue.")
        request_regrade(submission, fields["item"], actor=viewer.user, text=fields["text"])
        return "Your request is sent."

    act_or_say(request, RequestForm(request.POST), save)
    return redirect("submission", receipt)
