"""Letters, as a kind of queued work."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.utils import timezone

from agentcore.errors import InfraError
from courses.accounts.links import Invitation, reset_path
from courses.rosters.models import Membership
from grading.mail.models import Letter
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.kinds import Kind

_AT_ONCE = 2


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except OSError as error:
        raise InfraError(f"The mail server refused it: {error}") from None


class Letters(Kind[Letter, None]):
    model = Letter

    def claim(self, free: int, held: Sequence[Letter]) -> list[Letter]:
        letters = Letter.objects.select_related("user", "membership__course")
        room = min(free, _AT_ONCE - len(held))
        return leases.claim(letters, room) if settings.SENDS_EMAIL and room > 0 else []

    def job(self, work: Letter, executor: Executor) -> Coroutine[Any, Any, None]:
        place, user = work.membership, work.user
        path = Invitation(user, place).path if place else reset_path(user)
        subject = f"Join {' '.join(place.course.name.split())}" if place else "Set your password"
        body = render_to_string(
            "account/letter.txt", {"place": place, "link": settings.SITE_URL + path}
        )
        return asyncio.to_thread(_send, EmailMessage(f"{subject} on Thrice", body, to=[user.email]))

    def save(self, work: Letter, result: None) -> None:
        if leases.finish(work):
            self._note(work, emailed_at=timezone.now(), email_fault="")

    def save_fault(self, work: Letter, cause: str) -> None:
        if leases.fail(work, cause):
            self._note(work, email_fault=cause)

    def _note(self, work: Letter, **fields: object) -> None:
        Membership.objects.filter(pk=work.membership_id or 0).update(**fields)
