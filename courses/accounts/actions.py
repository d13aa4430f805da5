from django.contrib.auth.hashers import make_password
from django.db import transaction

from agentcore.errors import InputError
from courses.accounts import identities, links
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.rosters.models import Standing

_USED = "This link has been used already."


def create_first_administrator(token: str, *, email: str, name: str, password: str) -> User:
    hashed = make_password(password)
    with transaction.atomic():
        if not links.may_become_first_administrator(token):
            raise InputError(_USED)
        fields = {"name": name, "password": hashed, "is_administrator": True}
        user, _ = User.objects.update_or_create(email=email.lower(), defaults=fields)
        record("became the first administrator", user, actor=user, course=None)
    return user


@transaction.atomic
def appoint_instructor(*, actor: User, email: str, name: str, confirmed: bool = False) -> User:
    fields = {"name": name, "password": make_password(None)}
    user, _ = User.objects.get_or_create(email=email.lower(), defaults=fields)
    if user.joined_through and not confirmed:
        raise InputError(
            f"This account was set up through {user.joined_through}, by whoever had its link or "
            "code. Check that the person can sign in to it, and tick the box."
        )
    user.is_instructor = True
    user.save(update_fields=["is_instructor"])
    record("appointed as instructor", user, actor=actor, course=None)
    return user


def accept_invitation(
    token: str, *, actor: User | None, name: str = "", password: str = ""
) -> User:
    """`actor` is who is signed in. An account that has joined must be that one."""
    # Hashing is slow, and must not hold the database's write lock.
    hashed = make_password(password or None)
    with transaction.atomic():
        if not (invitation := links.open_invitation(token)):
            raise InputError(_USED)
        user, place = invitation.user, invitation.membership
        if not user.has_joined:
            if place and user.may_create_courses:
                raise InputError("Open the link from your administrator first, and then this one.")
            user.name, user.password = name, hashed
            user.joined_through = place.course if place else None
            user.save(update_fields=["name", "password", "joined_through"])
        elif actor != user:
            raise InputError(f"Sign in as {user.email} to accept this invitation.")
        if place:
            place.standing = Standing.ACTIVE
            place.save(update_fields=["standing"])
        record("joined", user, actor=user, course=place.course if place else None)
    return user


@transaction.atomic
def dismiss_instructor(user: User, *, actor: User) -> None:
    """They keep the courses that they have."""
    user.is_instructor = False
    user.save(update_fields=["is_instructor"])
    record("dismissed as instructor", user, actor=actor, course=None)


def issue_reset(email: str, *, actor: User) -> str:
    user = User.objects.filter(email=email.lower()).first()
    if not (user and user.has_joined):
        raise InputError("Nobody has joined with this address. They need an invitation instead.")
    record("made a reset link for", user, actor=actor, course=None)
    return links.reset_path(user)


def reset_password(token: str, password: str) -> User:
    hashed = make_password(password)
    with transaction.atomic():
        if not (user := links.open_reset(token)):
            raise InputError(_USED)
        user.password = hashed
        user.save(update_fields=["password"])
        identities.end_other_ways_in(user)
        record("reset the password of", user, actor=user, course=None)
    return user
