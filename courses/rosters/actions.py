from collections.abc import Sequence

from django.contrib.auth.hashers import make_password
from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.auditlog.actions import audit_entry, record
from courses.auditlog.models import AuditEntry
from courses.budgets.models import Budget
from courses.rosters.models import Course, Membership, Role, Standing
from courses.rosters.pasted import Person


@transaction.atomic
def create_course(*, actor: User, name: str, time_zone: str) -> Course:
    course = Course.objects.create(name=name, time_zone=time_zone)
    course.memberships.create(user=actor, role=Role.INSTRUCTOR, standing=Standing.ACTIVE)
    Budget.objects.create(course=course)
    record("created the course", course, actor=actor, course=course)
    return course


@transaction.atomic
def add_people(course: Course, people: Sequence[Person], role: Role, *, actor: User) -> int:
    """Returns how many were new. Those in the course already keep their role."""
    User.objects.bulk_create(
        (User(email=email, name=name, password=make_password(None)) for email, name in people),
        ignore_conflicts=True,
    )
    users = User.objects.in_bulk([person.email for person in people], field_name="email")
    enrolled = set(course.memberships.enrolled().values_list("user_id", flat=True))
    new = [user for user in users.values() if user.pk not in enrolled]
    instructors = course.memberships.active().filter(role=Role.INSTRUCTOR).values("user")
    taught = Membership.objects.filter(role=Role.INSTRUCTOR, user__in=instructors)
    trusted = {None, *taught.values_list("course", flat=True)}
    Membership.objects.bulk_create(
        (
            Membership(course=course, user=user, role=role, standing=_standing(user, role, trusted))
            for user in new
        ),
        update_conflicts=True,
        unique_fields=["course", "user"],
        update_fields=["role", "standing", "invitation"],
    )
    AuditEntry.objects.bulk_create(
        audit_entry("added", user, actor=actor, course=course, role=role) for user in new
    )
    return len(new)


def _standing(user: User, role: Role, trusted: set[int | None]) -> Standing:
    # No address is verified, and whoever handed out an account's first link could have opened it.
    known = user.has_usable_password() and user.joined_through_id in trusted
    at_once = known and role == Role.STUDENT
    return Standing.ACTIVE if at_once else Standing.INVITED


@transaction.atomic
def drop_person(membership: Membership, *, actor: User) -> None:
    """Their work is kept, and is theirs again if they are added back."""
    if membership.user == actor:
        raise InputError("You cannot remove yourself. Ask another instructor.")
    membership.standing = Standing.DROPPED
    membership.save(update_fields=["standing"])
    record("removed", membership.user, actor=actor, course=membership.course, role=membership.role)
