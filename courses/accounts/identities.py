"""Who a person is to the campus or to an LMS. An identity signs in to one account."""

from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agentcore.errors import InputError
from agentcore.text import printable
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.rosters.models import Course


def of(user: User) -> "QuerySet[Any]":
    found: QuerySet[Any] = SocialAccount.objects.filter(user=user)
    return found


def owner_of(provider: str, subject: str) -> User | None:
    return User.objects.filter(socialaccount__provider=provider, socialaccount__uid=subject).first()


@transaction.atomic
def attach(user: User, provider: str, subject: str) -> None:
    """For someone who has shown that the account is theirs."""
    if of(user).filter(provider=provider).exclude(uid=subject).exists():
        raise InputError(f"{user.email} is linked to someone else's sign-in there already.")
    _, is_new = SocialAccount.objects.get_or_create({"user": user}, provider=provider, uid=subject)
    if is_new:
        record("linked a sign-in to", user, actor=user, course=None, through=provider)


@transaction.atomic
def open_account(
    email: str, name: str, provider: str, subject: str, through: Course | None
) -> User | None:
    """A new one, or an invited one that nobody has used. None if the address has joined."""
    user, _ = User.objects.get_or_create({"password": make_password(None)}, email=email)
    if user.has_joined:
        return None
    user.name, user.joined_through = printable(name)[:200] or user.name, through
    user.last_login = timezone.now()
    user.save()
    attach(user, provider, subject)
    return user


def end_other_ways_in(user: User) -> None:
    """Whoever held the account before may have made a token, or linked a sign-in of their own."""
    of(user).delete()
    user.tokens.all().delete()
