"""Whose account a launch opens, and their place in the course."""

from django.db import transaction

from agentcore.errors import InputError
from agentcore.text import series
from courses.accounts import identities
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.rosters.models import Membership, Role, Standing
from grading.lti.claims import Claims
from grading.lti.models import Connection, Seat
from grading.lti.work import take_back_scores


def email_of(connection: Connection, claims: Claims) -> str:
    seat = connection.seats.filter(subject=claims.subject).first()
    return seat.membership.user.email if seat else claims.person(connection.platform.provider).email


@transaction.atomic
def admit(connection: Connection, claims: Claims, proven: User | None) -> Membership | None:
    """`proven` is an account that the person is signed in to, and has asked to use.

    None means that they must first show that an account is theirs. People can often choose their
    address in an LMS, so an address that matches shows nothing.
    """
    if not (role := claims.role):
        raise InputError("In the LMS you are no student, TA or instructor of this course.")
    provider = connection.platform.provider
    user = identities.owner_of(provider, claims.subject) or proven or _open(connection, claims)
    if not user:
        return None
    identities.attach(user, provider, claims.subject)
    return _seat(connection, claims, user, role)


def _open(connection: Connection, claims: Claims) -> User | None:
    """A seat from an instructor's sync stands for the invitation link that they could send."""
    email, provider = email_of(connection, claims), connection.platform.provider
    if known := User.objects.filter(email=email).first():
        is_seated = connection.seats.filter(subject=claims.subject).exists()
        if known.may_create_courses or not is_seated:
            return None
    name = claims.person(provider).name
    return identities.open_account(email, name, provider, claims.subject, connection.course)


def _seat(connection: Connection, claims: Claims, user: User, role: Role) -> Membership:
    course = connection.course
    place = course.memberships.filter(user=user).first()
    seat = connection.seats.filter(subject=claims.subject).first()
    if any(one and one.is_dropped for one in (place, seat and seat.membership)):
        raise InputError(f"You were removed from {course}. Ask your instructor.")
    _require_own_seat(place, seat)
    if course.archived_at:
        if not place or place.standing != Standing.ACTIVE:
            raise InputError(f"{course} is archived.")
        return place
    if not place or place.standing == Standing.INVITED:
        student_id = claims.person(connection.platform.provider).student_id
        joined = {"role": role, "standing": Standing.ACTIVE}
        place, _ = course.memberships.update_or_create(
            defaults=joined, create_defaults=joined | {"student_id": student_id}, user=user
        )
        record("joined from the LMS", user, actor=user, course=course, role=role)
    elif seat and seat.membership == place:
        # Only a change there is followed, so that a role given here stands.
        follow_role(place, role if role != seat.role else Role(place.role))
    else:
        follow_role(place, max(role, Role(place.role), key=lambda one: one.rank))
    own = {"membership": place, "role": role}
    connection.seats.update_or_create(defaults=own, subject=claims.subject)
    return place


def _require_own_seat(place: Membership | None, seat: Seat | None) -> None:
    """Otherwise a slip in a shared browser would send one student another's scores."""
    if seat and seat.membership == place:
        return
    ask = "If that is wrong, an instructor can unlink it on the course's LMS page."
    if seat and seat.membership.user.has_joined:
        raise InputError(f"In this course you are {seat.membership.user.email}. {ask}")
    if place and Seat.objects.filter(membership=place).exists():
        raise InputError(f"{place.user.email} belongs to someone else in the LMS. {ask}")


def follow_role(place: Membership, role: Role) -> None:
    others = place.course.memberships.active().filter(role=Role.INSTRUCTOR).exclude(pk=place.pk)
    if role != place.role and (role == Role.INSTRUCTOR or others.exists()):
        change = f"{place.role} to {role}, as in the LMS"
        record("changed", place.user, actor=None, course=place.course, role=change)
        place.role = role
        place.save(update_fields=["role"])


def unlink(connection: Connection, email: str, *, actor: User) -> str:
    """Returns what is left for people to do. The next launch asks again whose account it opens."""
    if not (seat := connection.seats.filter(membership__user__email=email.strip().lower()).first()):
        raise InputError("Nobody with this address is linked to the LMS.")
    user, left = seat.membership.user, []
    if stuck := take_back_scores(seat):
        left.append(f"In the LMS, clear what its user {seat.subject} has for {series(stuck)}.")
    with transaction.atomic():
        identities.of(user).filter(provider=connection.platform.provider).delete()
        seat.delete()
        record("unlinked from the LMS", user, actor=actor, course=connection.course)
    if user.has_joined and not (user.has_usable_password() or identities.of(user).exists()):
        left.append("That was the only way into this account, so its owner needs a password reset.")
    return " ".join(left)
