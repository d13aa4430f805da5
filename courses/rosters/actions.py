import uuid
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.auditlog.actions import audit_entry, record, set_fields
from courses.auditlog.models import AuditEntry
from courses.budgets.models import Budget
from courses.rosters.models import Course, Membership, Role, Standing
from courses.sheets.people import Person


@transaction.atomic
def create_course(*, actor: User, name: str, time_zone: str) -> Course:
    course = Course.objects.create(name=name, time_zone=time_zone)
    course.memberships.create(user=actor, role=Role.INSTRUCTOR, standing=Standing.ACTIVE)
    Budget.objects.create(course=course)
    record("created the course", course, actor=actor, course=course)
    return course


@transaction.atomic
def change_course(course: Course, *, actor: User, **fields: Any) -> None:
    if changes := set_fields(course, course, fields):
        record("changed", course, actor=actor, course=course, **changes)


@transaction.atomic
def add_people(course: Course, people: Sequence[Person], role: Role, *, actor: User) -> int:
    """Returns how many were new. Those in the course already keep their role."""
    User.objects.bulk_create(
        (User(email=one.email, name=one.name, password=UNUSABLE_PASSWORD_PREFIX) for one in people),
        ignore_conflicts=True,
    )
    users = User.objects.in_bulk([person.email for person in people], field_name="email")
    enrolled = set(course.memberships.enrolled().values_list("user_id", flat=True))
    new = [user for user in users.values() if user.pk not in enrolled]
    instructors = course.memberships.active().filter(role=Role.INSTRUCTOR).values("user")
    taught = Membership.objects.filter(role=Role.INSTRUCTOR, user__in=instructors)
    trusted = {None, *taught.values_list("course", flat=True)}
    listed = {person.email: person._asdict() for person in people}
    details = ("name", "login", "student_id", "sections")
    Membership.objects.bulk_create(
        (
            Membership(
                course=course,
                user=user,
                role=role,
                standing=_standing(user, role, trusted),
                **{name: listed[user.email][name] for name in details},
            )
            for user in new
        ),
        update_conflicts=True,
        unique_fields=["course", "user"],
        update_fields=["role", "standing", "invitation", "emailed_at", *details],
    )
    AuditEntry.objects.bulk_create(
        audit_entry("added", user, actor=actor, course=course, role=role) for user in new
    )
    return len(new)


def _standing(user: User, role: Role, trusted: set[int | None]) -> Standing:
    # No address is verified, and whoever handed out an account's first link could have opened it.
    known = user.has_joined and user.joined_through_id in trusted
    at_once = known and role == Role.STUDENT and not user.joined_by_code
    return Standing.ACTIVE if at_once else Standing.INVITED


@transaction.atomic
def change_person(place: Membership, *, actor: User, **fields: Any) -> None:
    if place.user == actor and fields["role"] != place.role:
        raise InputError("You cannot change your own role. Ask another instructor.")
    promoted = Role(fields["role"]).rank > Role(place.role).rank
    if changes := set_fields(place, place.course, fields):
        record("changed", place.user, actor=actor, course=place.course, **changes)
    if promoted and not place.is_dropped:
        # No address is verified, so a staff role always goes by a link that is handed over.
        place.standing, place.invitation, place.emailed_at = Standing.INVITED, uuid.uuid4(), None
        place.save()


@transaction.atomic
def drop_person(membership: Membership, *, actor: User) -> None:
    """Their work is kept, and is theirs again if they are added back."""
    if membership.user == actor:
        raise InputError("You cannot remove yourself. Ask another instructor.")
    membership.standing = Standing.DROPPED
    membership.save(update_fields=["standing"])
    record("removed", membership.user, actor=actor, course=membership.course, role=membership.role)
