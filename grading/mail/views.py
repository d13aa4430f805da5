from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.text import count
from courses import access
from courses.accounts.forms import EmailForm
from courses.forms import act_on, posted, say_outcome
from courses.rosters.models import Role
from grading.mail import actions


@login_not_required
def forgot(request: HttpRequest) -> HttpResponse:
    def send(fields: dict[str, Any]) -> HttpResponse:
        actions.email_reset(fields["email"])
        messages.success(request, "If that address has an account, a link is on its way to it.")
        return redirect("account_login")

    form = EmailForm(**posted(request)) if settings.SENDS_EMAIL else None
    return (form and act_on(form, send)) or render(request, "account/forgot.html", {"form": form})


@require_POST
def invite(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    with say_outcome(request):
        sent = actions.email_invitations(
            viewer.course, actor=viewer.user, again="again" in request.POST
        )
        messages.success(request, f"Sending {count(sent, 'invitation')}.")
    return redirect("people", course_id)
