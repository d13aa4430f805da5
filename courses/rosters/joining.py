"""Join codes. One admits a newcomer as a student, and never stands in for a person's own link."""

from django.contrib.auth.hashers import make_password
from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.codes import as_code, new_code
from courses.rosters.models import Course, Membership, Role, Standing


@transaction.atomic
def set_join_code(course: Course, *, actor: User, on: bool) -> None:
    course.join_code = new_code() if on else None
    course.save(update_fields=["join_code"])
    record(
        "made a join code for" if on else "ended the join code of",
        course,
        actor=actor,
        course=course,
    )


def join_by_code(
    code: str, *, actor: User | None, email: str = "", name: str = "", password: str = ""
) -> Membership:
    if not (course := Course.objects.filter(join_code=as_code(code)).first()):
        raise InputError("No course has this code. Check it with your instructor.")
    hashed = make_password(password or None)
    with transaction.atomic():
        fields = {
            "name": name,
            "password": hashed,
            "joined_through": course,
            "joined_by_code": True,
        }
        user, new = (
            (actor, True) if actor else User.objects.get_or_create(fields, email=email.lower())
        )
        if not new:
            raise InputError(
                "This address has an account or an invitation already. Sign in and then enter the "
                "code, or open your invitation link."
            )
        place, new = course.memberships.get_or_create(
            user=user, defaults={"role": Role.STUDENT, "standing": Standing.ACTIVE}
        )
        if place.standing == Standing.INVITED:
            raise InputError("You are on this course's list already. Open your invitation link.")
        if place.is_dropped:
            raise InputError("You were removed from this course. Ask your instructor.")
        if new:
            record("joined by code", user, actor=user, course=course, role=place.role)
    return place
