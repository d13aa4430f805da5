"""One-time links. Each is signed, and works only while the thing it is for remains undone.

Staff hand invitations out, so staff could open one. It therefore sets a password only on an
account that nobody has used, and admits that account only to the one course that it came from. A
reset link does open an account, so only its own address or an administrator is ever given one.
"""

import re
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.urls import reverse

from courses.accounts.models import User
from courses.rosters.models import Membership, Standing

LIFETIME = timedelta(days=14)


@dataclass(frozen=True)
class Invitation:
    user: User
    membership: Membership | None = None  # none in an administrator's invitation to teach

    @property
    def path(self) -> str:
        place = self.membership
        names = [self.user.pk, place.invitation.hex if place else None]
        return reverse("join", args=[signing.dumps(names, salt="join")])


def open_invitation(token: str) -> Invitation | None:
    try:
        user_id, key = signing.loads(token, salt="join", max_age=LIFETIME)
    except signing.BadSignature:
        return None
    if not (user := User.objects.filter(pk=user_id, erased_at=None).first()):
        return None
    if not key:
        return None if user.has_joined else Invitation(user)
    place = user.memberships.filter(invitation=key, standing=Standing.INVITED).first()
    return Invitation(user, place) if place else None


def first_administrator_path() -> str | None:
    if User.objects.filter(is_administrator=True).exists():
        return None
    return reverse("first-administrator", args=[signing.dumps(None, salt="first-administrator")])


def may_become_first_administrator(token: str) -> bool:
    try:
        signing.loads(token, salt="first-administrator", max_age=LIFETIME)
    except signing.BadSignature:
        return False
    return first_administrator_path() is not None


def reset_path(user: User) -> str:
    """It lasts a day, and ends when the person signs in or their password changes."""
    return reverse("reset", args=[f"{user.pk}.{default_token_generator.make_token(user)}"])


def open_reset(token: str) -> User | None:
    user_id, _, secret = token.partition(".")
    user = User.objects.filter(pk=user_id).first() if re.fullmatch("[0-9]{1,18}", user_id) else None
    return user if default_token_generator.check_token(user, secret) else None
