from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.rosters.models import Course, Standing
from grading.mail.models import Letter
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority

_BETWEEN_RESETS = timedelta(minutes=5)


@transaction.atomic
def email_invitations(course: Course, *, actor: User, again: bool = False) -> int:
    if not settings.SENDS_EMAIL:
        raise InputError("This site has no mail server. Download the links and send them yourself.")
    queued = Letter.objects.filter(state__in=UNSETTLED, membership__course=course)
    invited = course.memberships.filter(standing=Standing.INVITED)
    invited = invited.exclude(pk__in=queued.values("membership"))
    letters = Letter.objects.bulk_create(
        Letter(user_id=place.user_id, membership=place, priority=Priority.PUBLIC)
        for place in (invited if again else invited.filter(emailed_at=None))
    )
    record("emailed invitations to", course, actor=actor, course=course, people=len(letters))
    leases.announce()
    return len(letters)


@transaction.atomic
def email_reset(email: str) -> None:
    """It never says whether the address is known. One who has not joined is invited again."""
    user = User.objects.filter(email=email.lower()).first()
    lately = Letter.objects.filter(
        priority=Priority.PROOF, asked_at__gt=timezone.now() - _BETWEEN_RESETS
    )
    if not user or lately.filter(user=user).exists():
        return
    invited = list(user.memberships.filter(standing=Standing.INVITED))
    for place in [None] if user.has_joined or user.may_create_courses else invited:
        Letter.objects.create(user=user, membership=place, priority=Priority.PROOF)
    leases.announce()
